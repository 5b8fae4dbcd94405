"""Which rows of one board are better than which, and so their order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from textgen_bench._leaderboard.notes import IMPOSSIBLE, LOWERING_FLAGS, NO_INTERVAL, listed
from textgen_bench._leaderboard.row import Row
from textgen_bench._leaderboard.significance import Standing, reference_of


@dataclass(frozen=True)
class Lead:
    row: Row
    level: list[Row]
    """The rivals that it is not significantly better than."""
    is_significant: bool
    sentence: str


def ranked(rows: list[Row], score: str | None) -> list[Row]:
    """The reference, and then best first. A rank is one more than the significantly better rows."""
    rows = sorted(rows, key=lambda row: (not row.is_reference, row.model))
    if not any(score in row.scores for row in rows):
        score = rows[0].about.ranked_by
    if score is None:
        return rows
    placed = _best_first(rows, score)
    ranks = _ranks(placed)
    untested = {
        NO_INTERVAL: f"no rank, because its {score} has no interval to test; several seeds give one"
    }
    ordered = [
        replace(
            row,
            rank=ranks.get(row.model),
            ranked_by=score,
            marks=row.marks | ({} if score in row.intervals else untested),
        )
        for row in (each.row for each in placed)
    ]
    shown = {row.model for row in ordered}
    rest = [
        replace(row, ranked_by=score) if score in row.scores else row
        for row in rows
        if row.model not in shown
    ]
    return sorted([*ordered, *rest], key=lambda row: not row.is_reference)


def leaders(rows: Sequence[Row], score: str) -> set[str]:
    """The models that would rank first by it, and the best one even if it has no interval."""
    rivals = [each for each in _best_first(rows, score) if not is_lowered(each.row)]
    best = {each.row.model for each in rivals if each.cost == rivals[0].cost}
    return best | {model for model, rank in _ranks(rivals).items() if rank == 1}


def lead_of(rows: Sequence[Row]) -> Lead | None:
    """For the rows of one ranking. None if none that is unflagged has a rank."""
    rivals = [row for row in rows if row.rank and not is_lowered(row)]
    if not rivals or not (score := rivals[0].ranked_by):
        return None
    first, *others = (Standing(row, score, reference_of(rows)) for row in rivals)
    level = [each.row for each in others if not first.beats(each)]
    sentence = f"{first.row.model} has the best {score}, "
    if level:
        sentence += f"but is not significantly better than {listed(row.model for row in level)}."
    elif others:
        sentence += "and is significantly better than every other ranked row that is not flagged."
        if first.row.interval_over[score] != "seeds":
            sentence += " That leaves out how much it varies from one training to the next."
    else:
        sentence = f"{first.row.model} is the only ranked row that is not flagged."
    return Lead(first.row, level, bool(others) and not level, sentence)


def is_lowered(row: Row) -> bool:
    return not row.is_reference and any(flag in LOWERING_FLAGS for flag in row.flags)


def _best_first(rows: Sequence[Row], score: str) -> list[Standing]:
    real = reference_of(rows)
    rivals = (row for row in rows if not row.is_reference and IMPOSSIBLE not in row.marks)
    standings = (Standing(row, score, real) for row in rivals)
    placed = [each for each in standings if each.cost is not None]
    return sorted(placed, key=lambda each: (is_lowered(each.row), each.cost))


def _ranks(best_first: Sequence[Standing]) -> dict[str, int]:
    """A row that cannot be tested has none: no row could be better, so it would come first."""
    tested = [each for each in best_first if each.score in each.row.intervals]
    ranks: dict[str, int] = {}
    for lowered in (False, True):
        group, above = [each for each in tested if is_lowered(each.row) == lowered], len(ranks)
        for place, each in enumerate(group):
            ranks[each.row.model] = 1 + above + sum(one.beats(each) for one in group[:place])
    return ranks
