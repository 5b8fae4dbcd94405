"""The difference between two rows, with its interval and p-value."""

import os
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from textgen_bench._core.errors import InputError, unknown_name
from textgen_bench._leaderboard.boards import leaderboard
from textgen_bench._leaderboard.row import Row
from textgen_bench._leaderboard.significance import Standing, contrast, reference_of
from textgen_bench.stats import Interval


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
    p_value: float | None = None
    """Two-sided, by the test that decides ranks. It is not corrected for making many tests."""
    over: str | None = None
    """What varies in that test, in the words of `Row.interval_over`."""
    winner: Literal["first", "second"] | None = None
    """The row that is significantly better, if either is. A rank counts these."""
    target: float | None = None
    """Real text's value, for a score that should lie near it. The p-value and the winner are then
    those of the rows' distances from it."""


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
    for _, group in groupby(rows, key=lambda row: row.board):
        members = list(group)
        named = {name: row for row in members for name in _names(row)}
        if first in named and second in named:
            found += differences(named[first], named[second], members)
    if not found:
        raise InputError(f"{first} and {second} share no board and score. Run them in one grid.")
    return found


def _names(row: Row) -> tuple[str, str]:
    return row.model, f"{row.model}/{row.dataset}"


def differences(
    one: Row, other: Row, rows: Sequence[Row], scores: Container[str] | None = None
) -> list[Difference]:
    """`rows` are those of their ranking."""
    # Real text is at no distance from itself, so a test against it is of the scores themselves.
    real = None if one.is_reference or other.is_reference else reference_of(rows)
    return [
        _difference(Standing(one, name, real), Standing(other, name, real))
        for name in one.scores
        if name in other.scores and (scores is None or name in scores)
    ]


def _difference(first: Standing, second: Standing) -> Difference:
    one, other, name = first.row, second.row, first.score
    plain, test = contrast(one, other, name), first.against(second)
    return Difference(
        board=one.board,
        score=name,
        first=one.scores[name],
        second=other.scores[name],
        difference=one.scores[name] - other.scores[name],
        interval=plain.interval if plain else None,
        headline=name in one.headline or name == one.ranked_by,
        p_value=test.p_value if test else None,
        over=test.over if test else None,
        winner="first" if first.beats(second) else "second" if second.beats(first) else None,
        target=first.target,
    )
