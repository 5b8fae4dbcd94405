"""What is plotted: quality against diversity, by model and by temperature, and training."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from textgen_bench.board.plot import Plot, Point, Series
from textgen_bench.registry import REAL_TEXT
from textgen_bench.store.documents import Record

CURVES = "curves.svg"

_DIVERSITY, _QUALITY = "self-bleu-4", "bleu-4/test"
_X, _Y = f"{_DIVERSITY} (lower is more diverse)", f"{_QUALITY} (higher is more fluent)"
_TRAINING = {"loss": "Loss", "kl": "KL", "mutual-information": "Mutual information"}
# No more can be told apart in a legend.
_MOST_SERIES = 36
_MOST_SEEDS = 6
_GREY = 8


def curves_of(records: Iterable[Record]) -> dict[str, dict[float, Point]]:
    """For each model sampled at several temperatures, the mean point at each."""
    seeds: dict[str, dict[float, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for record in filter(_has_point, records):
        if record.sweep:
            seeds[record.sweep.curve][record.sweep.temperature].append(record)
    return {
        name: {temperature: _point(group) for temperature, group in sorted(points.items())}
        for name, points in sorted(seeds.items())
        if len(points) > 1
    }


def temperature_plot(records: Sequence[Record]) -> Plot | None:
    series = [
        Series(name, list(curve.values()), colour, marks=tuple(f"{t:g}" for t in curve))
        for colour, (name, curve) in enumerate(curves_of(records).items())
    ]
    return _quality_plot("Quality against diversity, as the temperature changes", series, records)


def trade_off_plot(records: Sequence[Record]) -> Plot | None:
    """A point for each row at the protocol's own temperature. Variants share a colour."""
    by_model = defaultdict(list)
    for record in filter(_has_point, records):
        if record.model != REAL_TEXT and (not record.sweep or record.sweep.curve == record.model):
            by_model[record.model].append(record)
    families: Counter[str] = Counter()
    series = []
    for name, group in sorted(
        by_model.items(), key=lambda item: (bool(item[1][0].origin), item[0])
    ):
        family = "" if group[0].origin else re.split(r"[\[ ]", name)[0]
        families[family] += 1
        colour = list(families).index(family)
        series.append(Series(name, [_point(group)], colour, families[family] - 1))
    return _quality_plot("Quality against diversity", series, records)


def training_plots(records: Sequence[Record]) -> dict[str, Plot]:
    """By file name, for the seeds of one row."""
    plots = {}
    for figure, title in _TRAINING.items():
        series = [
            Series(f"seed {record.seed}", points, colour)
            for colour, record in enumerate(records[:_MOST_SEEDS])
            if (points := _history(record, figure))
        ]
        if series:
            y = f"validation {figure}"
            plots[f"{figure}.svg"] = Plot(title=title, x="epoch", y=y, series=series, small=True)
    return plots


def length_plot(record: Record) -> dict[str, Plot]:
    if not (points := record.showing.lengths):
        return {}
    ends = [(length, length) for length in (points[0][0], points[-1][0])]
    series = [Series("exact", [*ends], _GREY), Series("written", [*points])]
    title, x, y = "Length, asked and written", "tokens asked for", "mean tokens written"
    return {"lengths.svg": Plot(title=title, x=x, y=y, series=series, small=True)}


def _history(record: Record, figure: str) -> list[Point]:
    epochs = enumerate(record.training.history if record.training else (), 1)
    return [(epoch, figures[figure]) for epoch, figures in epochs if figure in figures]


def _quality_plot(title: str, series: list[Series], records: Sequence[Record]) -> Plot | None:
    if not series:
        return None
    real = [record for record in records if record.model == REAL_TEXT and _has_point(record)]
    point = _point(real) if real else None
    return Plot(title=title, x=_X, y=_Y, series=series[:_MOST_SERIES], real_text=point)


def _has_point(record: Record) -> bool:
    return {_DIVERSITY, _QUALITY} <= record.scores.keys()


def _point(seeds: list[Record]) -> Point:
    return fmean(r.scores[_DIVERSITY] for r in seeds), fmean(r.scores[_QUALITY] for r in seeds)
