"""N-grams as dense integer ids."""

from collections.abc import Iterator, Sequence

import numpy as np

from textgen_bench.text._arrays import Ints, pair_ids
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
        self._ids = [tokens.words]
        self._keys = [np.arange(len(tokens.vocabulary))]
        """For each order, the sorted keys of its n-grams. An id is a place in them."""
        self._counts: dict[int, Ints] = {}

    def encode(self, texts: Sequence[Sequence[str]]) -> Tokens:
        """Other texts, with the index's ids for the words that it has."""
        return Tokens.of(texts, self.tokens.vocabulary)

    def ids(self, order: int) -> Ints:
        """For each of the index's own tokens."""
        while len(self._ids) < order:
            ids, keys = self._extend(self.tokens, self._ids[-1])
            self._ids.append(ids)
            self._keys.append(keys)
        return self._ids[order - 1]

    def find(self, tokens: Tokens, highest_order: int) -> Iterator[Ints]:
        """The ids in texts from `encode`, for each order from 1. New n-grams get higher ids."""
        self.ids(highest_order)
        yield (ids := tokens.words)
        for known in self._keys[1:highest_order]:
            own, keys = self._extend(tokens, ids)
            places = np.searchsorted(known, keys)
            is_new = places == np.searchsorted(known, keys, "right")
            places[is_new] = len(known) + np.arange(is_new.sum())
            yield (ids := np.append(places, -1)[own])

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

    def _extend(self, tokens: Tokens, shorter: Ints) -> tuple[Ints, Ints]:
        """The ids of the n-grams that are a word longer, among themselves, and their keys."""
        contexts = tokens.previous(shorter, -1) + 1
        ends = slice(None) if self._padded else np.flatnonzero(contexts)
        contexts, words = contexts[ends], tokens.words[ends]
        ids = np.full(len(shorter), -1)
        ids[ends] = found = pair_ids(contexts, words)
        keys = np.empty(found.max(initial=-1) + 1, np.int64)
        keys[found] = contexts << 32 | words
        return ids, keys
