"""What is known of a row's noise, for the test of two rows and for that of a whole ranking."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from textgen_bench._core.specs import cost
from textgen_bench._leaderboard.row import Row, counted
from textgen_bench.stats._differences import Bootstrap, Estimate
from textgen_bench.stats._intervals import Floats, critical_value
from textgen_bench.stats._ranks import FEWEST_LENDERS, Rival, beats


class Contrast(NamedTuple):
    """One row's score less another's."""

    found: Estimate | Bootstrap
    over: str


def cost_of(row: Row, score: str) -> float | None:
    """Its mean, turned so that lower is better. None if the row cannot be placed."""
    value, better = row.scores.get(score), row.better.get(score, "higher")
    if value is None or (better == "real" and score not in row.targets):
        return None
    return cost(value, better, row.targets.get(score, 0.0))


def is_trained_once(row: Row) -> bool:
    """Then nothing shows how much another training would differ. A file is all that it stands for.

    Equal seeds show that a model has no randomness, unless they are draws, which ought to differ.
    """
    return len(row.counted_seeds if row.about.task.decodes else row.seeds) == 1


def tested(rows: Sequence[Row], score: str) -> set[str]:
    """The models that `better_than` can set apart from others."""
    rivals = {row.model: _rival(row, score) for row in rows if row.intervals.get(score)}
    can_borrow = sum(rival.seeds > 1 for rival in rivals.values()) >= FEWEST_LENDERS
    return {model for model, rival in rivals.items() if rival.seeds != 1 or can_borrow}


def contrast(one: Row, other: Row, score: str, target: float | None = None) -> Contrast | None:
    """With a `target`, of their distances from it. None if either has no interval."""
    if target is None:
        if gaps := _paired(one.per_query, other.per_query, score):
            return Contrast(Estimate.of_mean(gaps), "queries")
        if gaps := _paired(one.resamples, other.resamples, score):
            return Contrast(Bootstrap(gaps), "test items")
    if score not in one.intervals.keys() & other.intervals.keys():
        return None
    (first, over), (second, theirs) = estimate(one, score), estimate(other, score)
    if target is not None:
        first, second = (replace(each, value=abs(each.value - target)) for each in (first, second))
    return Contrast(first - second, " and ".join(sorted({over, theirs})))


def estimate(row: Row, score: str) -> tuple[Estimate, str]:
    """With what varies in it. Two models' seeds are not paired, and neither are their samples."""
    over, values = row.interval_over[score], row.per_output.get(score) or counted(row, score)
    if over in ("seeds", "rated outputs"):
        return Estimate.of_mean(values), over
    if len(set(values)) > 1:
        return Estimate.of_mean(values), "seeds"
    return Estimate.within(values[0], row.intervals[score]), over


def better_than(rows: Sequence[Row], score: str) -> NDArray[np.bool_]:
    """At [i, j], whether row i is significantly better than row j. Each row has a cost.

    Ranges of ranks, bold type and the sentence on who leads all come from it.
    """
    items = [_item_errors(row, score) for row in rows]
    covariances = np.zeros((len(rows), len(rows)))
    for size in {len(each) for each in items} - {0}:
        alike = [place for place, each in enumerate(items) if len(each) == size]
        covariances[np.ix_(alike, alike)] = np.cov([items[place] for place in alike])
    own = covariances.diagonal()
    rivals = [_rival(row, score) for row in rows]
    return beats(rivals, np.maximum(own + own[:, None] - 2 * covariances, 0))


def _rival(row: Row, score: str) -> Rival:
    mean = cost_of(row, score) or 0.0
    if score not in row.intervals:
        return Rival(mean, inf)
    found, over = estimate(row, score)
    if over == "seeds":
        return Rival(mean, found.squared_error, len(row.counted_seeds))
    own = 0 if _has_items(row, score) else Estimate.within(0, row.intervals[score]).squared_error
    return Rival(mean, own, int(is_trained_once(row)))


def _has_items(row: Row, score: str) -> bool:
    items = row.per_query.get(score) or row.resamples.get(score, [])
    return len(items) > 1 and score not in row.targets


def _item_errors(row: Row, score: str) -> Floats:
    """Values that vary as its score would with other test items, and alike in every row."""
    if not _has_items(row, score):
        return np.empty(0)
    if not (queries := row.per_query.get(score)):
        return np.array(row.resamples[score])
    widening = critical_value(len(queries) - 1) / critical_value()
    return np.asarray(np.multiply(queries, widening / sqrt(len(queries))))


def _paired(
    one: Mapping[str, Sequence[float]], other: Mapping[str, Sequence[float]], score: str
) -> list[float]:
    first, second = one.get(score, ()), other.get(score, ())
    if not len(first) == len(second) > 1:
        return []
    return [a - b for a, b in zip(first, second, strict=True)]
