"""Each pair of a ranking's rows, tested as `compare` tests them and worded for a page."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from textgen_bench._leaderboard.columns import ranking_score, score_names
from textgen_bench._leaderboard.comparing import Difference, differences
from textgen_bench._leaderboard.numbers import apart, p_text, rounded, seeds_text
from textgen_bench._leaderboard.row import Row
from textgen_bench._site.table import main_scores

# Pairs grow with the square of the rows. This many tests make a page of about 600 kB.
_MOST_TESTS = 16_000


class Tested(NamedTuple):
    """One row's score less another's. Where there is no test, all but the difference is empty."""

    difference: str
    low: str
    high: str
    p: str
    over: str
    winner: str
    """`a` or `b`, if one is significantly better."""
    first: str
    second: str
    """The two scores, only where a table's rounding would make them look equal."""
    seeds_needed: str

    @classmethod
    def of(cls, found: Difference) -> "Tested":
        ends = found.interval or ()
        first, second, difference, *span = apart(found.first, found.second, found.difference, *ends)
        low, high = span or ("", "")
        p = "" if found.p_value is None else p_text(found.p_value)
        winner = {"first": "a", "second": "b", None: ""}[found.winner]
        if first == rounded(found.first):
            first = second = ""
        needed = "" if found.seeds_needed is None else seeds_text(found.seeds_needed)
        return cls(difference, low, high, p, found.over or "", winner, first, second, needed)


def compared_scores(rows: Sequence[Row]) -> list[str]:
    """The main and the headline ones, or as many as a very long board has room for."""
    names = dict.fromkeys([*main_scores(rows), *score_names(rows, all_scores=False)])
    return list(names)[: max(1, 2 * _MOST_TESTS // len(rows) ** 2)]


def tests_of_pairs(rows: Sequence[Row], scores: Sequence[str]) -> dict[str, list[str]]:
    """By two rows' places, the earlier first, each score's `Tested` joined by bars."""
    tests = {}
    for (first, one), (second, other) in combinations(enumerate(rows), 2):
        found = {each.score: each for each in differences(one, other, scores)}
        tests[f"{first},{second}"] = [
            "|".join(Tested.of(found[name])).rstrip("|") if name in found else "" for name in scores
        ]
    return tests


def against_the_rest(row: Row, rows: Sequence[Row]) -> list[tuple[Row, Tested]]:
    """On the ranking score."""
    scores = [ranking_score(rows) or ""]
    return [
        (other, Tested.of(found))
        for other in rows
        if other is not row
        for found in differences(row, other, scores)
    ]
