"""A plot as plain data, and its drawing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, pairwise
from math import dist
from typing import TYPE_CHECKING

from rich.cells import cell_len

from textgen_bench._core.digests import digest
from textgen_bench._core.drawing import INK, drawn, shortened
from textgen_bench._core.escaping import printable
from textgen_bench._core.names import REAL_TEXT
from textgen_bench._site.labels import MARKER_RADIUS, Box, Line, Point, placed
from textgen_bench._site.outliers import outliers

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

# Mid tones, which stand out from both backgrounds.
_COLOURS = (
    *("#3b82f6", "#e8710a", "#1a9f63", "#e0457b", "#9467e0"),
    *("#0ba5b7", "#b8960c", "#a9714b", "#8a94a3"),
)
_FAINT = _COLOURS[-1]
_MARKERS = "os^DvPX<>"
_LONGEST_LABEL = 44
_LONGEST_OF_THREE = 25
_MOST_TICKS = 10
_FONT = 8.5
_LOOK = 2
"""Raise it when the same data is drawn differently, so that published plots are drawn again."""


@dataclass(frozen=True)
class Series:
    label: str
    points: list[Point]
    colour: int = 0
    marker: int = 0
    marks: tuple[str, ...] = ()
    """What each point is. Points with the same mark have the same shape, which the legend names."""
    spans: Sequence[tuple[float, float, float]] = ()
    """Error bars: an x, with the lowest and the highest y."""
    kind: str = ""
    """If given, this is its entry in the legend, and its label stands at its one point."""


@dataclass(frozen=True, kw_only=True)
class Plot:
    title: str
    x: str
    y: str
    series: list[Series]
    caption: str = ""
    real_text: Point | None = None
    small: bool = False
    ticks: Sequence[float] = ()
    """The values to name on the x axis."""
    logarithmic: bool = False
    trims_outliers: bool = False

    @cached_property
    def stamp(self) -> str:
        """Names the plotted data. The drawing itself changes with matplotlib's version."""
        series = [
            (s.label, s.kind, s.marks, [*map(_roughly, [*s.points, *s.spans])], s.colour, s.marker)
            for s in self.series
        ]
        data = digest(_LOOK, self.title, self.x, self.y, series, self.real_text)
        return f"<!-- tgbench plot {data} -->"

    @cached_property
    def off_scale(self) -> list[Series]:
        """Those that are drawn hollow at the edge, and not where they lie."""
        if not self.trims_outliers:
            return []
        always = [self.real_text] if self.real_text else []
        far = outliers([each.points for each in self.series], always)
        return [self.series[place] for place in sorted(far)]

    def svg(self) -> str:
        return drawn(self._compose, self.stamp)

    def _compose(self, figure: "Figure") -> None:
        axes = figure.subplots()
        legend = self._draw(axes) | self._draw_marks(axes)
        longest = max(map(len, legend), default=0) * (3 if self.small else 1)
        columns = 3 if longest <= _LONGEST_OF_THREE else 2
        height = (4.9 if self.trims_outliers else 4) + 0.19 * -(-len(legend) // columns)
        figure.set_size_inches((3.8, 2.9) if self.small else (6.8, height))
        figure.legend(
            list(legend.values()),
            [_short(label) for label in legend],
            loc="outside lower center",
            ncols=columns,
            frameon=False,
            fontsize=_FONT,
        )
        if self.trims_outliers:
            self._label(figure, axes)

    def _draw(self, axes: "Axes") -> "dict[str, Line2D]":
        """Gives the legend's entries."""
        legend = {}
        for each in self.series:
            if each not in self.off_scale:
                legend[each.kind or each.label] = self._line(axes, each, each.points)
                for span in each.spans:
                    axes.vlines(*span, color=_colour(each), alpha=0.5)
        if self.real_text:
            axes.plot(*self.real_text, "*", color=INK, markersize=12, zorder=3)
            axes.axvline(self.real_text[0], color=_FAINT, linewidth=0.8, dashes=(4, 4), zorder=1)
            axes.axhline(self.real_text[1], color=_FAINT, linewidth=0.8, dashes=(4, 4), zorder=1)
        if self.trims_outliers:
            axes.margins(0.12)
        if all(x == round(x) for each in self.series for x, _ in each.points):
            axes.locator_params("x", integer=True)
        if self.logarithmic:
            axes.set_xscale("log")
            axes.minorticks_off()
        if self.ticks:
            named = self.ticks[:: 1 + len(self.ticks) // _MOST_TICKS]
            axes.set_xticks(named, [f"{value:g}" for value in named])
        axes.set(xlabel=printable(self.x), ylabel=printable(self.y))
        axes.grid(color=_FAINT, alpha=0.18)
        return legend

    def _draw_marks(self, axes: "Axes") -> "dict[str, Line2D]":
        legend = {}
        shown = [each for each in self.series if each.marks and each not in self.off_scale]
        for mark, shape in zip(sorted({m for s in shown for m in s.marks}), cycle(_MARKERS)):
            (legend[mark],) = axes.plot([], [], shape, color=_FAINT, markersize=5.5)
            for each in shown:
                if mark in each.marks:
                    point = each.points[each.marks.index(mark)]
                    axes.plot(*point, shape, color=_colour(each), markersize=5.5)
        return legend

    def _line(self, axes: "Axes", series: Series, points: Sequence[Point]) -> "Line2D":
        (line,) = axes.plot(
            *zip(*points, strict=True),
            color=_colour(series),
            marker=_MARKERS[(series.marker + 4 * (series.colour // len(_COLOURS))) % len(_MARKERS)],
            markersize=0 if series.marks and len(points) > 1 else 3 if self.small else 5.5,
            linewidth=1.4 * (len(points) > 1),
        )
        return line

    def _label(self, figure: "Figure", axes: "Axes") -> None:
        """Labels are placed by measure, so the scales and the layout are settled first."""
        (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
        axes.set(xlim=(left, right), ylim=(bottom, top))
        labels = [(self.real_text, REAL_TEXT)] if self.real_text else []
        curves: list[Line] = []
        for each in self.series:
            if each in self.off_scale:
                x, y = each.points[len(each.points) // 2]
                edge = Box(left, bottom, right, top).nearest_to((x, y))
                self._line(axes, each, [edge]).set(markerfacecolor="none", clip_on=False)
                labels.append((edge, f"{_short(each.label)}, off the scale at ({x:.3g}, {y:.3g})"))
            elif each.kind:
                labels.append((each.points[0], _short(each.label)))
            else:
                curves += pairwise(each.points)
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        _write(axes, labels, curves)


def _write(axes: "Axes", labels: list[tuple[Point, str]], curves: list[Line]) -> None:
    from matplotlib.transforms import Affine2D

    to_points = axes.transData + Affine2D().scale(72 / axes.figure.dpi)
    to_data = to_points.inverted().transform

    def on_paper(point: Point) -> Point:
        x, y = to_points.transform(point).tolist()
        return x, y

    points = [on_paper(point) for point, _ in labels]
    lines = [(on_paper(start), on_paper(end)) for start, end in curves]
    frame = Box(*(float(edge) * 72 / axes.figure.dpi for edge in axes.bbox.extents))
    boxes = placed(points, [_size(text) for _, text in labels], frame, lines)
    for (_, text), point, box in zip(labels, points, boxes, strict=True):
        if box is None:
            continue
        # A browser's font may be narrower, so the text starts from the side that faces its point.
        side = "left" if point[0] <= box.left else "right" if point[0] >= box.right else "center"
        start = {"left": box.left, "right": box.right, "center": box.centre[0]}[side]
        x, y = to_data((start, box.centre[1]))
        axes.text(
            x,
            y,
            text,
            ha=side,
            va="center_baseline",
            fontsize=_FONT,
            fontweight="bold" if text == REAL_TEXT else "normal",
        )
        if dist(point, end := box.nearest_to(point)) > 2 * MARKER_RADIUS:
            axes.plot(*to_data([point, end]).T, color=_FAINT, linewidth=0.6, zorder=1)


def _size(text: str) -> Point:
    """Measured in DejaVu Sans, which is wider than the fonts that browsers use in its place."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font = FontProperties(size=_FONT, weight="bold" if text == REAL_TEXT else "normal")
    narrow = "".join(character for character in text if cell_len(character) < 2)
    width = text_to_path.get_text_width_height_descent(narrow, font, False)[0] if narrow else 0
    return width + _FONT * (len(text) - len(narrow)) + 2, _FONT * 1.3


def _colour(series: Series) -> str:
    return _COLOURS[series.colour % len(_COLOURS)]


def _short(label: str) -> str:
    return shortened(printable(label), _LONGEST_LABEL)


def _roughly(numbers: Sequence[float]) -> str:
    return " ".join(f"{number:.6g}" for number in numbers)
