"""Find the rare numbers, addresses, codes and names of some records in other texts.

Only letters and digits are compared, so no case, accent, spacing or punctuation hides one.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import accumulate, product
from typing import NamedTuple

from textgen_bench.text._possible_identifiers import (
    FEW,
    FULL_NAME,
    LONG_NUMBER,
    RECORD,
    SEVERAL,
    SHAPES,
    WORD,
    Kind,
    Lexicon,
    Shape,
    spans_in,
    words_in,
)

_FALSE_ALARMS = 0.004
"""The share of fresh texts that the less telling shapes may together call a leak."""
_LONGEST = 100
"""Of a longer identifier, this many letters and digits are compared."""
_HEAD = 6
"""A key's first letters, which rule out nearly every place in a text at one look."""
_DIGITS = re.compile(rf"(?=([0-9]{{{LONG_NUMBER}}}))")

_Ends = tuple[int, int]


class Holder(NamedTuple):
    record: int
    start: int
    stop: int


class Identifier(NamedTuple):
    """Its ends, and those of its holders, count characters."""

    start: int
    stop: int
    kind: Kind
    holders: tuple[Holder, ...]
    """Every record that has it. The fewer, the graver."""
    is_sure: bool
    """False for a less telling shape, such as a date or two rare words."""


class Identifiers:
    """An index of the records' identifiers.

    Long numbers, addresses, codes and full names always count. A less telling shape, such as a date
    or a lone surname, counts where the records seldom share one, so that fresh text seldom will.
    With `doubtful`, every shape counts, down to any rare word. That is for withholding, where a
    miss costs much and a false alarm little.

    >>> index = Identifiers(["Card 4539 1488 0343 6467 is lost.", "Where is my card?"])
    >>> [(each.kind, each.holders) for each in index.find("use 4539-1488-0343-6467")]
    [('number', (Holder(record=0, start=5, stop=24),))]
    """

    def __init__(self, records: Sequence[str], doubtful: bool = False) -> None:
        copies = defaultdict(list)
        for place, text in enumerate(records):
            copies[text].append(place)
        texts, self._copies = list(copies), list(copies.values())
        limits = {shape: _most_holders(shape, len(texts), doubtful) for shape in SHAPES}
        self._shapes: dict[str, Shape] = {}
        most: dict[str, int] = {}
        lexicon = Lexicon(texts)
        for shape, letters in sorted(lexicon.candidates(doubtful)):
            self._shapes.setdefault(key := letters[:_LONGEST], shape)
            most[key] = max(most.get(key, 0), limits[shape])
        # What looks like a name in one record may be a common phrase in the others.
        self._holders: dict[str, dict[int, _Ends]] = {key: {} for key in most}
        search = _Search(most)
        for place, text in enumerate(texts):
            for start, stop, key in search(text, lexicon.words[place]):
                if len(holders := self._holders[key]) <= most[key] + 1:
                    holders.setdefault(place, (start, stop))
        counts = {key: count for key in most if (count := self._count(key))}
        rare = {key for key, count in counts.items() if count <= most[key]}
        self._keys = rare if doubtful else rare & self._telling(counts, limits)
        self._search = _Search(self._keys)
        self._holders_of = cache(self._every_holder)

    def find(self, text: str) -> list[Identifier]:
        """From left to right. One that lies within another, and is no rarer, is left out."""
        found: list[Identifier] = []
        hits = self._search(text, words_in(text)) if self._keys else []
        for start, stop, key in sorted(hits, key=lambda hit: (hit[0], -hit[1])):
            holders = self._holders_of(key)
            if not found or stop > found[-1].stop or len(holders) < len(found[-1].holders):
                shape = self._shapes[key]
                found.append(Identifier(start, stop, shape.kind, holders, shape.is_sure))
        return found

    def shared_by_records(self) -> list[int]:
        """The records that have an identifier which another record has too."""
        groups = map(self._holders_of, self._keys)
        return sorted({holder.record for group in groups if len(group) > 1 for holder in group})

    def _every_holder(self, key: str) -> tuple[Holder, ...]:
        found = self._holders[key].items()
        return tuple(Holder(each, *ends) for place, ends in found for each in self._copies[place])

    def _count(self, key: str) -> int:
        """Copies of a record make that record a stock phrase, but not the number in it."""
        if self._shapes[key] is RECORD:
            return sum(len(self._copies[place]) for place in self._holders[key])
        return len(self._holders[key])

    def _telling(self, counts: Mapping[str, int], limits: Mapping[Shape, int]) -> set[str]:
        """Each record stands in for a fresh text, to tell what a shape costs in false alarms."""
        by_shape = defaultdict(list)
        for key in counts:
            by_shape[self._shapes[key]].append(key)

        def alarms(shape: Shape, most: int) -> set[int]:
            shared = (key for key in by_shape[shape] if 1 < counts[key] <= most + 1)
            return {place for key in shared for place in self._holders[key]}

        allowed = {shape: limits[shape] for shape in SHAPES if shape.is_sure}
        raised = {place for shape, most in allowed.items() for place in alarms(shape, most)}
        budget = len(raised) + _FALSE_ALARMS * len(self._copies)
        unsure = [shape for shape in SHAPES if not shape.is_sure and shape.kind != "word"]
        for most, shape in product((1, FEW, SEVERAL), unsure):
            if len(more := raised | alarms(shape, most)) + 1 <= budget:
                allowed[shape], raised = most, more
        return {
            key for shape in allowed for key in by_shape[shape] if counts[key] <= allowed[shape]
        }


