"""The table of one ranking on a board's page: which columns and rows it opens with."""

from collections.abc import Sequence
from dataclasses import dataclass

from textgen_bench._core.specs import Better
from textgen_bench._leaderboard.columns import ranking_score, score_names
from textgen_bench._leaderboard.row import Row, made_of
from textgen_bench._plugins.registry import installed
from textgen_bench._site.command import parts_of
from textgen_bench._site.words import Term, score_term, weakest_term
from textgen_bench._tasks import TASKS

_USUAL_COUNT = 4


@dataclass(frozen=True)
class ScoreColumn:
    name: str
    term: Term
    better: Better
    is_self_reported: bool
    is_main: bool
    metric: str
    real: float | None
    """Real text's value."""


@dataclass(frozen=True)
class Scale:
    """Places a ranking score and its interval along a bar, in percent."""

    low: float
    high: float

    def at(self, value: float) -> str:
        share = (value - self.low) / ((self.high - self.low) or 1)
        return f"{100 * min(1, max(0, share)):.0f}%"


def score_columns(rows: Sequence[Row]) -> list[ScoreColumn]:
    """The main ones first."""
    main = main_scores(rows)
    real = next((row.scores for row in rows if row.is_reference), {})
    columns = []
    for name in dict.fromkeys([*main, *score_names(rows, all_scores=True)]):
        having = [row for row in rows if name in row.scores]
        column = ScoreColumn(
            name=name,
            term=score_term(name, having[0]),
            better=having[0].better[name],
            is_self_reported=any(name in row.self_reported for row in having),
            is_main=name in main,
            metric=_metric_of(name),
            real=real.get(name),
        )
        columns.append(column)
    return columns


def main_scores(rows: Sequence[Row]) -> list[str]:
    """The ranking score, the plots' axes, and a few headline scores that say something else."""
    if (first := ranking_score(rows)) is None:
        return []
    task = TASKS[rows[0].task]
    axes = [*reversed(task.scores_for("quality")), *task.scores_for("variety")[:1]]
    main = [first, *(n for n in axes if n != first and any(n in row.scores for row in rows))]
    said = {*map(_family, [*main, *task.scores_for("rank")])} - {_family(first)}
    most = max(_USUAL_COUNT, len(main) + 1)
    for name in score_names(rows, all_scores=False):
        is_common = 3 * sum(name in row.scores for row in rows) >= len(rows)
        if is_common and name not in main and _family(name) not in said:
            main.append(name)
            said |= {_family(name)} - {_family(first)}
    return main[:most]


def weakest_column(rows: Sequence[Row]) -> Term | None:
    whole = ranking_score(rows)
    if whole is None or whole not in made_of() or not any(row.weakest for row in rows):
        return None
    return weakest_term(whole, list(made_of()[whole]))


def scale_of(rows: Sequence[Row]) -> Scale:
    """It has room for every mean. A far wider interval runs off its end."""
    score = ranking_score(rows) or ""
    means = [row.scores[score] for row in rows if score in row.scores] or [0]
    ends = [end for row in rows for end in row.intervals.get(score, ())] + means
    margin = (max(means) - min(means)) / 4 or float("inf")
    return Scale(max(min(ends), min(means) - margin), min(max(ends), max(means) + margin))


def decoding_variants(rows: Sequence[Row]) -> set[str]:
    """The rows that only draw differently from weights that another row already stands for.

    A model's plain row stands for it, or else its best one. The board's best row is never hidden.
    """
    models = [row for row in rows if not row.is_reference]
    names = {row.model for row in models}
    standing: dict[str, str] = {}
    variants = set()
    for row in models:
        plain = parts_of(row.model)[0] if row.seeds else row.model
        if standing.setdefault(plain, plain if plain in names else row.model) != row.model:
            variants.add(row.model)
    return variants - {row.model for row in models[:1]}


def _family(name: str) -> str:
    return name.partition("/")[0]


def _metric_of(score: str) -> str:
    metrics = installed().metrics.values()
    owners = (m.name for name in (score, _family(score)) for m in metrics if name in m.scores)
    return next(owners, _family(score))
