"""How often a range of ranks holds the true rank: python tests/stats/rank_simulation.py"""

from itertools import product

import numpy as np
from tabulate import tabulate

from textgen_bench.stats._ranks import Rival, beats, rank_ranges


def simulate(rows, gap, unevenness, seeds, boards):
    """Gives each board's and row's hit, each range's width, and each row's true deviation.

    True scores lie `gap` apart. A row's standard deviation over seeds is between 1 / `unevenness`
    and `unevenness`, evenly on a log scale, and its number of seeds is one of `seeds`.
    """
    rng = np.random.default_rng(0)
    truth, ranks = gap * np.arange(rows), np.arange(1, rows + 1)
    deviations, ranges = unevenness ** rng.uniform(-1, 1, (boards, rows)), []
    for spreads in deviations:
        runs = map(rng.normal, truth, spreads, rng.choice(seeds, rows))
        rivals = [Rival(run.mean(), run.var() / max(1, len(run) - 1), len(run)) for run in runs]
        ranges.append(rank_ranges(beats(rivals)))
    best, worst = np.moveaxis(ranges, 2, 0)
    return (best <= ranks) & (ranks <= worst), worst - best + 1, deviations


def line(rows, gap, unevenness):
    hits, widths, deviations = simulate(rows, gap, unevenness, (1, 2, 3, 5, 10), 1000)
    noisiest = hits[np.arange(len(hits)), deviations.argmax(axis=1)]
    shares = (hits.mean(), hits.mean(axis=0).min(), noisiest.mean(), hits.all(axis=1).mean())
    return [rows, gap, unevenness**2, *(f"{share:.1%}" for share in shares), widths.mean().round(1)]


if __name__ == "__main__":
    header = ["Rows", "Gap", "Deviations differ by", "Held", "Worst rank", "Noisiest row"]
    lines = [line(*case) for case in product((3, 10, 30), (0.001, 0.5, 3), (1, 3, 10))]
    print(tabulate(lines, [*header, "Whole board", "Mean width"], "github"))
