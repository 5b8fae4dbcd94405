"""Whether a difference between two shares stands out from chance, and is large enough to matter."""

from typing import NamedTuple

import numpy as np

from textgen_bench.stats._intervals import Floats, Ints

RISK = 0.001
"""The most that one search may find by luck. A search that has several parts divides it."""
# Luck seldom gives one side all the uses of a trait. The bound is nearly reached only by common
# traits that both sides have, so these are allowed a small part of it.
_IF_ON_BOTH_SIDES = 0.05
_LEAST_RATIO = 2
# Shares above a half cannot double, and still differ.
_LARGE_GAP = 0.25


class Counts(NamedTuple):
    """For each trait that was searched, how many of a side's texts have it."""

    having: Ints
    texts: int

    @property
    def shares(self) -> Floats:
        return self.having / self.texts


def strengths(more: Counts, fewer: Counts, least_gap: float, risk: float = RISK) -> Floats:
    """For each trait, how surely one side has it more: the G statistic, or 0 if it fails.

    The test is Fisher's exact one, with Bonferroni's correction. As Tarone showed, traits that are
    too rare to pass however they fall need not be counted in that.
    """
    together, texts = more.having + fewer.having, more.texts + fewer.texts
    could_pass = (together >= least_gap * more.texts) & ((more.texts / texts) ** together <= risk)
    gap = more.shares - fewer.shares
    is_large = (more.shares >= _LEAST_RATIO * fewer.shares) | (gap >= _LARGE_GAP)
    tried = np.flatnonzero(could_pass & is_large & (gap >= least_gap))
    found = np.zeros(len(together))
    if not len(tried):
        return found
    from scipy.stats import hypergeom  # Slow to import.

    luck = hypergeom.sf(more.having[tried] - 1, texts, together[tried], more.texts)
    passed = tried[
        luck * could_pass.sum() <= risk * np.where(fewer.having[tried], _IF_ON_BOTH_SIDES, 1)
    ]
    found[passed] = 2 * (
        _fit(more.having[passed], more.texts)
        + _fit(fewer.having[passed], fewer.texts)
        - _fit(together[passed], texts)
    )
    return found


def best_cut(
    samples: Floats | Ints,
    real: Floats | Ints,
    cuts: Floats | Ints,
    least_gap: float,
    risk: float,
    clumping: float = 1,
) -> float | None:
    """Of the `cuts` that more samples than real texts reach, the one that parts them best.

    Samples that share their luck are less evidence: `clumping` of them count as one.
    """
    ours, theirs = (len(side) - np.searchsorted(np.sort(side), cuts) for side in (samples, real))
    texts = max(1, round(len(samples) / clumping))
    more = Counts(ours * texts // len(samples), texts)
    found = strengths(more, Counts(theirs, len(real)), least_gap, risk)
    # Of equally good cuts, the last says most about the samples.
    return float(cuts[len(cuts) - 1 - found[::-1].argmax()]) if found.any() else None


def _fit(having: Ints, texts: int) -> Floats:
    from scipy.special import xlogy

    lacking = texts - having
    return np.asarray(xlogy(having, having / texts) + xlogy(lacking, lacking / texts))
