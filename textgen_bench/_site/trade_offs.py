"""Quality against variety: a point for each model, and a curve over its temperatures."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from textgen_bench._core.names import REAL_TEXT
from textgen_bench._leaderboard.about import about, by_model
from textgen_bench._site.curves import GREY, MOST_SERIES, with_direction
from textgen_bench._site.labels import Point
from textgen_bench._site.plot import Plot, Series
from textgen_bench._store.documents import Record
from textgen_bench._store.records import row_folder

CURVES = "curves.svg"

_ORANGE = 1


@dataclass(frozen=True)
class Axes:
    variety: str
    quality: str

    def having(self, records: Iterable[Record]) -> list[Record]:
        return [each for each in records if {self.variety, self.quality} <= each.scores.keys()]

    def point(self, seeds: Sequence[Record]) -> Point:
        x, y = (fmean(each.scores[name] for each in seeds) for name in (self.variety, self.quality))
        return x, y


def axes_of(records: Sequence[Record]) -> list[Axes]:
    """One for each score of quality, the preferred one first."""
    roles = about(records).roles
    return [Axes(x, y) for x in roles["variety"][:1] for y in roles["quality"]]


def trade_off_plots(records: Sequence[Record]) -> dict[str, Plot]:
    """By file name, for one ranking. A score that had to be asked for comes before the default."""
    plots = {}
    for draw, stem in ((_models_plot, "trade-off"), (_curves_plot, CURVES.removesuffix(".svg"))):
        for place, axes in reversed([*enumerate(axes_of(records))]):
            name = row_folder(f"{stem}-{axes.quality}" if place else stem, None)
            if plot := draw(axes.having(records), axes):
                plots[f"{name}.svg"] = plot
    return plots


def temperature_plot(records: Sequence[Record]) -> Plot | None:
    axes = axes_of(records) if records else []
    return _curves_plot(axes[0].having(records), axes[0]) if axes else None


def curves_of(records: Iterable[Record], axes: Axes) -> dict[str, dict[float, Point]]:
    """For each model sampled at several temperatures, the mean point at each."""
    seeds: dict[str, dict[float, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for record in axes.having(records):
        if record.sweep:
            seeds[record.sweep.curve][record.sweep.temperature].append(record)
    return {
        name: {temperature: axes.point(group) for temperature, group in sorted(points.items())}
        for name, points in sorted(seeds.items())
        if len(points) > 1
    }


def _curves_plot(records: list[Record], axes: Axes) -> Plot | None:
    series = [
        Series(name, [*curve.values()], colour, marks=tuple(f"temperature {t:g}" for t in curve))
        for colour, (name, curve) in enumerate(curves_of(records, axes).items())
    ]
    title = f"{axes.quality} against variety, as the temperature changes"
    caption = (
        "Each line is one model, sampled at several temperatures. "
        "Temperature trades variety for quality, so compare whole lines and not single points."
    )
    return _plot(title, caption, series, records, axes)


def _models_plot(records: list[Record], axes: Axes) -> Plot | None:
    caption = "Each point is one model, as the mean of its seeds."
    series = list(_points(records, axes))
    return _plot(f"{axes.quality} against variety", caption, series, records, axes)


def _points(records: list[Record], axes: Axes) -> Iterator[Series]:
    """Each row at the protocol's own temperature."""
    for name, seeds in by_model(records).items():
        first = seeds[0]
        if name == REAL_TEXT or (first.sweep and first.sweep.curve != name):
            continue
        if any(each.flags for each in seeds):
            yield Series(name, [axes.point(seeds)], _ORANGE, 2, kind="flagged")
        elif first.origin:
            yield Series(name, [axes.point(seeds)], GREY, 1, kind="samples made elsewhere")
        else:
            yield Series(name, [axes.point(seeds)], kind="run with tgbench")


def _plot(
    title: str, caption: str, series: list[Series], records: list[Record], axes: Axes
) -> Plot | None:
    if not series:
        return None
    real = [record for record in records if record.model == REAL_TEXT]
    scores = about(records).scores
    x, y = (with_direction(n, scores[n].about.better) for n in (axes.variety, axes.quality))
    return Plot(
        title=title,
        caption=caption + " The star is real text." * bool(real),
        x=f"Variety: {x}",
        y=f"Quality: {y}",
        series=series[:MOST_SERIES],
        real_text=axes.point(real) if real else None,
        trims_outliers=True,
    )
