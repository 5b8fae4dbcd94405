"""A difference's 95% interval, and the two-sided p-value that goes with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, inf, sqrt
from statistics import NormalDist, fmean

from textgen_bench.stats._intervals import (
    LEVEL,
    Interval,
    critical_value,
    error_interval,
    standard_error,
)

_POWER = 0.8


@dataclass(frozen=True)
class Estimate:
    """A value whose error follows Student's t."""

    value: float
    squared_error: float
    freedom: float

    @classmethod
    def of_mean(cls, values: Sequence[float]) -> "Estimate":
        return cls(fmean(values), standard_error(values) ** 2, len(values) - 1)

    @classmethod
    def within(cls, value: float, interval: Interval) -> "Estimate":
        """An interval over samples rests on so many that its error is taken to be normal."""
        error = (interval[1] - interval[0]) / 2 / critical_value()
        return cls(value, error * error, inf)

    def __sub__(self, other: "Estimate") -> "Estimate":
        """Welch's rule for two that are independent."""
        total = self.squared_error + other.squared_error
        inverse = total and sum((e.squared_error / total) ** 2 / e.freedom for e in (self, other))
        return Estimate(self.value - other.value, total, 1 / inverse if inverse else inf)

    @property
    def interval(self) -> Interval:
        return error_interval(self.value, sqrt(self.squared_error), freedom=self.freedom)

    @property
    def p_value(self) -> float:
        from scipy.special import stdtr  # Slow to import, and not needed for one seed.

        if not self.squared_error:
            return float(self.value == 0)
        return 2 * float(stdtr(self.freedom, -abs(self.value) / sqrt(self.squared_error)))


@dataclass(frozen=True)
class Bootstrap:
    """A value's bootstrap resamples, read by their percentiles."""

    values: Sequence[float]

    @property
    def interval(self) -> Interval:
        ordered, tail = sorted(self.values), int(len(self.values) * LEVEL / 2)
        return ordered[tail], ordered[-1 - tail]

    @property
    def p_value(self) -> float:
        """Twice the share on the rarer side of 0. No finite number of resamples can show p = 0."""
        rarer = min(sum(v <= 0 for v in self.values), sum(v >= 0 for v in self.values))
        return min(1.0, 2 * max(1, rarer) / len(self.values))


def runs_needed(gap: float, variances: Sequence[float], fixed: float = 0) -> int | None:
    """How many runs of each side give a t-test an 80% chance of finding a true `gap`.

    `variances` are those of one run of each side that can be run again, and `fixed` is the squared
    error that no run lessens. None if no number does. The last term is Guenther's, for Student's t.
    """
    room = (gap / (critical_value() + NormalDist().inv_cdf(_POWER))) ** 2 - fixed
    if room <= 0 or not variances:
        return None
    total = sum(variances)
    unevenness = sum((each / total) ** 2 for each in variances) if total else 1
    return ceil(total / room + critical_value() ** 2 / 2 * unevenness)
