"""Rows as unrounded data: a DataFrame, or CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from textgen_bench._core import escaping
from textgen_bench._leaderboard.columns import in_order
from textgen_bench._leaderboard.row import Row

if TYPE_CHECKING:
    import pandas  # Slow to import, and most commands never need it.

_LABELS = ("board", "dataset", "task", "protocol", "preset", "model", "seed", "rank")
_RANGE = ("rank_best", "rank_worst")
_COSTS = ("parameters", "training_seconds")
_CSV = (
    *("rank", "model", "dataset", "task", "protocol", "preset", "board", "weakest", "seeds"),
    *("flags", "notes", "self_reported", *_COSTS, "counted_seeds", "is_reference", "ranked_by"),
    *("interval_over", *_RANGE, "temperature"),
)


def to_frame(rows: Iterable[Row]) -> "pandas.DataFrame":
    """A tidy table, with a line for each seed of each row and a column for each option and score.

    A seed that repeats another's samples has none. An option that shares its name with another
    column is called `options.NAME`.

    >>> import textgen_bench as tgb
    >>> grid = tgb.Grid(
    ...     models="ngram[order=2]", datasets="scenes[size=100]", metrics="bleu", seeds=2
    ... )
    >>> frame = tgb.to_frame(tgb.run(grid, jobs=1, progress=False).rows)
    >>> frame[["model", "seed", "order"]]
                model  seed  order
    0       real-text  <NA>   <NA>
    1  ngram[order=2]     0      2
    2  ngram[order=2]     1      2
    >>> bool(frame["bleu-4/test"].between(0, 1).all())
    True
    """
    import pandas

    lines = [
        (row, place) for row in rows for place in [*map(row.seeds.index, row.counted_seeds)] or [0]
    ]
    scores = in_order([list(row.scores) for row, _ in lines])
    facts = [_facts(row, place) for row, place in lines]
    names = list(
        dict.fromkeys(
            [*_LABELS, *_RANGE, "flags", "notes", *_COSTS, *(n for f in facts for n in f)]
        )
    )
    columns: dict[str, list[Any]] = {name: [each.get(name) for each in facts] for name in names}
    for option in in_order([list(row.options) for row, _ in lines]):
        name = f"options.{option}" if option in names or option in scores else option
        columns[name] = [row.options.get(option) for row, _ in lines]
    frame = pandas.DataFrame({name: _typed(values) for name, values in columns.items()})
    values = [[_score(row, name, place) for name in scores] for row, place in lines]
    return pandas.concat([frame, pandas.DataFrame(values, columns=scores, dtype=float)], axis=1)


def _facts(row: Row, place: int) -> dict[str, Any]:
    """Rank, flags, notes and costs are those of the whole row."""
    facts = {name: getattr(row, name) for name in (*_LABELS, *_COSTS) if name != "seed"}
    facts |= {"flags": "; ".join(row.flags), "notes": "; ".join(row.all_notes)}
    facts["seed"] = row.seeds[place] if row.seeds else None
    facts |= zip(_RANGE, row.rank_range or (), strict=False)
    facts |= asdict(row.decoding) if row.decoding else {}
    return facts | ({"temperature": row.temperatures[place]} if row.temperatures else {})


def _score(row: Row, name: str, place: int) -> float | None:
    """People's ratings are pooled over the seeds, so each seed gets their mean."""
    values = row.per_seed.get(name, ())
    return values[place] if len(values) > 1 else row.scores.get(name)


def _typed(values: list[Any]) -> "pandas.Series[Any]":
    """Whole numbers and truth values keep their kind where some lines have none."""
    import pandas

    kinds = {type(value) for value in values if value is not None}
    dtype = "Int64" if kinds == {int} else "boolean" if kinds == {bool} else None
    return pandas.Series(values, dtype=dtype)


def csv_table(rows: Sequence[Row], chosen: Sequence[str] = ()) -> str:
    names = chosen or in_order([list(row.scores) for row in rows])
    spanned = [n for n in in_order([list(row.intervals) for row in rows]) if n in names]
    lines: list[list[Any]] = [
        [*_CSV, *names, *(f"{name} {end}" for name in spanned for end in ("low", "high"))]
    ]
    for row in rows:
        ends = (end for name in spanned for end in row.intervals.get(name, (None, None)))
        lines.append([*map(_csv_facts(row).get, _CSV), *map(row.scores.get, names), *ends])
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(
        [escaping.spreadsheet(cell) if isinstance(cell, str) else cell for cell in line]
        for line in lines
    )
    return text.getvalue().removesuffix("\n")


def _csv_facts(row: Row) -> dict[str, Any]:
    return (
        vars(row)
        | _facts(row, 0)
        | {
            "seeds": len(row.counted_seeds),
            "self_reported": "; ".join(row.self_reported),
            "counted_seeds": " ".join(map(str, row.counted_seeds)),
            "interval_over": row.interval_over.get(row.ranked_by or ""),
            "temperature": row.temperature,
        }
    )
