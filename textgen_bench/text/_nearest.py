"""The exact search for each text's nearest real text, by edits of words."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from textgen_bench._core.dataset import Sentence
from textgen_bench.text._arrays import Floats, Ints, changes, ranges, run_lengths, sort_together
from textgen_bench.text._ngrams import NgramIndex
from textgen_bench.text._tokens import Tokens

NEAR = 0.75
"""A near copy needs at most one word edit in four to become a real text."""
_ROUNDING = 1e-6
# These bound the memory: the samples, and the pairs of a sample and a real text, at a time.
_MOST_SAMPLES, _MOST_PAIRS = 50_000, 500_000
# Of comparing samples with all real texts at once, where counting one shared word costs 1.
_COST_OF_A_WORD = 0.03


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
        self._first = [places[0] for places in self._places.values()]
        self._index = index = NgramIndex(
            Tokens.of(list(self._places)).with_end_marks(), padded=True
        )
        self._filters = [_Filter(index, order) for order in (1, 2)]
        # Each word is a letter, so that rapidfuzz compares texts as it does short strings. It is
        # quickest with the first letters, which go to the commonest words.
        ranks = self._filters[0].ranks
        self._letters = (len(ranks) - 1 - ranks) % sys.maxunicode
        self._strings = self._spelled(index.tokens)

    def find(self, samples: Sequence[Sentence], *, leave_out: bool = False) -> Nearest:
        """With `leave_out`, each sample is a real text, and only a repeat of it is a copy."""
        distinct = dict.fromkeys(samples, (0.0, -1))
        others = []
        for sample in distinct:
            if len(places := self._places.get(sample, [])) > leave_out:
                distinct[sample] = (1, places[0])
            else:
                others.append(sample)
        for start in range(0, len(others), _MOST_SAMPLES):
            tokens = self._index.encode(others[start : start + _MOST_SAMPLES]).with_end_marks()
            strings = self._spelled(tokens)
            for rows, texts in self._candidates(tokens):
                table = cdist(
                    strings[rows],
                    self._strings[texts],
                    scorer=Levenshtein.normalized_similarity,
                    score_cutoff=NEAR - _ROUNDING,
                    dtype=np.float64,
                )
                table[table == 1] = 0
                for row, values in zip(rows.tolist(), table, strict=True):
                    if values[best := values.argmax()]:
                        distinct[others[start + row]] = (values[best], self._first[texts[best]])
        found = np.reshape([distinct[sample] for sample in samples], (-1, 2))
        return Nearest(found[:, 0], found[:, 1].astype(np.int64))

    def _spelled(self, tokens: Tokens) -> NDArray[np.object_]:
        letters = self._letters[np.minimum(tokens.words, len(self._letters) - 1)]
        joined = letters.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
        edges = pairwise([0, *tokens.lengths.cumsum().tolist()])
        return np.array([joined[a : b - 1] for a, b in edges], object)

    def _candidates(self, tokens: Tokens) -> Iterator[tuple[Ints, Ints]]:
        """Samples with the real texts that may be near them, by the way that costs each least."""
        size, lengths = len(self._first), self._index.tokens.lengths - 1
        filters = zip(self._filters, self._index.find(tokens, 2), strict=True)
        rarest = [each.rarest(tokens, ids) for each, ids in filters]
        costs = [each.costs(own) for each, own in zip(self._filters, rarest, strict=True)]
        ways = np.argmin([*costs, size * tokens.lengths * _COST_OF_A_WORD], axis=0)
        for way, (chosen, own) in enumerate(zip(self._filters, rarest, strict=True)):
            for rows in _batches(np.flatnonzero(ways == way), costs[way]):
                samples, texts, shared = chosen.shared(own.select(rows))
                ours, theirs = tokens.lengths[rows[samples]] - 1, lengths[texts]
                shorter = np.minimum(ours, theirs)
                may = (shared >= _needed(shorter)) & (shorter >= NEAR * np.maximum(ours, theirs))
                samples, texts = rows[samples[may]], texts[may]
                edges = pairwise([*np.flatnonzero(changes(samples)).tolist(), len(texts)])
                yield from ((samples[a : a + 1], texts[a:b]) for a, b in edges)
        # Where texts share a template or a small vocabulary, no filter rules many out.
        for rows in _batches(np.flatnonzero(ways == len(costs)), np.full(len(ways), size / 8)):
            yield rows, np.arange(size)


class _Filter:
    """Which real texts have each word, or each pair of words, among their rarest.

    An edit breaks one word or two pairs, so two near texts each lack at most a quarter of the
    other's words and half of its pairs. The rarest k that they share are therefore among that
    many of the rarest of each, and k more.
    """

    def __init__(self, index: NgramIndex, order: int) -> None:
        self._order, counts = order, np.append(index.counts(order), 0)
        self.ranks = np.empty_like(counts)
        """By id, from the rarest. The last is for all that no real text has."""
        ids = np.arange(len(counts))
        self.ranks[sort_together(counts, ids, len(ids))[1]] = ids
        own = self.rarest(index.tokens, index.ids(order))
        self._size = len(own.lengths)
        self._holders = sort_together(own.words, own.texts, self._size)[1]
        self._counts = np.bincount(own.words, None, len(counts))
        self._starts = self._counts.cumsum() - self._counts

    def rarest(self, tokens: Tokens, ids: Ints) -> Tokens:
        ranks = self.ranks[np.minimum(ids, len(self.ranks) - 1)]
        ranks = sort_together(tokens.texts, ranks, len(self.ranks))[1]
        words = tokens.lengths - 1
        sizes = words * self._order // 4 + _needed(words)
        return Tokens(ranks[ranges(tokens.starts, sizes)], sizes, ())

    def costs(self, rarest: Tokens) -> Floats:
        return rarest.sum(self._counts[rarest.words])

    def shared(self, rarest: Tokens) -> tuple[Ints, Ints, Ints]:
        """Each pair of a sample and a real text that share some, and a bound on how many."""
        counts = self._counts[rarest.words]
        pairs = np.repeat(rarest.texts * self._size, counts)
        pairs += self._holders[ranges(self._starts[rarest.words], counts)]
        pairs.sort()
        starts = np.flatnonzero(changes(pairs))
        return *np.divmod(pairs[starts], self._size), run_lengths(starts, len(pairs))


def _needed(words: Ints) -> Ints:
    """The k of the filters. More takes longer to count, and leaves fewer texts to compare."""
    return np.minimum(words + 1, 2 + words // 8)


def _batches(rows: Ints, costs: Floats) -> list[Ints]:
    edges = np.flatnonzero(changes((costs[rows].cumsum() // _MOST_PAIRS).astype(np.int64)))
    return np.split(rows, edges)[1:]
