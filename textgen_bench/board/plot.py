"""A plot as plain data, and its drawing as SVG that reads on light and dark pages."""

import io
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING

from textgen_bench.board.escaping import printable
from textgen_bench.digests import digest

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

Point = tuple[float, float]

# Mid tones, which stand out from both backgrounds.
_COLOURS = (
    *("#3b82f6", "#e8710a", "#1a9f63", "#e0457b", "#9467e0"),
    *("#0ba5b7", "#b8960c", "#a9714b", "#8a94a3"),
)
_MARKERS = "os^DvPX<>"
_INK = "#1f2328"
_STYLE = (
    f"<style>svg{{color:{_INK}}}@media (prefers-color-scheme:dark){{svg{{color:#e6edf3}}}}</style>"
)
_SETTINGS = {
    **dict.fromkeys(
        ["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"], _INK
    ),
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "tgbench",  # Equal plots are then equal files.
    "text.parse_math": False,  # Names are users' text, never formulas.
}
_LONGEST_LABEL = 38


@dataclass(frozen=True)
class Series:
    label: str
    points: list[Point]
    colour: int = 0
    marker: int = 0
    marks: tuple[str, ...] = ()
    """A small text beside each point."""


@dataclass(frozen=True, kw_only=True)
class Plot:
    title: str
    x: str
    y: str
    series: list[Series]
    real_text: Point | None = None
    small: bool = False

    @property
    def stamp(self) -> str:
        """Names the plotted data. The drawing itself changes with matplotlib's version."""
        series = [
            (each.label, [f"{x:.6g} {y:.6g}" for x, y in each.points], each.colour, each.marker)
            for each in self.series
        ]
        return f"<!-- tgbench plot {digest(self.title, self.x, self.y, series, self.real_text)} -->"

    def svg(self) -> str:
        import matplotlib.style  # Slow to import, and most runs draw nothing.
        from matplotlib.figure import Figure

        with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
            # The browser sets the text, in fonts of its own.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            legend_rows = (len(self.series) + 2) // 2
            size = (3.8, 2.9) if self.small else (5.8, 3.9 + 0.19 * legend_rows)
            figure = Figure(figsize=size, layout="constrained")
            lines = self._draw(figure.subplots())
            labels = [_shortened(printable(each.label)) for each in self.series]
            figure.legend(
                lines,
                labels + ["real-text"] * (self.real_text is not None),
                loc="outside lower center",
                ncols=3 if self.small else 2,
                frameon=False,
                fontsize=8.5,
            )
            picture = io.StringIO()
            blank = dict.fromkeys(["Date", "Creator", "Format", "Type"])
            figure.savefig(picture, format="svg", transparent=True, metadata=blank)
        drawing = picture.getvalue().replace(f": {_INK}", ": currentColor")
        return drawing.replace("</svg>", f"{_STYLE}\n{self.stamp}\n</svg>")

    def _draw(self, axes: "Axes") -> "list[Line2D]":
        lines = []
        for each in self.series:
            colour = _COLOURS[each.colour % len(_COLOURS)]
            marker = _MARKERS[(each.marker + 4 * (each.colour // len(_COLOURS))) % len(_MARKERS)]
            lines += axes.plot(
                *zip(*each.points, strict=True),
                color=colour,
                marker=marker,
                markersize=3 if self.small else 6,
                linewidth=1.4 * (len(each.points) > 1),
            )
            for mark, point in zip(each.marks, each.points, strict=False):
                axes.annotate(
                    mark, point, (5, -9), textcoords="offset points", fontsize=8, color=colour
                )
        if self.real_text:
            lines += axes.plot(*self.real_text, "*", color=_INK, markersize=13)
        if self.small:
            axes.locator_params("x", integer=True)
        axes.set(xlabel=self.x, ylabel=self.y)
        axes.grid(color="#8a94a3", alpha=0.25)
        return lines


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"
