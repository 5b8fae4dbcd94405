"""Find the passages that samples share with records.

A passage is a long run of words, a whole record of at least half that length, or a sample that
equals a record.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from textgen_bench._core.dataset import Sentence
from textgen_bench._diagnosis.words import unit_of, words_in, words_of
from textgen_bench.text import Ints, Mask, Tokens, holders
from textgen_bench.text._runs import longest_runs, repeated_runs


class Passage(NamedTuple):
    """Its starts and length count words, and texts count from 0."""

    text: int
    start: int
    record: int
    record_start: int
    length: int

    def words(self, text: Sentence) -> Sentence:
        return words_of(text)[self.start : self.start + self.length]


@dataclass(frozen=True)
class Passages:
    words: Tokens
    """Of the samples and then the records."""
    passages: dict[int, list[Passage]]
    """By sample, from left to right. Together they cover every leaked word."""
    longest: Ints
    """For each sample and then each record, its longest passage, or 0.

    A record is held against the other records, as if it were a sample.
    """
    is_copy: Mask
    """Likewise, whether it equals a record."""

    def worst(self, sample: int) -> Passage:
        return max(self.passages[sample], key=lambda passage: passage.length)


def find_passages(samples: Sequence[Sentence], records: Sequence[Sentence]) -> Passages:
    words, count = Tokens.of([*samples, *records]).respelled(words_in), len(samples)
    copies = np.array(list(_copies(words, count)), np.int64).reshape(-1, len(Passage._fields))
    found = np.concatenate([copies, *_runs(words, count, unit_of(records).long_run)])
    longest, is_copy = np.zeros_like(words.lengths), np.zeros(len(words.lengths), bool)
    np.maximum.at(longest, found[:, 0], found[:, 4])
    is_copy[copies[:, 0]] = True

    found = found[found[:, 0] < count] - [0, 0, count, 0, 0]
    passages: dict[int, list[Passage]] = {}
    # The sort is stable, so a whole copy names the record that it equals.
    for row in found[np.lexsort((-found[:, 4], found[:, 1], found[:, 0]))].tolist():
        passage, own = Passage(*row), passages.setdefault(row[0], [])
        if not own or passage.start + passage.length > own[-1].start + own[-1].length:
            own.append(passage)
    # A copy, which lacks the large arrays that the search has cached.
    return Passages(replace(words), passages, longest, is_copy)


def _copies(words: Tokens, count: int) -> Iterator[Passage]:
    joined = words.words.astype(np.int32).tobytes()
    texts = [joined[a:b] for a, b in pairwise([0, *(4 * words.lengths.cumsum()).tolist()])]
    records = range(count, len(texts))
    first, last = ({texts[i]: i for i in order} for order in (reversed(records), records))
    for index, text in enumerate(texts):
        record = last[text] if first.get(text) == index else first.get(text, index)
        if text and record != index:
            yield Passage(index, 0, record, 0, len(text) // 4)


def _runs(words: Tokens, count: int, least: int) -> Iterator[Ints]:
    """As rows of `Passage`: the short whole records, and then the long runs."""
    for size, (places, ids) in enumerate(islice(repeated_runs(words), least), 1):
        if least // 2 <= size < least:
            texts = words.texts[places]
            wholes = np.flatnonzero((texts >= count) & (words.lengths[texts] == size))
            first = np.full(ids.max(initial=0) + 1, len(words.words))
            np.minimum.at(first, ids[wholes], places[wholes])
            held = (first[ids] < len(words.words)) & (first[ids] != places)
            yield _rows(words, places[held], first[ids[held]], np.full(held.sum(), size))

    # Most often, few texts hold a long run that a record and one more text have.
    runs, texts = holders(ids, words.texts[places])
    is_shared = (np.bincount(runs) > 1) & (np.bincount(runs, texts >= count) > 0)
    if len(chosen := np.unique(texts[is_shared[runs]])):
        lengths, sources = longest_runs(words.select(chosen), int((chosen < count).sum()))
        # A run that is one word shorter than the one before it is only its tail.
        starts = np.flatnonzero((lengths >= least) & (lengths >= np.roll(lengths, 1)))
        places = words.places(chosen)
        yield _rows(words, places[starts], places[sources[starts]], lengths[starts])


def _rows(words: Tokens, places: Ints, sources: Ints, lengths: Ints) -> Ints:
    texts, records = words.texts[places], words.texts[sources]
    return np.column_stack(
        [texts, places - words.starts[texts], records, sources - words.starts[records], lengths]
    )
