"""Describe a metric with all that is known of each score in one place."""

from collections.abc import Iterable, Mapping
from math import inf
from typing import Any, NamedTuple

from textgen_bench import Better, MetricSpec

Interval = tuple[float, float]
POSITIVE, PERPLEXITY = (0, inf), (1, inf)


class Score(NamedTuple):
    better: Better
    meaning: str
    limits: Interval = (0, 1)


def known(intervals: Mapping[str, Interval | None]) -> dict[str, Interval]:
    """A mean over a single text has no interval."""
    return {name: ends for name, ends in intervals.items() if ends}


def by_order(name: str, orders: Iterable[int], score: Score) -> dict[str, Score]:
    """The name and the meaning have `{n}` where the order goes."""
    return {name.format(n=n): score._replace(meaning=score.meaning.format(n=n)) for n in orders}


def metric(
    name: str, load: str, summary: str, scores: Mapping[str, Score], **fields: Any
) -> MetricSpec:
    """`load` is a path within this package. `parts` is given with each part's meaning."""
    parts = fields.pop("parts", {})
    return MetricSpec(
        name=name,
        load=f"tgbench_metrics.{load}",
        summary=summary,
        scores={key: score.better for key, score in scores.items()},
        parts=list(parts),
        meanings={key: score.meaning for key, score in scores.items()} | parts,
        limits={key: score.limits for key, score in scores.items()},
        **{"revision": 1, **fields},
    )
