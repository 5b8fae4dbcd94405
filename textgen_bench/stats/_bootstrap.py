"""What other samples might have given. The draws are fixed, so that an interval can be verified.

Only `RandomState` promises the same draws in every version of NumPy.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from textgen_bench.stats._intervals import LEVEL, Floats, Interval, Ints, Values

_RESAMPLES, _DRAWS = 1000, 2000


def resample_counts(size: int) -> Iterator[Ints]:
    """For each of 1,000 bootstrap resamples, how often it holds each of `size` items.

    They depend on `size` alone, so two models' resamples of one test set are paired.
    """
    rng = np.random.RandomState(0)
    for _ in range(_RESAMPLES):
        yield np.bincount(rng.randint(size, size=size), minlength=size)


def percentile_interval(value: float, resamples: Values) -> Interval:
    """Their middle 95%, widened where a skewed score leaves its own value outside."""
    low, high = np.quantile(resamples, [LEVEL / 2, 1 - LEVEL / 2])
    return float(min(low, value)), float(max(high, value))


@dataclass(frozen=True)
class Statistic:
    """A figure of the samples that carries its own sampling error, for `redraw`."""

    value: float
    influences: Floats
    """For each sample, how far it moves the value, to first order."""
    allowance: float = 0.0
    """How large the value gets by chance between two sets of real text."""

    @classmethod
    def of_mean(cls, values: Floats) -> "Statistic":
        return cls(float(values.mean()), (values - values.mean()) / len(values))

    def among(self, places: Ints, size: int) -> "Statistic":
        """The same, where its samples were those at `places` of `size`."""
        influences = np.zeros(size)
        influences[places] = self.influences
        return replace(self, influences=influences)


def redraw(statistics: Mapping[str, Statistic]) -> dict[str, Floats]:
    """Each value less its allowance, and then 2,000 joint draws of what other samples might give.

    It stands in for a bootstrap of statistics that are too slow to compute again.
    """
    influences = np.stack([each.influences for each in statistics.values()])
    variances, axes = np.linalg.eigh(influences @ influences.T)
    # The symmetric root is the one that no library's choice of signs can change.
    root = axes * np.sqrt(np.maximum(variances, 0)) @ axes.T
    errors = np.random.RandomState(0).standard_normal((_DRAWS + 1, len(influences))) @ root
    errors[0] = 0
    return {
        name: each.value - each.allowance + error
        for (name, each), error in zip(statistics.items(), errors.T, strict=True)
    }
