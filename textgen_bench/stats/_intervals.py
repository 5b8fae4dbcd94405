"""95% intervals from a standard error."""

from collections.abc import Sequence
from math import inf, sqrt
from statistics import NormalDist
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Values: TypeAlias = Sequence[float] | Floats

Interval: TypeAlias = tuple[float, float]
"""The two ends of a 95% interval."""

LEVEL = 0.05
"""A p-value up to this is significant, and its difference's interval then leaves out 0."""


def critical_value(freedom: float = inf) -> float:
    """How many standard errors a two-sided interval reaches."""
    if freedom == inf:
        return NormalDist().inv_cdf(1 - LEVEL / 2)
    from scipy.special import stdtrit  # Slow to import, and often not needed.

    return float(stdtrit(freedom, 1 - LEVEL / 2))


def standard_error(totals: Values, sizes: Values | None = None) -> float:
    """Of the mean of two or more values or, with `sizes`, of their mean per unit of size."""
    values = np.asarray(totals, dtype=np.float64)
    if sizes is not None:
        values = (values - values.sum() / np.sum(sizes) * np.asarray(sizes)) / np.mean(sizes)
    # Shifted, so that equal values give exactly 0.
    return float(np.std(values - values[0], ddof=1)) / sqrt(len(values))


def error_interval(
    value: float, error: float, *, limits: Interval = (-inf, inf), freedom: float = inf
) -> Interval:
    """Around a value with this standard error, cut to `limits` but never past the value.

    The error is normal, or follows Student's t where its degrees of `freedom` are given.
    """
    value, reach = float(value), critical_value(freedom) * float(error)
    return min(value, max(limits[0], value - reach)), max(value, min(limits[1], value + reach))


def mean_interval(
    totals: Values, sizes: Values | None = None, *, limits: Interval = (-inf, inf)
) -> Interval | None:
    """Student's interval for a mean, or None for one value, which has no spread.

    With `sizes` the mean is per unit of size, as a loss per token is over texts.
    """
    if len(totals) < 2:
        return None
    mean = np.sum(totals) / (len(totals) if sizes is None else np.sum(sizes))
    error = standard_error(totals, sizes)
    return error_interval(mean, error, limits=limits, freedom=len(totals) - 1)
