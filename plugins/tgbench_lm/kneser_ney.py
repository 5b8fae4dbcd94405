"""Interpolated Kneser-Ney smoothing (Chen and Goodman 1998), with one discount."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from textgen_bench import Floats
from textgen_bench.toolkit import BOUNDARY, UNKNOWN

Ngram = tuple[int, ...]


class _Followers:
    """What follows one context: the words seen, their discounted shares, and the share left."""

    def __init__(self, counts: dict[int, int], discount: float) -> None:
        total = sum(counts.values())
        self.words = sorted(counts)
        self.shares = {word: (counts[word] - discount) / total for word in self.words}
        self.back_off = discount * len(counts) / total
        drawn = (share * (word != UNKNOWN) for word, share in self.shares.items())
        self.running_totals = list(accumulate(drawn, initial=0.0))
        """Of the shares that a sample can draw."""

    @cached_property
    def arrays(self) -> tuple[NDArray[np.int64], Floats]:
        return np.array(self.words), np.array(list(self.shares.values()))


class KneserNey:
    def __init__(
        self,
        ngrams: Counter[Ngram],
        words: int,
        order: int,
        discount: float,
        endless: bool = False,
        base: "KneserNey | None" = None,
    ) -> None:
        """If it is `endless`, no n-gram ends in the end mark, and smoothing gives that nothing.

        Smoothing ends in the unigrams of any `base`, and otherwise in all words alike.
        """
        # A shorter n-gram counts once for each distinct word that comes before it.
        counts = Counter(ngrams)
        for length in range(order, 1, -1):
            counts.update([ngram[1:] for ngram in counts if len(ngram) == length])
        self._by_context: dict[Ngram, dict[int, int]] = defaultdict(dict)
        for ngram, count in counts.items():
            self._by_context[ngram[:-1]][ngram[-1]] = count
        self._discount = discount
        # Filled on demand, since most contexts are never asked for.
        self._followers: dict[Ngram, _Followers] = {}
        unigrams = _Followers(self._by_context[()], discount)
        self._unigrams: Floats = np.full(words, unigrams.back_off / (words - endless))
        if endless:
            self._unigrams[BOUNDARY] = 0
        if base is not None:
            self._unigrams = unigrams.back_off * base._unigrams
        self._unigrams[unigrams.words] += unigrams.arrays[1]
        self._running_totals = (self._unigrams * (np.arange(words) != UNKNOWN)).cumsum().tolist()

    def probability(self, context: Ngram, word: int) -> float:
        probability = float(self._unigrams[word])
        for followers in self._levels(context):
            probability = probability * followers.back_off + followers.shares.get(word, 0)
        return probability

    def distribution(self, context: Ngram) -> Floats:
        probabilities = self._unigrams.copy()
        for followers in self._levels(context):
            words, shares = followers.arrays
            probabilities *= followers.back_off
            probabilities[words] += shares
        return probabilities

    def quantile(self, context: Ngram, share: float) -> int:
        """The first word by which `distribution`, less the unknown word, has summed to `share`.

        A binary search finds it with no pass over the vocabulary.
        """
        levels, words = self._levels(context), range(len(self._unigrams))

        def up_to(word: int) -> float:
            total: float = self._running_totals[word]
            for followers in levels:
                seen = followers.running_totals[bisect_right(followers.words, word)]
                total = total * followers.back_off + seen
            return total

        return bisect_left(words, share * up_to(words[-1]), key=up_to)

    def _levels(self, context: Ngram) -> list[_Followers]:
        """For each ending of `context` that training saw, the shortest first."""
        endings = [context[start:] for start in reversed(range(len(context)))]
        for ending in endings:
            if ending not in self._followers and ending in self._by_context:
                self._followers[ending] = _Followers(self._by_context[ending], self._discount)
        return [self._followers[ending] for ending in endings if ending in self._followers]
