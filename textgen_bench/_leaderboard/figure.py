"""Rows as a figure for a paper: a panel for each score, with every row's interval."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textgen_bench._core.drawing import INK, for_print
from textgen_bench._core.errors import InputError
from textgen_bench._core.escaping import printable
from textgen_bench._core.names import AnyPath
from textgen_bench._leaderboard.columns import ARROWS, chosen_names, ranking_score, scores_among
from textgen_bench._leaderboard.notes import LOWERING_FLAGS
from textgen_bench._leaderboard.row import Row, by_board, counted
from textgen_bench._store.disk import write_bytes

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_FORMATS = ("pdf", "png", "svg")
_BLUE, _GREY = "#1459c7", "#8a94a3"
# In inches. Three panels and their names fill the width of a page.
_NAMES, _PANEL, _MARGINS, _LINE = 1.4, 1.8, 0.9, 0.24
_MOST_PANELS = 12


def plot(rows: Sequence[Row], file: AnyPath, *, scores: str | Sequence[str] | None = None) -> Path:
    """Draw each row's mean, 95% interval and seeds, beside real text, as PDF, PNG or SVG.

    There is a panel for each of `scores`, or else for the ranking score, and a line of panels for
    each board that has any.

    >>> import textgen_bench as tgb
    >>> grid = tgb.Grid(models="ngram", datasets="scenes[size=100]", metrics="bleu")
    >>> rows = tgb.run(grid, jobs=1, progress=False).rows
    >>> tgb.plot(rows, "bleu.pdf", scores="bleu-2/test,bleu-4/test").read_bytes()[:4]
    b'%PDF'
    """
    path = Path(file)
    if (format := path.suffix[1:].lower()) not in _FORMATS:
        raise InputError(f"{path} names no kind of figure. End it with .pdf, .png or .svg.")
    chosen = scores_among(chosen_names(scores, rows), rows) if scores is not None else []
    if len(chosen) > _MOST_PANELS:
        raise InputError(f"A figure has room for {_MOST_PANELS} scores. Choose fewer.")
    lines = [
        (board, names)
        for board in by_board(rows)
        if (names := scores_among(chosen or [ranking_score(board) or ""], board))
    ]
    if not lines:
        raise InputError("No row has a score to draw. Give the rows of a board.")
    write_bytes(path, for_print(partial(_compose, lines), format))
    return path


def _compose(lines: list[tuple[list[Row], list[str]]], figure: "Figure") -> None:
    heights = [_MARGINS + _LINE * len(rows) for rows, _ in lines]
    longest = max(len(_label(row)) for rows, _ in lines for row in rows)
    width = _NAMES * max(1, longest / 18) + _PANEL * max(2, *(len(names) for _, names in lines))
    figure.set_size_inches(width, sum(heights))
    parts = figure.subfigures(len(lines), 1, squeeze=False, height_ratios=heights)
    for part, (rows, names) in zip(parts.flat, lines, strict=True):
        if len(lines) > 1:
            part.suptitle(printable(rows[0].board), fontsize="medium")
        panels = part.subplots(1, len(names), sharey=True, squeeze=False)[0]
        for axes, name in zip(panels, names, strict=True):
            _panel(axes, rows, name)
        panels[0].set_yticks(range(len(rows)), list(map(_label, rows)))
        panels[0].set_ylim(len(rows) - 0.5, -0.5)


def _label(row: Row) -> str:
    """A flag that moved it down is named, or the order would seem wrong."""
    return printable(" !".join([row.short_name, *(f for f in row.flags if f in LOWERING_FLAGS)]))


def _panel(axes: "Axes", rows: list[Row], name: str) -> None:
    for line, row in enumerate(rows):
        if (mean := row.scores.get(name)) is None:
            continue
        colour = INK if row.is_reference else _BLUE
        if row.is_reference:
            axes.axvline(mean, color=_GREY, linewidth=0.8, dashes=(4, 4), zorder=1)
        axes.hlines(line, *row.intervals.get(name, (mean, mean)), color=colour, linewidth=1.4)
        if len(seeds := counted(row, name)) > 1:
            axes.plot(seeds, [line] * len(seeds), "|", color=_GREY, markersize=8)
        axes.plot(mean, line, "o", color=colour, markersize=4.5)
    axes.set_xlabel(f"{printable(name)} {ARROWS[rows[0].about.scores[name].about.better]}")
    axes.locator_params("x", nbins=4)
    axes.tick_params("y", length=0)
    axes.grid(axis="y", color=_GREY, alpha=0.18)
