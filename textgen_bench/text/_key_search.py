"""Find many strings at once among the letters and digits of texts."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from operator import add

import numpy as np

from textgen_bench.text._arrays import Ints, pair_ids
from textgen_bench.text._tokens import Tokens

LONG_NUMBER = 8
LONGEST = 100
"""No key has more letters and digits."""
_HEAD = 6
"""A key's first letters, which rule out nearly every place in a text at one look."""
_DIGITS = re.compile(rf"(?=([0-9]{{{LONG_NUMBER}}}))")


class KeySearch:
    """A key counts from the start of a unit to the end of one.

    A long number counts inside a longer one too, and a key of the greatest length ends anywhere.
    """

    def __init__(self, keys: Mapping[str, int]) -> None:
        self._keys, self._sorted = keys, []
        self._numbers: dict[str, set[int]] = defaultdict(set)
        for key in sorted(keys):
            if len(key) >= LONG_NUMBER and key.isdecimal():
                self._numbers[key[:LONG_NUMBER]].add(len(key))
            else:
                self._sorted.append(key)
        heads = {key[:_HEAD] for key in self._sorted}
        self._heads = {head[:size] for head in heads for size in range(1, _HEAD + 1)}

    def __call__(self, units: Tokens) -> Ints:
        """A row for each use: the key's number, the text, and its ends among the text's letters."""
        sizes = np.array(list(map(len, units.vocabulary)), np.int64)[units.words]
        edges = np.append(0, sizes.cumsum())
        found = [np.reshape(list(self._long_numbers(units)), (-1, 4)).astype(np.int64)]
        for keys, firsts, stops in self._runs(units):
            texts = units.texts[firsts]
            offsets = edges[units.starts[texts]]
            found.append(
                np.column_stack([keys, texts, edges[firsts] - offsets, edges[stops] - offsets])
            )
        return np.concatenate(found)

    def _runs(self, units: Tokens) -> Iterator[tuple[Ints, Ints, Ints]]:
        """Runs grow by a unit while some key starts so. Each distinct run is looked up once."""
        firsts, ids, spelled = np.arange(len(units.words)), units.words, units.vocabulary
        for size in range(1, LONGEST + 1):
            keys, may_grow = np.full(len(spelled), -1), np.zeros(len(spelled), bool)
            for place, letters in enumerate(spelled):
                if letters[:_HEAD] in self._heads and self._starts_a_key(letters[:LONGEST]):
                    keys[place] = self._keys.get(letters[:LONGEST], -1)
                    may_grow[place] = len(letters) < LONGEST
            found = np.flatnonzero(keys[ids] >= 0)
            yield keys[ids[found]], firsts[found], firsts[found] + size
            growing = np.flatnonzero(may_grow[ids] & ~units.is_last[firsts + size - 1])
            if not len(growing):
                return
            firsts, shorter = firsts[growing], ids[growing]
            ids = pair_ids(shorter, words := units.words[firsts + size])
            one_of_each = np.empty(ids.max() + 1, np.int64)
            one_of_each[ids] = np.arange(len(ids))
            starts = map(spelled.__getitem__, shorter[one_of_each].tolist())
            ends = map(units.vocabulary.__getitem__, words[one_of_each].tolist())
            spelled = list(map(add, starts, ends))

    def _starts_a_key(self, letters: str) -> bool:
        if len(letters) <= _HEAD:
            return True
        place = bisect_left(self._sorted, letters)
        return place < len(self._sorted) and self._sorted[place].startswith(letters)

    def _long_numbers(self, units: Tokens) -> Iterator[tuple[int, int, int, int]]:
        if not self._numbers:
            return
        words = np.array(units.vocabulary, object)
        digits = np.array([sum(map(str.isdecimal, word)) for word in words], np.int64)
        for text in np.flatnonzero(units.sum(digits[units.words]) >= LONG_NUMBER).tolist():
            start = units.starts[text]
            letters = "".join(words[units.words[start : start + units.lengths[text]]])
            for found in _DIGITS.finditer(letters):
                for size in self._numbers.get(found[1], ()):
                    key = letters[found.start() : found.start() + size]
                    if len(key) == size and key in self._keys:
                        yield self._keys[key], text, found.start(), found.start() + size
