"""Samples that are empty, or shorter or longer than real text."""

from collections.abc import Iterator

import numpy as np

from textgen_bench._core.posterior import Floats
from textgen_bench._diagnosis.faults import (
    EXAMPLES,
    FLAW_GAP,
    STYLE_GAP,
    Example,
    Fault,
    fault,
    most,
    some,
)
from textgen_bench._diagnosis.pool import Pool
from textgen_bench.stats._shares import RISK, best_cut

# A length that is nearer than this to real text's median is no fault, however rare it is.
_LEAST_DEPARTURE = 0.15
_MOST_CUTS = 20


def emptiness(pool: Pool, blank_lines: int) -> Iterator[Fault]:
    """Real text's blank lines are in no other check, so they are counted apart."""
    count = pool.count
    is_empty = np.array([not text for text in pool.sentences] + [True] * blank_lines)
    if best_cut(is_empty[:count] * 1, is_empty[count:] * 1, np.ones(1), FLAW_GAP, RISK):
        examples = [Example(text) for text in np.flatnonzero(is_empty[:count])[:EXAMPLES]]
        yield fault("length", "have no text at all", is_empty, count, examples)


def length(pool: Pool) -> Iterator[Fault]:
    count, sizes = pool.count, pool.sizes
    is_empty = np.array([not text for text in pool.sentences])
    if is_empty[:count].all():
        return
    medians = (np.median(side) for side in np.split(sizes, [count]))
    medians_are = "The median is {:.0f} in samples and {:.0f} in real text.".format(*medians)
    for sign, word in ((-1, "fewer"), (1, "more")):
        cut = _cut(sign * sizes[:count][~is_empty[:count]], sign * sizes[count:])
        # Texts that only a loop or a stock phrase makes long have their finding already.
        rest = sign * pool.unexplained_sizes[:count][~is_empty[:count]]
        if cut is not None and (sign < 0 or _cut(rest, sizes[count:]) is not None):
            has = (sign * sizes >= cut) & ~is_empty
            does = f"have {abs(cut):.0f} or {word} {pool.unit.name}"
            shown = most(sign * sizes, has[:count], pool.sentences)
            examples = [
                Example(text, note=some(int(sizes[text]), pool.unit.name)) for text in shown
            ]
            yield fault("length", does, has, count, examples, medians_are)


def _cut(samples: Floats, real: Floats) -> float | None:
    """The cuts come from both sides at once, so that their choice favours neither."""
    both, median = np.concatenate([samples, real]), np.median(real)
    if not len(far := both[both >= median + max(1, _LEAST_DEPARTURE * abs(median))]):
        return None
    cuts = np.unique(np.quantile(far, np.linspace(0, 1, _MOST_CUTS), method="lower"))
    return best_cut(samples, real, cuts, STYLE_GAP, RISK / 2)
