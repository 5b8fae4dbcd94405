"""An interval for a score whose metric gives none, from its values on batches of the outputs."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

from textgen_bench._core.metric import Evaluation, fixed_order
from textgen_bench.stats import Interval, mean_interval

_BATCHES, _FEWEST_IN_ONE = 10, 2


def batch_means_interval(
    value: float,
    evaluation: Evaluation,
    score: Callable[[Evaluation], float | None],
    limits: tuple[float, float] | None,
) -> Interval | None:
    """The method of batch means. It reads each output once more, where a bootstrap would read it
    hundreds of times, and would show a measure of variety duplicates that no model wrote."""
    found = list(map(score, _batches(evaluation)))
    values = [each for each in found if each is not None]
    if values != found or not (ends := mean_interval(values)):
        return None
    # Only the width is taken, since a score can depend on the count.
    (least, most), reach = limits or (-math.inf, math.inf), (ends[1] - ends[0]) / 2
    return max(least, value - reach), min(most, value + reach)


def _batches(evaluation: Evaluation) -> Iterator[Evaluation]:
    order = fixed_order(len(evaluation.responses or evaluation.samples))
    count = min(_BATCHES, len(order) // _FEWEST_IN_ONE)
    for start in range(count):
        if evaluation.responses:
            # They are in a shuffle already, and its first ones have the most draws.
            responses = evaluation.responses[start::count]
            outputs = chain.from_iterable([each.likeliest, *each.draws] for each in responses)
            yield replace(evaluation, responses=responses, samples=list(outputs))
        else:
            yield evaluation.part(order[start::count])
