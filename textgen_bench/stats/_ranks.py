"""Which of many rows are significantly better than which, corrected for the many comparisons.

Each row has a reach, and two rows are apart when their gap is longer than their reaches added in
quadrature (Banerjee's test). Welch's test would not do: its degrees of freedom depend on the
variances, so that more noise can make a gap significant.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from textgen_bench.stats._intervals import LEVEL, Floats

# The board's usual variance weighs as much as this many more seeds of a row's own.
_BORROWED = 4
FEWEST_LENDERS = 3
"""A row of one seed can be tested where this many others show how much seeds vary."""


class Rival(NamedTuple):
    cost: float
    """Lower is better."""
    squared_error: float
    """Infinite if nothing is known of it."""
    seeds: int = 0
    """How many gave the error. With 0 it is known, and with 1 it lacks the seeds' spread."""


def beats(rivals: Sequence[Rival], paired: Floats | float = 0.0) -> NDArray[np.bool_]:
    """At [i, j], whether i is significantly better than j.

    `paired` adds to each pair's squared error. A row's comparisons share the level by Holm's
    method, and a pair must pass in both its rows' families.
    """
    costs, errors, seeds = np.array(rivals, dtype=np.float64).reshape(-1, 3).T
    gaps, rows = costs - costs[:, None], np.arange(len(costs))[:, None]
    found = np.zeros(gaps.shape, dtype=np.bool_)
    if (seeds > 1).sum() < FEWEST_LENDERS:
        errors[seeds == 1] = np.inf
    if np.isfinite(errors).sum() < 2:
        return found
    from scipy.special import ndtri  # Slow to import, and not needed for one seed.

    tails = LEVEL / 2 / np.arange(1, len(costs))
    reaches = _squared_reaches(errors, seeds, tails)
    while True:
        open_pairs = len(costs) - 1 - (found | found.T).sum(axis=1)
        step = np.maximum(np.maximum.outer(open_pairs, open_pairs), 1) - 1
        margins = reaches[rows, step] + reaches[rows.T, step] + ndtri(tails[step]) ** 2 * paired
        if ((passed := gaps > np.sqrt(margins)) <= found).all():
            return found
        found |= passed


def rank_ranges(better: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """From `beats`, each row's best and worst rank."""
    best, worst = 1 + better.sum(axis=0), len(better) - better.sum(axis=1)
    return list(zip(best.tolist(), worst.tolist(), strict=True))


def _squared_reaches(errors: Floats, seeds: Floats, tails: Floats) -> Floats:
    """By row and tail. A few seeds can agree by luck, so they borrow from the board's variance."""
    from scipy.special import chdtri, ndtri, stdtrit

    reaches = np.outer(errors, ndtri(tails) ** 2)
    if (seeded := seeds > 1).any():
        own, counts, freedom = errors[seeded], seeds[seeded], seeds[seeded] - 1
        # The median, so that one wild row does not blur all the others.
        usual = np.median(own * counts * freedom / chdtri(freedom, 0.5))
        borrowed = np.minimum(_BORROWED, (freedom.sum() - freedom) / 2)
        shrunk = (freedom * own + borrowed * usual / counts) / (freedom + borrowed)
        corrected = stdtrit((freedom + borrowed)[:, None], tails) ** 2
        # A noisy row gains nothing by it: no reach is shorter than the row's own interval.
        plain = stdtrit(freedom, LEVEL / 2) ** 2 * own
        reaches[seeded] = np.maximum(corrected * np.maximum(shrunk, own)[:, None], plain[:, None])
        # With no spread of its own to go by, one seed may be as wild as any row: hence the mean.
        critical = stdtrit(min(_BORROWED, freedom.sum() / 2), tails)
        reaches[seeds == 1] += critical**2 * np.mean(own * counts)
    return reaches
