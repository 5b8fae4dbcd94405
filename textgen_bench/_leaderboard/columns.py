"""The columns of one board's table, whatever its format."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from textgen_bench._core.errors import InputError, unknown_name
from textgen_bench._core.specs import Better
from textgen_bench._leaderboard.numbers import score_text
from textgen_bench._leaderboard.row import Row
from textgen_bench._plugins.spelling import split_names

ARROWS: dict[Better, str] = {"higher": "↑", "lower": "↓", "real": "≈"}
RANK, MODEL, SEEDS, WEAKEST, PARAMETERS = "rank", "model", "seeds", "weakest", "parameters"
RANGE, TEMPERATURE = "range", "temperature"
REFERENCE_LABEL = "ref"


def rank_text(row: Row) -> str:
    return REFERENCE_LABEL if row.is_reference else str(row.rank or "")


def range_text(row: Row) -> str:
    return "\N{EN DASH}".join(map(str, dict.fromkeys(row.rank_range or ())))


_FACTS: dict[str, Callable[[Row], str]] = {
    RANK: rank_text,
    RANGE: range_text,
    MODEL: lambda row: row.model,
    SEEDS: lambda row: str(len(row.counted_seeds) or ""),
    TEMPERATURE: lambda row: f"{row.temperature:.2f}" if row.temperature else "",
    WEAKEST: lambda row: row.weakest or "",
    PARAMETERS: lambda row: f"{row.parameters:,}" if row.parameters else "",
}


@dataclass(frozen=True)
class Column:
    name: str
    cells: list[str]
    better: Better | None = None
    """None for a column that is no score."""
    is_self_reported: bool = False

    @property
    def header(self) -> str:
        arrow = f" {ARROWS[self.better]}" if self.better else ""
        return self.name + "†" * self.is_self_reported + arrow

    @property
    def is_count(self) -> bool:
        return self.is_fact(RANK, SEEDS, TEMPERATURE, PARAMETERS)

    def is_fact(self, *names: str) -> bool:
        """A plugin may give a score one of these names too."""
        return self.better is None and self.name in names


def chosen_names(columns: str | Sequence[str], rows: Sequence[Row]) -> list[str]:
    names = split_names(columns) if isinstance(columns, str) else list(columns)
    known = {*_FACTS, *(name for row in rows for name in row.scores)}
    if not names:
        raise InputError(f"No column is named. Choices: {', '.join(sorted(known))}.")
    for name in names:
        if name not in known:
            raise unknown_name("column", name, known)
    return list(dict.fromkeys(names))


def scores_among(names: Iterable[str], rows: Sequence[Row]) -> list[str]:
    return [name for name in names if any(name in row.scores for row in rows)]


def columns_of(rows: Sequence[Row], all_scores: bool, chosen: Sequence[str] = ()) -> list[Column]:
    """Rank, range and model come first. A chosen score that no row has is left out."""
    if chosen:
        scores = scores_among(chosen, rows)
        first = [*(name for name in (RANK, RANGE) if name in chosen), MODEL]
        return [_fact(rows, name) for name in first] + [
            _score(rows, name) if name in scores else _fact(rows, name)
            for name in chosen
            if name in scores or name in _FACTS.keys() - first
        ]
    tuned = [TEMPERATURE] * any(row.temperature for row in rows)
    columns = [_fact(rows, name) for name in (RANK, RANGE, MODEL, SEEDS, *tuned)]
    for name in score_names(rows, all_scores):
        columns.append(_score(rows, name))
        if name == rows[0].about.ranked_by and any(row.weakest for row in rows):
            columns.append(_fact(rows, WEAKEST))
    return columns


def _fact(rows: Sequence[Row], name: str) -> Column:
    return Column(name, list(map(_FACTS[name], rows)), is_self_reported=name == PARAMETERS)


def _score(rows: Sequence[Row], name: str) -> Column:
    cells = [score_text(row, name) for row in rows]
    better = rows[0].about.scores[name].about.better
    return Column(name, cells, better, any(name in row.self_reported for row in rows))


def score_names(rows: Sequence[Row], all_scores: bool) -> list[str]:
    shown = [list(row.scores) if all_scores else row.headline for row in rows]
    return in_order(shown, ranking_score(rows))


def ranking_score(rows: Sequence[Row]) -> str | None:
    """The reference comes first, and lacks any score that needs a model."""
    return next((row.ranked_by for row in rows if row.ranked_by), None)


def in_order(names_by_row: list[list[str]], first: str | None = None) -> list[str]:
    """`first`, and then the rest in the order of the rows that have most."""
    fullest_first = sorted(names_by_row, key=len, reverse=True)
    return list(dict.fromkeys(chain([first] if first else [], *fullest_first)))
