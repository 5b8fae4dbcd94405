"""Values that no measurement can give, whoever reports them."""

import math
from collections.abc import Iterator, Mapping
from statistics import fmean

from textgen_bench._store.documents import Record, Scores

# Models compute in single precision.
_ROUNDING = 1e-4

Limits = Mapping[str, tuple[float | None, float | None]]
"""The least and the most that each score can be, where it has such."""


def impossible_in_record(record: Record, limits: Limits | None = None) -> Iterator[str]:
    """With no `limits`, by those that the record itself describes."""
    if limits is None:
        described = record.descriptions.by_score().items()
        limits = {name: (each.about.least, each.about.most) for name, each in described}
    yield from impossible_in(record, limits)
    if (training := record.training) and min(training.seconds, training.parameters or 0) < 0:
        yield "its training time or its number of parameters is negative"


def impossible_in(found: Scores, limits: Limits) -> Iterator[str]:
    for name, value in found.scores.items():
        least, most = limits.get(name, (None, None))
        yield from _beyond(
            found, name, -math.inf if least is None else least, math.inf if most is None else most
        )
        span = found.intervals.get(name)
        if span and not _is_within(value, *span):
            yield f"{name} is {value:.6g}, outside its own interval, {span[0]:.6g} to {span[1]:.6g}"


def _beyond(found: Scores, name: str, least: float, most: float) -> Iterator[str]:
    value, queries = found.scores[name], found.per_query.get(name, ())
    behind = [*found.intervals.get(name, ()), *queries, *found.resamples.get(name, ())]
    if not _is_within(value, least, most):
        yield f"{name} is {value:.6g}, and cannot be {_outside(least, most)}"
    elif behind and not all(_is_within(end(behind), least, most) for end in (min, max)):
        yield f"the interval of {name} rests on a value {_outside(least, most)}"
    elif queries and not math.isclose(fmean(queries), value, abs_tol=_ROUNDING):
        yield f"{name} is {value:.6g}, and the mean of its queries is {fmean(queries):.6g}"


def _is_within(value: float, least: float, most: float) -> bool:
    return least - _ROUNDING <= value <= most + _ROUNDING


def _outside(least: float, most: float) -> str:
    sides = (("below", least), ("above", most))
    return " or ".join(f"{side} {end:g}" for side, end in sides if math.isfinite(end))
