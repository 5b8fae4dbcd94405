"""N-grams as dense integer ids."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from textgen_bench.text._arrays import Ints, changes, sort_over
from textgen_bench.text._tokens import Tokens


class NgramIndex:
    """The n-grams of some texts. Each order is sorted once, when it is first asked for.

    A token has the id of the n-gram that ends at it, or -1 if that would start before its text.
    If the index is `padded`, such an n-gram counts too, as one that begins with the text's start.

    >>> from textgen_bench.text import NgramIndex, Tokens
    >>> index = NgramIndex(Tokens.of([("a", "cat", "ran"), ("a", "cat")]))
    >>> index.ids(2).tolist(), index.counts(2).tolist()
    ([-1, 0, 1, -1, 0], [2, 1])
    >>> words, pairs = index.find(index.encode([("a", "cat", "sat")]), 2)
    >>> index.counts(2, pairs).tolist()
    [0, 2, 0]
    """

    def __init__(self, tokens: Tokens, *, padded: bool = False) -> None:
        self.tokens, self._padded = tokens, padded
        self._base: NgramIndex | None = None
        # In 32 bits, since these are most of the memory that a million texts take.
        self._ids = [tokens.words.astype(np.int32)]
        self._keys = [np.arange(len(tokens.vocabulary))]
        """For each order, the sorted keys of its n-grams. An id is a place in them."""
        self._counts: dict[int, Ints] = {}

    def encode(self, texts: Sequence[Sequence[str]]) -> Tokens:
        """Other texts, with the index's ids for the words that it has."""
        return Tokens.of(texts, self.tokens.vocabulary)

    def ids(self, order: int, places: Ints | slice = slice(None)) -> Ints:
        """For each of the index's own tokens, or for those at `places`."""
        self._reach(order)
        return self._ids[order - 1][places].astype(np.int64)

    def find(self, tokens: Tokens, highest_order: int) -> Iterator[Ints]:
        """The ids in texts from `encode`, for each order from 1. New n-grams get higher ids."""
        return map(self._beside(tokens).ids, range(1, highest_order + 1))

    def counts(self, order: int, ids: Ints | None = None) -> Ints:
        """How often the index has each of its n-grams, or each of `ids`."""
        if order not in self._counts:
            own = self.ids(order)
            self._counts[order] = np.bincount(own[own >= 0], None, len(self._keys[order - 1]) + 1)
        # The last count is a 0, for new n-grams and for -1.
        counts = self._counts[order]
        return counts[:-1] if ids is None else counts[np.minimum(ids, len(counts) - 1)]

    def distinct(self, order: int) -> float:
        """Distinct-n: the share of the n-grams that differ, or 0 if there is none."""
        counts = self.counts(order)
        return float(np.count_nonzero(counts) / max(1, counts.sum()))

    def _beside(self, tokens: Tokens) -> "NgramIndex":
        """An index of other texts that takes its ids from this one. It has no `counts`."""
        other = NgramIndex(tokens, padded=self._padded)
        other._base = self
        return other

    def _reach(self, order: int) -> None:
        while len(self._ids) < order:
            self._add_order()

    def _add_order(self) -> None:
        tokens, bits = self.tokens, len(self.tokens.vocabulary).bit_length()
        keys = np.add(tokens.previous(self._ids[-1], -1), 1, dtype=np.int64)
        ends = None if self._padded else np.flatnonzero(keys)
        keys <<= bits
        keys |= self._ids[0]
        keys, ends = sort_over(keys if ends is None else keys[ends], ends, len(keys))
        is_new = changes(keys)
        ranks = is_new.cumsum(dtype=np.int32) - 1
        keys = keys.compress(is_new)
        # Other texts may have more words, and need the same keys.
        keys = keys >> bits << 32 | keys & ((1 << bits) - 1)
        if self._base:
            ranks = self._base._numbers(len(self._ids) + 1, keys)[ranks]
        else:
            self._keys.append(keys)
        ids = np.full(len(tokens.words), -1, np.int32)
        ids[ends] = ranks
        self._ids.append(ids)

    def _numbers(self, order: int, keys: Ints) -> NDArray[np.int32]:
        """The ids of some sorted keys, with those that are new numbered after its own."""
        self._reach(order)
        known = self._keys[order - 1]
        numbers = np.arange(len(known), len(known) + len(keys), dtype=np.int32)
        # An n-gram whose context is new sorts after all that are known.
        sought = keys[: np.searchsorted(keys, known[-1], "right") if len(known) else 0]
        places = np.searchsorted(known, sought)
        found = np.flatnonzero(known[places] == sought)
        numbers[found] = places[found]
        return numbers
