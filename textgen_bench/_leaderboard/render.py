"""Rows as a terminal table, Markdown, CSV, JSON or LaTeX."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Literal, TypeAlias, get_args

from textgen_bench._core.errors import InputError, unknown_name
from textgen_bench._leaderboard.columns import chosen_names, columns_of, scores_among
from textgen_bench._leaderboard.frames import csv_table
from textgen_bench._leaderboard.key import Key
from textgen_bench._leaderboard.latex import latex_table
from textgen_bench._leaderboard.markdown import markdown_table
from textgen_bench._leaderboard.row import Row, by_board
from textgen_bench._leaderboard.terminal import terminal_table
from textgen_bench._store.disk import compact

Format: TypeAlias = Literal["table", "md", "csv", "json", "latex"]


def render(
    rows: Sequence[Row],
    format: Format = "table",
    *,
    all_scores: bool = False,
    width: int | None = None,
    columns: str | Sequence[str] | None = None,
    key: Key = "full",
) -> str:
    r"""Tables round, and show the headline scores unless `all_scores`. CSV and JSON hold all.

    `columns` chooses among the scores, `rank`, `range`, `seeds`, `temperature`, `weakest` and
    `parameters`. A board with none of the chosen scores is left out. A `short` key under a table
    explains only its signs and notes, and `none` leaves it all to your caption.

    Within `width`, a terminal table shows the headline scores that matter most and names the
    rest. With `all_scores` or `columns` it continues in further tables below.

    >>> import textgen_bench as tgb
    >>> grid = tgb.Grid(models="ngram", datasets="scenes[size=100]", metrics="bleu")
    >>> rows = tgb.run(grid, jobs=1, progress=False).rows
    >>> print(tgb.render(rows, "latex", columns=["bleu-4/test"]))
    % scenes...
    \toprule
    model & bleu-4/test $\approx$ \\
    ...
    """
    if format not in get_args(Format):
        raise unknown_name("format", format, get_args(Format))
    if key not in get_args(Key):
        raise unknown_name("key", key, get_args(Key))
    if columns is not None and (all_scores or format == "json"):
        whole = "--all-scores shows" if all_scores else "JSON holds"
        raise InputError(f"{whole} every score, so it cannot go with --columns. Give one of them.")
    chosen = [] if columns is None else chosen_names(columns, rows)
    boards = by_board(rows)
    if scores := scores_among(chosen, rows):
        boards = [board for board in boards if any(row.scores.keys() & scores for row in board)]
    if format == "json":
        return "[\n" + ",\n".join(map(_json, rows)) + "\n]"
    if format == "csv":
        return csv_table([row for board in boards for row in board], scores)
    tables = []
    for board in boards:
        shown = columns_of(board, all_scores, chosen)
        if format == "table":
            tables.append(terminal_table(board, shown, width, all_scores or bool(chosen), key))
        else:
            tables.append((markdown_table if format == "md" else latex_table)(board, shown, key))
    return "\n\n".join(tables)


def _json(row: Row) -> str:
    """Resamples are thousands of numbers that only a test reads, and the records keep them."""
    found = {each.name: getattr(row, each.name) for each in fields(row) if each.repr}
    decoding = row.decoding and asdict(row.decoding)
    return compact(found | {"decoding": decoding, "counted_seeds": row.counted_seeds})
