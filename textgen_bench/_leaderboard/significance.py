"""The one test of two rows, which `compare`, ranks and bold type all use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from textgen_bench._leaderboard.row import Row, counted
from textgen_bench.stats import Interval
from textgen_bench.stats._differences import Bootstrap, Estimate
from textgen_bench.stats._intervals import LEVEL

# A little under the fewest standard errors that any t-test calls significant.
_FEWEST_ERRORS = 1.95


@dataclass(frozen=True)
class Contrast:
    """One row's score less another's."""

    found: Estimate | Bootstrap
    over: str

    @property
    def interval(self) -> Interval:
        return self.found.interval

    @property
    def p_value(self) -> float:
        return self.found.p_value

    @property
    def is_significant(self) -> bool:
        return self.p_value <= LEVEL


class Standing:
    """One row on one score, ready to be held against many others."""

    def __init__(self, row: Row, score: str, real: Row | None = None) -> None:
        self.row, self.score = row, score
        costs = costs_of(row, score, real)
        self.cost = fmean(costs) if costs else None
        """Lower is better. None if the row cannot be placed."""
        self.target = real.scores.get(score) if real and row.better.get(score) == "real" else None
        """If set, tests are of the distance from it."""
        self._may_pair = score in row.per_query or score in row.resamples
        self._alone = _alone(row, score, self.target) if score in row.scores else None

    def against(self, other: "Standing") -> Contrast | None:
        """None if either has no interval."""
        one, two, score = self.row, other.row, self.score
        if self.target is None:
            if gaps := _paired(one.per_query, two.per_query, score):
                return Contrast(Estimate.of_mean(gaps), "queries")
            if gaps := _paired(one.resamples, two.resamples, score):
                return Contrast(Bootstrap(gaps), "test items")
        if not (self._alone and other._alone):
            return None
        (first, over), (second, theirs) = self._alone, other._alone
        return Contrast(first - second, " and ".join(sorted({over, theirs})))

    def beats(self, other: "Standing") -> bool:
        """Whether it is significantly better."""
        if self.cost is None or other.cost is None or self.cost >= other.cost:
            return False
        # A board's pairs grow with the square of its rows, and most gaps are plainly too small.
        if self._alone and other._alone and not self._may_pair:
            (first, _), (second, _) = self._alone, other._alone
            noise = first.squared_error + second.squared_error
            if (first.value - second.value) ** 2 < _FEWEST_ERRORS**2 * noise:
                return False
        found = self.against(other)
        return found is not None and found.is_significant


def contrast(one: Row, other: Row, score: str) -> Contrast | None:
    """Of the scores themselves, even where they are judged by their distance from real text's."""
    return Standing(one, score).against(Standing(other, score))


def reference_of(rows: Sequence[Row]) -> Row | None:
    return next((row for row in rows if row.is_reference), None)


def costs_of(row: Row, score: str, real: Row | None) -> list[float]:
    """Each seed's score, turned so that lower is better. Empty if the row cannot be placed."""
    values, better = counted(row, score), row.better.get(score)
    if better != "real":
        return values if better == "lower" else [-value for value in values]
    target = real.scores.get(score) if real else None
    return [] if target is None else [abs(value - target) for value in values]


def _paired(
    one: Mapping[str, Sequence[float]], other: Mapping[str, Sequence[float]], score: str
) -> list[float]:
    first, second = one.get(score, ()), other.get(score, ())
    if not len(first) == len(second) > 1:
        return []
    return [a - b for a, b in zip(first, second, strict=True)]


def _alone(row: Row, score: str, target: float | None) -> tuple[Estimate, str] | None:
    """Two models' seeds are not paired, and neither are their samples."""
    if (over := row.interval_over.get(score)) is None:
        return None
    values = row.per_output.get(score) or counted(row, score)
    if target is not None:
        values = [abs(value - target) for value in values]
    if over in ("seeds", "rated outputs"):
        return Estimate.of_mean(values), over
    if len(set(values)) > 1:
        return Estimate.of_mean(values), "seeds"
    return Estimate.within(values[0], row.intervals[score]), over