def _most_holders(shape: Shape, records: int, doubtful: bool) -> int:
    if shape in (RECORD, WORD):
        return FEW
    several = min(SEVERAL, max(FEW, records // 4))
    if doubtful:
        return max(several, int(shape.common * records))
    return FEW if shape is FULL_NAME else max(several, records // 200)


class _Search:
    """Finds keys among a text's letters and digits, from the start of a unit to the end of one.

    A long number counts inside a longer one too.
    """

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys: list[str] = []
        self._numbers: dict[str, set[int]] = defaultdict(set)
        self._all = set(keys)
        for key in sorted(self._all):
            if len(key) >= LONG_NUMBER and key.isdecimal():
                self._numbers[key[:LONG_NUMBER]].add(len(key))
            else:
                self._keys.append(key)
        self._heads = {key[:_HEAD] for key in self._keys}
        self._short = {k[:n] for k in self._keys if len(k) < _HEAD for n in range(1, _HEAD)}

    def _is_start(self, letters: str) -> bool:
        place = bisect_left(self._keys, letters := letters[:_LONGEST])
        return bool(letters) and place < len(self._keys) and self._keys[place].startswith(letters)

    def __call__(self, text: str, words: Sequence[str]) -> list[tuple[int, int, str]]:
        letters, edges = "".join(words), [0, *accumulate(map(len, words))]
        hits = []
        heads, short = self._heads, self._short
        for first, start in enumerate(edges[:-1]):
            if letters[start : start + _HEAD] in heads or words[first] in short:
                for last in range(first + 1, min(first + _LONGEST + 1, len(edges))):
                    if not self._is_start(key := letters[start : edges[last]][:_LONGEST]):
                        break
                    if key in self._all:
                        hits.append((start, edges[last], key))
                    if len(key) == _LONGEST:
                        break
        for digits in _DIGITS.finditer(letters) if self._numbers else ():
            for size in self._numbers.get(digits[1], ()):
                if (key := letters[digits.start() : digits.start() + size]) in self._all and len(
                    key
                ) == size:
                    hits.append((digits.start(), digits.start() + size, key))
        if not hits:
            return []
        units = spans_in(text)

        def ends(start: int, stop: int) -> _Ends:
            """Only a number is ever cut, and its digits fold one to one."""
            first, last = bisect_right(edges, start) - 1, bisect_left(edges, stop) - 1
            return units[first][0] + start - edges[first], units[last][1] - (edges[last + 1] - stop)

        return [(*ends(start, stop), key) for start, stop, key in hits]
