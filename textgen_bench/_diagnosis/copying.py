"""Whether samples copy real text more than real texts copy each other."""

from collections.abc import Iterator, Sequence

import numpy as np

from textgen_bench._core.dataset import Sentence
from textgen_bench._core.posterior import Floats
from textgen_bench._diagnosis.faults import FLAW_GAP, Example, Fault, fault, most
from textgen_bench._diagnosis.leaks import LeakSearch
from textgen_bench._diagnosis.passages import Passages
from textgen_bench._diagnosis.words import Unit
from textgen_bench.stats._shares import RISK, best_cut
from textgen_bench.text import NEAR, Ints, Mask

_RUNS = np.array([0.5, 1, 1.5, 2, 3, 4, 8])
_CLEARLY_GRAVER = 1.1
_MOSTLY = 0.9


def copying(search: LeakSearch, unit: Unit) -> Iterator[Fault]:
    """One finding at most: the plainest kind of copy, unless a looser one has clearly more."""
    samples, leaks = [line.sentence for line in search.samples], search.passages
    nearness = np.append(search.nearest.similarity, search.records.nearness)
    count, found = len(samples), []

    def look(values: Floats | Ints, cuts: Floats) -> float | None:
        return best_cut(values[:count], values[count:], cuts, FLAW_GAP, RISK / 3)

    def add(does: str, has: Mask, more: str = "") -> None:
        shown = most(leaks.longest, has[:count], samples)
        examples = [Example(text, _leaked(samples, leaks, text)) for text in shown]
        found.append(fault("copying", does, has, count, examples, more))

    is_copy = leaks.is_copy.copy()
    is_copy[:count] |= (nearness[:count] == 1) & (leaks.words.lengths[:count] > 0)
    if look(is_copy * 1, np.ones(1)):
        add("repeat a real text word for word", is_copy)
    if cut := look(leaks.longest, unit.long_run * _RUNS):
        has = leaks.longest >= cut
        starts = [leaks.worst(sample).start for sample in np.flatnonzero(has[:count]).tolist()]
        hint = "Nearly all of them open with that run. If it is their prompt, give --prompts."
        does = f"share a run of {cut:.0f} or more {unit.name} with a real text"
        if cut < unit.long_run:
            does = f"contain a whole real text, or a run of {unit.long_run} {unit.name} from one"
        add(does, has, hint * (starts.count(0) >= _MOSTLY * len(starts)))
    if look(nearness, np.array([NEAR])):
        does = f"repeat a real text with at most a quarter of its {unit.name} changed"
        add(does, nearness >= NEAR)
    if found:
        gravest = max(each.gravity for each in found)
        yield next(each for each in found if each.gravity * _CLEARLY_GRAVER >= gravest)


def _leaked(samples: Sequence[Sentence], leaks: Passages, sample: int) -> Sentence:
    return leaks.worst(sample).words(samples[sample]) if sample in leaks.passages else ()
