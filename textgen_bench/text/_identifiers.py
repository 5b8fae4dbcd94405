"""Find the rare numbers, addresses, codes and names of some records in other texts.

Only letters and digits are compared, so no case, accent, spacing or punctuation hides one.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import groupby, product
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from textgen_bench.text._arrays import Ints, Mask, changes
from textgen_bench.text._key_search import LONGEST, KeySearch
from textgen_bench.text._possible_identifiers import (
    FEW,
    FULL_NAME,
    RECORD,
    SEVERAL,
    SHAPES,
    WORD,
    Kind,
    Lexicon,
    Shape,
)
from textgen_bench.text._tokens import Tokens
from textgen_bench.text._units import Ends, in_characters, units_in

_FALSE_ALARMS = 0.004
"""The share of fresh texts that the less telling shapes may together call a leak."""
_TEXTS_AT_ONCE = 100_000


class Identifier(NamedTuple):
    """Its ends count characters."""

    start: int
    stop: int
    kind: Kind
    holders: tuple[int, ...]
    """Every record that has it. The fewer, the graver."""
    is_sure: bool
    """False for a less telling shape, such as a date or two rare words."""
    key: int
    """The same for all the ways in which it is spelled."""


class Identifiers:
    """An index of the records' identifiers.

    Long numbers, addresses, codes and full names always count. A less telling shape, such as a date
    or a lone surname, counts where the records seldom share one, so that fresh text seldom will.
    With `doubtful`, every shape counts, down to any rare word. That is for withholding, where a
    miss costs much and a false alarm little.

    >>> index = Identifiers(["Card 4539 1488 0343 6467 is lost.", "Where is my card?"])
    >>> [(each.kind, each.holders) for each in index.find(["use 4539-1488-0343-6467"])[0]]
    [('number', (0,))]
    """

    def __init__(self, records: Sequence[str], doubtful: bool = False) -> None:
        copies = defaultdict(list)
        for place, text in enumerate(records):
            copies[text].append(place)
        self._records, self._copies = records, list(copies.values())
        limits = {shape: _most_holders(shape, len(copies), doubtful) for shape in SHAPES}
        shapes: dict[str, list[Shape]] = defaultdict(list)
        lexicon = Lexicon(list(copies))
        for shape, letters in lexicon.candidates(doubtful):
            shapes[letters[:LONGEST]].append(shape)
        numbers = {key: number for number, key in enumerate(shapes)}
        self._ranks = np.array([min(own).rank for own in shapes.values()], np.int64)
        # What looks like a name in one record may be a common phrase in the others.
        uses = KeySearch(numbers)(lexicon.units)
        uses = uses[np.lexsort(uses.T[::-1])]
        self._uses = uses[changes(uses[:, 0]) | changes(uses[:, 1])]
        """The first in each distinct record, as `KeySearch` gives them, sorted."""
        keys, texts = self._uses.T[:2]
        self._edges = np.searchsorted(keys, np.arange(len(numbers) + 1))
        # Copies of a record make that record a stock phrase, but not the number in it.
        times = np.array(list(map(len, self._copies)), np.int64)[texts]
        weights = np.where(self._ranks[keys] == RECORD.rank, times, 1)
        counts = np.bincount(keys, weights, len(numbers))
        most = [max(map(limits.__getitem__, own)) for own in shapes.values()]
        self._is_kept = (counts > 0) & (counts <= most)
        if not doubtful:
            self._is_kept &= self._telling(counts.astype(np.int64), limits)
        self._search = KeySearch({key: n for key, n in numbers.items() if self._is_kept[n]})
        self._holders_of = cache(self._every_holder)

    def find(self, texts: Sequence[str]) -> dict[int, list[Identifier]]:
        """For those of the texts that have some, from left to right.

        One that lies within another, and is no rarer, is left out.
        """
        found = {}
        for first in range(0, len(texts), _TEXTS_AT_ONCE):
            typed = Tokens.of(map(str.split, texts[first : first + _TEXTS_AT_ONCE]))
            uses = self._search(typed.respelled(units_in))
            uses = uses[np.lexsort((-uses[:, 3], uses[:, 2], uses[:, 1]))]
            for text, own in groupby(uses.tolist(), itemgetter(1)):
                found[first + text] = self._outermost(texts[first + text], list(own))
        return found

    def in_record(self, found: Identifier, record: int) -> Ends:
        """Where one of its holders has it first."""
        return next(
            next(in_characters(self._records[record], [(start, stop)]))
            for _, text, start, stop in self._uses_of(found.key).tolist()
            if record in self._copies[text]
        )

    def shared_by_records(self) -> list[int]:
        """The records that have an identifier which another record has too."""
        groups = map(self._every_holder, np.flatnonzero(self._is_kept).tolist())
        return sorted({record for group in groups if len(group) > 1 for record in group})

    def _outermost(self, text: str, uses: list[list[int]]) -> list[Identifier]:
        found: list[Identifier] = []
        places = in_characters(text, ((start, stop) for *_, start, stop in uses))
        for (key, *_), (start, stop) in zip(uses, places, strict=True):
            holders, shape = self._holders_of(key), SHAPES[self._ranks[key]]
            if not found or stop > found[-1].stop or len(holders) < len(found[-1].holders):
                found.append(Identifier(start, stop, shape.kind, holders, shape.is_sure, key))
        return found

    def _uses_of(self, key: int) -> Ints:
        return self._uses[self._edges[key] : self._edges[key + 1]]

    def _every_holder(self, key: int) -> tuple[int, ...]:
        texts = self._uses_of(key)[:, 1].tolist()
        return tuple(record for text in texts for record in self._copies[text])

    def _telling(self, counts: Ints, limits: Mapping[Shape, int]) -> Mask:
        """Each record stands in for a fresh text, to tell what a shape costs in false alarms."""
        keys, texts = self._uses.T[:2]
        ranks, holders = self._ranks[keys], counts[keys]

        def alarms(shape: Shape, most: int) -> Mask:
            is_shared = (ranks == shape.rank) & (holders > 1) & (holders <= most + 1)
            return np.bincount(texts[is_shared], None, len(self._copies)) > 0

        allowed = np.array([limits[shape] * shape.is_sure for shape in SHAPES])
        raised = np.any([alarms(shape, limits[shape]) for shape in SHAPES if shape.is_sure], axis=0)
        budget = raised.sum() + _FALSE_ALARMS * len(self._copies)
        unsure = [shape for shape in SHAPES if not shape.is_sure and shape.kind != "word"]
        for most, shape in product((1, FEW, SEVERAL), unsure):
            if (more := raised | alarms(shape, most)).sum() + 1 <= budget:
                allowed[shape.rank], raised = most, more
        return np.asarray(counts <= allowed[self._ranks])


def _most_holders(shape: Shape, records: int, doubtful: bool) -> int:
    if shape in (RECORD, WORD):
        return FEW
    several = min(SEVERAL, max(FEW, records // 4))
    if doubtful:
        return max(several, int(shape.common * records))
    return FEW if shape is FULL_NAME else max(several, records // 200)
