"""The table of one ranking on a board's page: which columns and rows it opens with."""

from collections.abc import Sequence
from dataclasses import dataclass

from textgen_bench._core.names import REAL_TEXT
from textgen_bench._core.specs import Better
from textgen_bench._leaderboard.columns import ranking_score, score_names
from textgen_bench._leaderboard.row import Row
from textgen_bench._plugins.spelling import variant_name
from textgen_bench._site.words import Term, score_term, weakest_term
from textgen_bench._store.documents import Record

_USUAL_COUNT, _MOST = 4, 5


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
            term=score_term(name, rows[0].about),
            better=having[0].better[name],
            is_self_reported=any(name in row.self_reported for row in having),
            is_main=name in main,
            metric=rows[0].about.scores[name].about.metric,
            real=real.get(name),
        )
        columns.append(column)
    return columns


def main_scores(rows: Sequence[Row]) -> list[str]:
    """The ranking score, exact ones, the plots' axes, and a few headline scores that say more."""
    if (first := ranking_score(rows)) is None:
        return []
    roles, stem = rows[0].about.roles, rows[0].about.stem
    axes = [*reversed(roles["quality"]), *roles["variety"][:1]]
    wanted = dict.fromkeys([first, *rows[0].about.exact, *axes])
    main = [name for name in wanted if any(name in row.scores for row in rows)]
    # Another ranking score says much the same as the first, unless it sums up parts of its own.
    wholes = {each.about.part_of for each in rows[0].about.scores.values()}
    said = {*map(stem, [*main, *(n for n in roles["rank"] if n not in wholes)])} - {stem(first)}
    most = min(_MOST, max(_USUAL_COUNT, len(main) + 1))
    for name in score_names(rows, all_scores=False):
        is_common = 3 * sum(name in row.scores for row in rows) >= len(rows)
        if is_common and name not in main and stem(name) not in said:
            main.append(name)
            said |= {stem(name)} - {stem(first)}
    return main[:most]


def rank_scale(rows: Sequence[Row]) -> Scale:
    return Scale(1, max(row.rank or 1 for row in rows))


def weakest_column(rows: Sequence[Row]) -> Term | None:
    is_shown = ranking_score(rows) == rows[0].about.ranked_by and any(row.weakest for row in rows)
    return weakest_term(rows[0].about) if is_shown else None


def scale_of(rows: Sequence[Row]) -> Scale:
    """It has room for every mean. A far wider interval runs off its end."""
    score = ranking_score(rows) or ""
    means = [row.scores[score] for row in rows if score in row.scores] or [0]
    ends = [end for row in rows for end in row.intervals.get(score, ())] + means
    margin = (max(means) - min(means)) / 4 or float("inf")
    return Scale(max(min(ends), min(means) - margin), min(max(ends), max(means) + margin))


def decoding_variants(best_first: Sequence[Record]) -> set[str]:
    """The rows that only draw differently from weights that another row already stands for.

    A model's plain row stands for it, or else its best one. The board's best row is never hidden.
    """
    models = [row for row in best_first if row.model != REAL_TEXT]
    names = {row.model for row in models}
    standing: dict[str, str] = {}
    variants = set()
    for row in models:
        plain = row.model if row.origin else variant_name(row.variant.name, row.variant.changed)
        if standing.setdefault(plain, plain if plain in names else row.model) != row.model:
            variants.add(row.model)
    return variants - {row.model for row in models[:1]}
