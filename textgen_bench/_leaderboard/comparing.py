"""The difference between two rows, with its interval and p-value."""

import os
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Literal

from textgen_bench._core.errors import InputError, unknown_name
from textgen_bench._leaderboard.boards import leaderboard
from textgen_bench._leaderboard.row import Row, by_board
from textgen_bench._leaderboard.significance import contrast, cost_of, estimate, is_trained_once
from textgen_bench.stats import Interval
from textgen_bench.stats._differences import runs_needed
from textgen_bench.stats._intervals import LEVEL

# With two seeds, Student's interval is three times as wide.
_FEWEST_SEEDS = 3


@dataclass(frozen=True, kw_only=True)
class Difference:
    board: str
    score: str
    first: float
    second: float
    difference: float
    """The first less the second."""
    interval: Interval | None
    """95%. None if either row has no interval."""
    headline: bool
    p_value: float | None
    """Two-sided, and not corrected for making many tests, as ranges of ranks are."""
    over: str | None
    """What varies in that test, in the words of `Row.interval_over`."""
    winner: Literal["first", "second"] | None
    """The row that is significantly better, if either is. Never where a model has one seed."""
    target: float | None
    """Real text's value, for a score that should lie near it. The p-value and the winner are then
    those of the rows' distances from it."""
    seeds_needed: int | None
    """How many seeds of each model give an 80% chance of showing a difference of this size. From
    one seed it is only a least number. None if it is settled, or if no number of seeds would do."""


def compare(first: str, second: str, folder: str | os.PathLike[str] = "runs") -> list[Difference]:
    """Every score of two rows, on each board with both. A name is `MODEL` or `MODEL/DATASET`.

    >>> import textgen_bench as tgb
    >>> grid = tgb.Grid(models="ngram,ngram[order=1]", datasets="scenes[size=100]", metrics="bleu")
    >>> result = tgb.run(grid, out="runs", jobs=1, progress=False)
    >>> found = {each.score: each for each in tgb.compare("ngram", "ngram[order=1]", "runs")}
    >>> found["bleu-2/test"].difference > 0, found["bleu-2/test"].p_value < 0.05
    (True, True)
    """
    rows = leaderboard(folder)
    for name in (first, second):
        if not any(name in _names(row) for row in rows):
            raise unknown_name("row", name, {_names(row)["/" in name] for row in rows})
    found = []
    for group in by_board(rows):
        named = {name: row for row in group for name in _names(row)}
        if first in named and second in named:
            found += differences(named[first], named[second])
    if not found:
        raise InputError(f"{first} and {second} share no board and score. Run them in one grid.")
    return found


def _names(row: Row) -> tuple[str, str]:
    return row.model, f"{row.model}/{row.dataset}"


def differences(one: Row, other: Row, scores: Container[str] | None = None) -> list[Difference]:
    shared = (name for name in one.scores if name in other.scores)
    return [_difference(one, other, name) for name in shared if scores is None or name in scores]


def _difference(one: Row, other: Row, name: str) -> Difference:
    # Real text is at no distance from itself, so a test against it is of the scores themselves.
    target = None if one.is_reference or other.is_reference else one.targets.get(name)
    plain = contrast(one, other, name)
    test = plain if target is None else contrast(one, other, name, target)
    p_value = test.found.p_value if test else None
    is_once = is_trained_once(one) or is_trained_once(other)
    is_significant = p_value is not None and p_value <= LEVEL
    cost, theirs = cost_of(one, name), cost_of(other, name)
    gap = 0 if cost is None or theirs is None else theirs - cost
    needed = None
    if gap and is_once and (is_significant or not test):
        needed = _FEWEST_SEEDS
    elif test and not is_significant and not (name in one.per_query or name in one.resamples):
        needed = _seeds_needed([one, other], name, gap)
    return Difference(
        board=one.board,
        score=name,
        first=one.scores[name],
        second=other.scores[name],
        difference=one.scores[name] - other.scores[name],
        interval=plain.found.interval if plain else None,
        headline=name in one.headline or name == one.ranked_by,
        p_value=p_value,
        over=test.over if test else None,
        winner=None
        if is_once or not (is_significant and gap)
        else "first"
        if gap > 0
        else "second",
        target=target,
        seeds_needed=needed,
    )


def _seeds_needed(rows: Sequence[Row], name: str, gap: float) -> int | None:
    """One seed's own interval is the least by which its seeds would vary."""
    variances, fixed = [], 0.0
    for row in rows:
        found, over = estimate(row, name)
        if over == "seeds" or is_trained_once(row):
            variances.append(found.squared_error * len(row.counted_seeds))
        else:
            fixed += found.squared_error
    needed = runs_needed(gap, variances, fixed)
    return needed and max(needed, _FEWEST_SEEDS, *(len(row.seeds) + 1 for row in rows))
