"""95% intervals over the samples or test items behind a score."""

import math

import numpy as np

from textgen_bench import Floats

Interval = tuple[float, float]


def mean_and_interval(totals: Floats, sizes: Floats) -> tuple[float, Interval | None]:
    """The mean per unit of size, and its 95% interval over the texts, if there are two or more."""
    from scipy.special import stdtrit  # Slow to import, and most metrics never need it.

    count, mean = len(totals), float(totals.sum() / sizes.sum())
    if count < 2:
        return mean, None
    error = np.std(totals - mean * sizes, ddof=1) / math.sqrt(count) / sizes.mean()
    margin = float(stdtrit(count - 1, 0.975) * error)
    return mean, (mean - margin, mean + margin)


def of_mean(
    name: str, totals: Floats, sizes: Floats | None = None, most: float = math.inf
) -> dict[str, Interval]:
    """For a score from 0 to `most`. It is empty for a single text, which has no spread."""
    mean, ends = mean_and_interval(totals, np.ones(len(totals)) if sizes is None else sizes)
    return {name: (min(mean, max(0, ends[0])), min(most, ends[1]))} if ends else {}


def of_resamples(value: float, resamples: Floats) -> Interval:
    """Their middle 95%, widened where a skewed score leaves its own value outside."""
    low, high = np.quantile(resamples, [0.025, 0.975])
    return float(min(low, value)), float(max(high, value))
