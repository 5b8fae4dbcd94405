"""Interpolated Kneser-Ney smoothing (Chen and Goodman 1998), with one discount."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from functools import cached_property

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
        self.unigrams: Floats = np.full(words, unigrams.back_off / (words - endless))
        if endless:
            self.unigrams[BOUNDARY] = 0
        if base is not None:
            self.unigrams = unigrams.back_off * base.unigrams
        self.unigrams[unigrams.words] += unigrams.arrays[1]

    def probability(self, context: Ngram, word: int) -> float:
        return self.chance(self.levels(context), word)

    def chance(self, levels: list[_Followers], word: int) -> float:
        probability = float(self.unigrams[word])
        for followers in levels:
            probability = probability * followers.back_off + followers.shares.get(word, 0)
        return probability

    def distribution(self, context: Ngram) -> Floats:
        probabilities = self.unigrams.copy()
        for followers in self.levels(context):
            words, shares = followers.arrays
            probabilities *= followers.back_off
            probabilities[words] += shares
        return probabilities

    def levels(self, context: Ngram) -> list[_Followers]:
        """For each ending of `context` that training saw, the shortest first."""
        endings = [context[start:] for start in reversed(range(len(context)))]
        for ending in endings:
            if ending not in self._followers and ending in self._by_context:
                self._followers[ending] = _Followers(self._by_context[ending], self._discount)
        return [self._followers[ending] for ending in endings if ending in self._followers]


class Quantiles:
    """Draws at one temperature, by a binary search that makes no pass over the vocabulary.

    Each level of a context scales the chances of all words alike, and adds to those of a few.
    """

    def __init__(self, model: KneserNey, temperature: float) -> None:
        self._model, self._power = model, 1 / temperature
        is_written = np.arange(len(model.unigrams)) != UNKNOWN
        self._totals = (model.unigrams**self._power * is_written).cumsum().tolist()
        self._added: dict[_Followers, list[float]] = {}

    def __call__(self, context: Ngram, share: float) -> int:
        """The first word by which the tempered chances, less the unknown word's, reach `share`."""
        levels, words = self._model.levels(context), range(len(self._totals))
        steps = [
            (level.back_off**self._power, level.words, self._added_by(levels[:depth]))
            for depth, level in enumerate(levels, 1)
        ]

        def up_to(word: int) -> float:
            total: float = self._totals[word]
            for scale, seen, added in steps:
                total = total * scale + added[bisect_right(seen, word)]
            return total

        return bisect_left(words, share * up_to(words[-1]), key=up_to)

    def _added_by(self, levels: list[_Followers]) -> list[float]:
        """The running sum of what the last level adds."""
        *lower, last = levels
        if last not in self._added:
            self._added[last] = sums = [0.0]
            for word, own in last.shares.items():
                rest = self._model.chance(lower, word) * last.back_off
                gain = (rest + own) ** self._power - rest**self._power
                sums.append(sums[-1] + gain * (word != UNKNOWN))
        return self._added[last]
