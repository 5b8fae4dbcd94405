"""Distributions over sentence length."""

from collections.abc import Mapping, Sequence

import numpy as np

from textgen_bench import Floats

# Held-out text has lengths that training never saw. This share of the mass follows a geometric
# law over all lengths so that they cost a finite amount. Like an unknown word, it is never drawn.
_UNSEEN_SHARE = 0.001
# A corpus of one length has no spread. This much still rounds to that length.
_LEAST_DEVIATION = 0.1


class LengthPrior:
    def __init__(self, kind: str, counts: Mapping[int, int]) -> None:
        lengths = np.arange(max(counts) + 1)
        seen = np.array([counts.get(length, 0) for length in range(len(lengths))], dtype=float)
        self._mean = float(np.average(lengths, weights=seen))
        if kind == "normal":
            variance = np.average((lengths - self._mean) ** 2, weights=seen)
            weights = np.exp(-((lengths - self._mean) ** 2) / (2 * variance + _LEAST_DEVIATION**2))
            weights[0] = 0
        else:
            weights = seen if kind == "empirical" else np.sign(seen)
        self._probabilities = weights / weights.sum()

    def draw(self, count: int, rng: np.random.Generator) -> list[int]:
        drawn = rng.choice(len(self._probabilities), size=count, p=self._probabilities)
        return [int(length) for length in drawn]

    def loss(self, lengths: Sequence[int]) -> Floats:
        asked = np.array(lengths)
        fitted = np.append(self._probabilities, 0)[np.minimum(asked, len(self._probabilities))]
        stop = 1 / (1 + self._mean)
        unseen = np.log(_UNSEEN_SHARE * stop) + asked * np.log1p(-stop)
        with np.errstate(divide="ignore"):
            return np.asarray(-np.logaddexp(np.log((1 - _UNSEEN_SHARE) * fitted), unseen))
