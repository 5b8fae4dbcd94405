"""The order of one ranking's rows, and how much of it the evidence bears out."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from textgen_bench._leaderboard.notes import IMPOSSIBLE, LOWERING_FLAGS, NO_INTERVAL, listed
from textgen_bench._leaderboard.row import Row
from textgen_bench._leaderboard.significance import better_than, cost_of, tested
from textgen_bench.stats._ranks import rank_ranges


def ranked(rows: list[Row], score: str | None) -> list[Row]:
    """The reference, then best first, and then the rows that cannot be placed."""
    if not any(score in row.scores for row in rows):
        score = rows[0].about.ranked_by
    rows = sorted(rows, key=lambda row: row.model)
    placed: dict[str, Row] = {}
    if score is not None:
        rows = [replace(row, ranked_by=score) if score in row.scores else row for row in rows]
        untested = {NO_INTERVAL: f"its {score} has no interval, so it could have any rank"}
        for _, members in groupby(_best_first(rows, score), is_lowered):
            group, above = list(members), len(placed)
            ranges = rank_ranges(better_than(group, score))
            for row, (best, worst) in zip(group, ranges, strict=True):
                placed[row.model] = replace(
                    row,
                    rank=len(placed) + 1,
                    rank_range=(above + best, above + worst),
                    marks=row.marks | ({} if score in row.intervals else untested),
                )
    rest = (row for row in rows if row.model not in placed)
    return sorted([*placed.values(), *rest], key=lambda row: not row.is_reference)


def leaders(rows: Sequence[Row], score: str) -> set[str]:
    """The best model, and the next ones for as long as a test finds that each could be first."""
    rivals = [row for row in _best_first(rows, score) if not is_lowered(row)]
    ranges, known = rank_ranges(better_than(rivals, score)), tested(rivals, score)
    level = {
        row.model
        for row, (best, _) in zip(rivals, ranges, strict=True)
        if cost_of(row, score) == cost_of(rivals[0], score) or (row.model in known and best == 1)
    }
    return set(takewhile(level.__contains__, (row.model for row in rivals)))


def lead_of(rows: Sequence[Row]) -> str | None:
    """A sentence on who leads one ranking, if any row may."""
    rivals = [row for row in rows if row.rank and not is_lowered(row)]
    if not rivals or not (score := rivals[0].ranked_by):
        return None
    first, *others = rivals
    lowered = [flag for flag in LOWERING_FLAGS if any(flag in r.flags for r in rows if r.rank)]
    unless = f" that is not flagged {' or '.join(lowered)}" * bool(lowered)
    if not others:
        return f"{first.short_name} is the only ranked row{unless}."
    best = f"{first.short_name} has the best {score}"
    if first.model not in tested(rivals, score):
        lack = "one seed" if first.seeds else "no interval"
        return f"{best}, but with {lack} its lead cannot be tested."
    beaten = better_than(rivals, score)[0, 1:]
    if level := [
        row.short_name for row, is_worse in zip(others, beaten, strict=True) if not is_worse
    ]:
        return f"{best}, but is not significantly better than {listed(level)}."
    return f"{best}, and is significantly better than every other ranked row{unless}."


def is_lowered(row: Row) -> bool:
    return not row.is_reference and any(flag in LOWERING_FLAGS for flag in row.flags)


def _best_first(rows: Sequence[Row], score: str) -> list[Row]:
    rivals = (row for row in rows if not row.is_reference and IMPOSSIBLE not in row.marks)
    placed = (row for row in rivals if cost_of(row, score) is not None)
    return sorted(placed, key=lambda row: (is_lowered(row), cost_of(row, score)))
