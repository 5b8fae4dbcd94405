"""A language model that only counts: interpolated n-grams with absolute discounting."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from textgen_bench.text._arrays import Floats, Ints, pair_ids
from textgen_bench.text._ngrams import NgramIndex
from textgen_bench.text._tokens import Tokens

_DISCOUNT = 0.75


class Reading(NamedTuple):
    """For each token, about the n-gram that ends at it."""

    chance: Floats
    elsewhere: Ints
    """How often the model's texts have it, apart from the text that is read."""
    ngrams: Ints
    """Its id in the model's index."""


class CountModel:
    """All its tokens must have end marks. It reads no text with that text's own counts.

    Below single words it is uniform over `vocabulary_size` words: by default, its own plus one.
    """

    def __init__(self, tokens: Tokens, highest_order: int, vocabulary_size: int = 0) -> None:
        self.index = index = NgramIndex(tokens, padded=True)
        self._highest_order = highest_order
        self._uniform = 1 / (vocabulary_size or np.count_nonzero(index.counts(1)) + 1)
        self._followers = []
        """For each order and context, the distinct words that follow it. A text's start is 0."""
        contexts = np.zeros_like(tokens.words)
        for order in range(1, highest_order + 1):
            context_of = np.full(len(index.counts(order)), -1)
            context_of[index.ids(order)] = contexts
            self._followers.append(np.append(np.bincount(context_of + 1)[1:], 0))
            contexts = tokens.previous(index.ids(order) + 1, 0)

    def read(self, tokens: Tokens | None = None) -> Iterator[Reading]:
        """For each order from 1: texts from `index.encode`, or else each of the model's own."""
        index, is_own = self.index, tokens is None
        if tokens is None:
            tokens, orders = index.tokens, map(index.ids, range(1, self._highest_order + 1))
        else:
            orders = index.find(tokens, self._highest_order)  # type: ignore[assignment]
        texts = tokens.texts
        chance = np.full(len(texts), self._uniform)
        contexts, contexts_in_text = np.zeros_like(texts), texts
        totals = len(index.tokens.words) - tokens.lengths[texts] * is_own
        for order, (ngrams, known) in enumerate(zip(orders, self._followers, strict=True), 1):
            elsewhere = index.counts(order, ngrams)
            followers = known.take(contexts, mode="clip")
            if is_own:
                in_text = pair_ids(ngrams, texts)
                elsewhere -= (own := np.bincount(in_text)[in_text])
                only_here = np.bincount(contexts_in_text, (elsewhere == 0) / own)
                followers = followers - only_here[contexts_in_text]
                contexts_in_text = tokens.previous(in_text, len(texts) + texts[tokens.starts])
            mixed = np.maximum(elsewhere - _DISCOUNT, 0) + _DISCOUNT * followers * chance
            chance = np.where(totals > 0, mixed / np.maximum(totals, 1), chance)
            yield Reading(chance, elsewhere, ngrams)
            # An n-gram is the next token's context. A text's first token has its start for one.
            contexts = tokens.previous(ngrams + 1, 0)
            totals = tokens.previous(elsewhere, len(index.tokens.lengths) - is_own)
