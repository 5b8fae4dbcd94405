"""One board as a Markdown table."""

from collections.abc import Sequence

from tabulate import tabulate

from textgen_bench._core.escaping import markdown
from textgen_bench._leaderboard.columns import RANGE, Column
from textgen_bench._leaderboard.key import REFERENCE, on_intervals, on_ranks
from textgen_bench._leaderboard.row import Row


def markdown_table(rows: Sequence[Row], columns: list[Column]) -> str:
    notes = Column("flags and notes", [", ".join([*row.flags, *row.all_notes]) for row in rows])
    columns = [*columns, notes]
    table = tabulate(
        zip(*(map(markdown, column.cells) for column in columns), strict=True),
        [markdown(column.name) for column in columns],
        "pipe",
        disable_numparse=True,
        colalign=["right" if column.is_count else "left" for column in columns],
    )
    key = [*on_ranks(rows)] if any(column.is_fact(RANGE) for column in columns) else []
    key.append(on_intervals(rows, [column.name for column in columns]))
    key += [REFERENCE] * any(row.is_reference for row in rows)
    if reported := [column.name for column in columns if column.is_self_reported]:
        key.append(
            f"Self-reported, as published samples cannot confirm them: {', '.join(reported)}."
        )
    blocks = [f"## {markdown(rows[0].board)}", table, markdown(" ".join(filter(None, key)))]
    return "\n\n".join(filter(None, blocks))
