"""The exact search for each text's nearest real text, by edits of words."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from textgen_bench._core.dataset import Sentence
from textgen_bench.text._arrays import Floats, Ints, holders, ranges
from textgen_bench.text._ngrams import NgramIndex
from textgen_bench.text._tokens import Tokens

NEAR = 0.75
"""A near copy needs at most one word edit in four to become a real text."""
# In words. A longer sample shares some rare word with most real texts, so pairs are counted.
_LONG = 40
_MOST_PAIRS = 1_000_000
_ROUNDING = 1e-6
_UNSEEN = "\0"


class Nearest(NamedTuple):
    similarity: Floats
    """1 less the share of edits to the nearest real text, and 0 where that is under `NEAR`."""
    places: Ints
    """That text's place among the real texts, and -1 where none is near."""


class NearestTexts:
    """An index of real texts, in which to find near copies.

    >>> from textgen_bench.text import NearestTexts
    >>> index = NearestTexts([("a", "dog"), ("a", "cat", "sat", "down")])
    >>> found = index.find([("a", "cat", "lay", "down"), ("a", "cow")])
    >>> found.similarity.tolist(), found.places.tolist()
    ([0.75, 0.0], [1, -1])
    """

    def __init__(self, real: Sequence[Sentence]) -> None:
        self._places: dict[Sentence, list[int]] = defaultdict(list)
        for place, text in enumerate(real):
            self._places[text].append(place)
        self._texts = list(self._places)
        # Each word is a letter, so that rapidfuzz compares texts as it does short strings.
        # Rarer words get earlier letters. Two near texts each lack at most a quarter of the
        # other's words, so the rarest word that they share is among the rarest quarter of both.
        words = Counter(chain.from_iterable(self._texts))
        self._letters = {
            word: chr(1 + rank % sys.maxunicode)
            for rank, word in enumerate(sorted(words, key=words.__getitem__))
        }
        self._strings = list(map(self._spelled, self._texts))
        self._holders = _by_rare_letter(self._strings, _LONG / NEAR)

    def find(self, samples: Sequence[Sentence], *, leave_out: bool = False) -> Nearest:
        """With `leave_out`, each sample is a real text, and only a repeat of it is a copy."""
        others = [s for s in dict.fromkeys(samples) if len(self._places.get(s, ())) <= leave_out]
        strings = list(map(self._spelled, others))
        best, nearest = np.zeros(len(others)), np.full(len(others), -1)
        for rows, candidates in chain(self._sharing_words(strings), self._sharing_pairs(others)):
            table = cdist(
                [strings[row] for row in rows],
                [self._strings[text] for text in candidates],
                scorer=Levenshtein.normalized_similarity,
                score_cutoff=NEAR - _ROUNDING,
                dtype=np.float64,
            )
            table[table == 1] = 0
            for row in np.flatnonzero(table.max(axis=1, initial=0) > best[rows]).tolist():
                best[rows[row]] = table[row].max()
                nearest[rows[row]] = self._places[self._texts[candidates[table[row].argmax()]]][0]
        found = dict(zip(others, zip(best.tolist(), nearest.tolist(), strict=True), strict=True))
        pairs = np.reshape([found.get(s) or (1, self._places[s][0]) for s in samples], (-1, 2))
        return Nearest(pairs[:, 0].astype(np.float64), pairs[:, 1].astype(np.int64))

    def _spelled(self, text: Sentence) -> str:
        return "".join(map(self._letters.get, text, repeat(_UNSEEN)))

    def _sharing_words(self, strings: Sequence[str]) -> Iterator[tuple[list[int], list[int]]]:
        """Short samples, in groups, with the real texts that may be near them."""
        for letter, rows in _by_rare_letter(strings, _LONG).items():
            if candidates := self._holders.get(letter):
                step = _MOST_PAIRS // len(candidates) + 1
                yield from ((rows[i : i + step], candidates) for i in range(0, len(rows), step))

    def _sharing_pairs(self, samples: Sequence[Sentence]) -> Iterator[tuple[list[int], list[int]]]:
        """Each long sample, with the real texts that have enough of its pairs of words."""
        if not (rows := [row for row, sample in enumerate(samples) if len(sample) > _LONG]):
            return
        index, starts, counts, texts = self._pairs
        tokens = index.encode([samples[row] for row in rows]).with_end_marks()
        *_, pairs = index.find(tokens, 2)
        pairs = np.minimum(pairs, len(counts) - 1)
        for row, own in zip(rows, np.split(pairs, tokens.starts[1:]), strict=True):
            # An edit breaks two pairs at most, so a near text lacks no more than half of them.
            lacking, needed = len(own) // 2, len(own) // 8
            rarest = own[np.argsort(counts[own])[: lacking + needed]]
            shared = np.bincount(texts[ranges(starts[rarest], counts[rarest])])
            yield [row], np.flatnonzero(shared >= needed).tolist()

    @cached_property
    def _pairs(self) -> tuple[NgramIndex, Ints, Ints, Ints]:
        index = NgramIndex(Tokens.of(self._texts).with_end_marks(), padded=True)
        pairs, texts = holders(index.ids(2), index.tokens.texts)
        counts = np.append(np.bincount(pairs), 0)
        return index, counts.cumsum() - counts, counts, texts


def _by_rare_letter(strings: Sequence[str], longest: float) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, string in enumerate(strings):
        if len(string) <= longest:
            for letter in dict.fromkeys(sorted(string)[: len(string) // 4 + 1]):
                rows[letter].append(row)
    return rows
