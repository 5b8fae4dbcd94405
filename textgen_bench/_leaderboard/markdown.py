"""One board as a Markdown table."""

from collections.abc import Sequence

from tabulate import tabulate

from textgen_bench._core.escaping import markdown
from textgen_bench._leaderboard.columns import Column
from textgen_bench._leaderboard.key import Key, key_of
from textgen_bench._leaderboard.row import Row


def markdown_table(rows: Sequence[Row], columns: list[Column], key: Key) -> str:
    notes = Column("flags and notes", [", ".join([*row.flags, *row.all_notes]) for row in rows])
    below = " ".join(key_of(rows, columns, key))
    columns = [*columns, notes]
    table = tabulate(
        zip(*(map(markdown, column.cells) for column in columns), strict=True),
        [markdown(column.header) for column in columns],
        "pipe",
        disable_numparse=True,
        colalign=["right" if column.is_count else "left" for column in columns],
    )
    blocks = [f"## {markdown(rows[0].board)}", table, markdown(below)]
    return "\n\n".join(filter(None, blocks))
