"""Rows as a terminal table, Markdown, CSV, JSON or LaTeX."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Literal, TypeAlias, get_args

from tabulate import tabulate

from textgen_bench.board import escaping
from textgen_bench.board.rows import RANKING_SCORE, Row
from textgen_bench.errors import unknown_name

Format: TypeAlias = Literal["table", "md", "csv", "json", "latex"]

# The name of tabulate's format, the escape for users' text, and the form of a board's title.
_STYLES: dict[str, tuple[str, Callable[[str], str], str]] = {
    "table": ("simple", escaping.printable, "{}\n\n"),
    "md": ("pipe", escaping.markdown, "## {}\n\n"),
    "latex": ("latex_raw", escaping.latex, "% {}\n"),
}


def render(rows: Sequence[Row], format: Format = "table", *, all_scores: bool = False) -> str:
    """Tables round, and show the headline scores unless `all_scores`. CSV and JSON hold all."""
    if format == "json":
        return json.dumps([asdict(row) for row in rows], indent=2)
    if format == "csv":
        return _csv(rows)
    if format not in _STYLES:
        raise unknown_name("format", format, get_args(Format))
    _, escape, title = _STYLES[format]
    return "\n\n".join(
        title.format(escape(board)) + table(list(members), format, all_scores)
        for board, members in groupby(rows, key=lambda row: row.board)
    )


def table(rows: Sequence[Row], format: Format, all_scores: bool) -> str:
    style, escape, _ = _STYLES[format]
    names = _columns([list(row.scores) if all_scores else row.headline for row in rows])
    header = ["rank", "model", "seeds", *names, "flags and notes"]
    body = [
        [
            str(row.rank or ""),
            row.model,
            str(len(row.seeds) or ""),
            *(rounded(row.scores[name]) if name in row.scores else "" for name in names),
            ", ".join([*row.flags, *row.notes]),
        ]
        for row in rows
    ]
    return tabulate(
        [[escape(cell) for cell in line] for line in body],
        [escape(name) for name in header],
        style,
        disable_numparse=True,
        colalign=["right", "left", *["right"] * (len(names) + 1), "left"],
    )


def rounded(value: float) -> str:
    return f"{value:z.3f}" if abs(value) < 10 else f"{value:.1f}"


def _columns(names_by_row: list[list[str]]) -> list[str]:
    """The ranking score, and then the rest in the order of the rows that have most."""
    fullest_first = sorted(names_by_row, key=len, reverse=True)
    names = dict.fromkeys(name for names in fullest_first for name in names)
    return sorted(names, key=lambda name: name != RANKING_SCORE)


def _csv(rows: Sequence[Row]) -> str:
    import pandas  # Slow to import, and no other format needs it.

    names = _columns([list(row.scores) for row in rows])
    labels = ["model", "dataset", "task", "protocol", "preset", "board"]
    frame = pandas.DataFrame(
        [
            [
                row.rank,
                *(escaping.spreadsheet(getattr(row, label)) for label in labels),
                " ".join(map(str, row.seeds)),
                *(row.scores.get(name) for name in names),
                *(escaping.spreadsheet("; ".join(marks)) for marks in (row.flags, row.notes)),
            ]
            for row in rows
        ],
        columns=["rank", *labels, "seeds", *map(escaping.spreadsheet, names), "flags", "notes"],
        dtype=object,
    )
    return frame.to_csv(index=False, lineterminator="\n").removesuffix("\n")
