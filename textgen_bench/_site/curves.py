"""Plots along one setting: an option that was swept, the epochs of training, a length."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from math import log

from textgen_bench._core.names import REAL_TEXT
from textgen_bench._core.specs import Better
from textgen_bench._leaderboard.about import by_model
from textgen_bench._leaderboard.boards import rows_with_records
from textgen_bench._leaderboard.row import Row
from textgen_bench._plugins.spelling import variant_name
from textgen_bench._site.labels import Point
from textgen_bench._site.plot import Plot, Series
from textgen_bench._store.documents import Record
from textgen_bench._store.records import row_folder

_LEARNING = {"corpus-bleu-2": "BLEU-2 while learning", "distinct-2": "Diversity while learning"}
_TRAINING = {"loss": "Loss", "kl": "KL", "mutual-information": "Mutual information"}
# No more can be told apart in a legend.
MOST_SERIES = 36
_MOST_SEEDS = 6
GREY = 8
_FEWEST_VALUES = 3


def sweep_plots(records: Sequence[Record], rank_by: str | None = None) -> dict[str, Plot]:
    """By file name, a score against each numeric option in which rows of one model differ.

    The records are of one board. Its ranking score is plotted, and also `rank_by`.
    """
    found = list(rows_with_records(records))
    rows = [(row, own[0]) for row, own in found if row.board == found[0][0].board]
    scores = [score for score in (rows[0][0].ranked_by, rank_by) if score] if rows else []
    plots = {}
    for (model, option), curves in _sweeps(rows).items():
        for score in scores:
            if plot := _sweep_plot(model, option, curves, score):
                name = re.sub("[_/]", "-", f"sweep-{model}-{option}-{score}")
                plots[f"{row_folder(name, None)}.svg"] = plot
    return plots


def _sweeps(rows: list[tuple[Row, Record]]) -> dict[tuple[str, str], dict[str, list[Row]]]:
    """By model and option, the rows of each curve, under the name that they share."""
    sweeps: dict[tuple[str, str], dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row, record in sorted(rows, key=lambda each: each[0].model):
        model, changed = record.variant.name, record.variant.changed
        decoding = f" ({record.qualifier})" if record.qualifier else ""
        for option, value in row.options.items():
            if type(value) in (int, float):
                others = {name: each for name, each in changed.items() if name != option}
                sweeps[model, option][variant_name(model, others) + decoding].append(row)
    return sweeps


def _sweep_plot(model: str, option: str, curves: dict[str, list[Row]], score: str) -> Plot | None:
    series: list[Series] = []
    for name, rows in curves.items():
        by_value = {row.options[option]: row for row in rows if score in row.scores}
        if len(by_value) >= _FEWEST_VALUES:
            points = [(value, by_value[value].scores[score]) for value in sorted(by_value)]
            spans = [(x, *by_value[x].intervals.get(score, (y, y))) for x, y in points]
            series.append(Series(name, points, len(series), spans=spans))
            y_label = with_direction(score, by_value[points[0][0]].better[score])
    if not series:
        return None
    values = sorted({x for each in series for x, _ in each.points})
    return Plot(
        title=f"{model}: {score} against {option}",
        x=option,
        y=y_label,
        series=series[:MOST_SERIES],
        ticks=values,
        logarithmic=values[0] > 0 and _tightest([*map(log, values)]) > _tightest(values),
    )


def _tightest(values: list[float]) -> float:
    """The share of an axis that lies between its two nearest values."""
    return min(high - low for low, high in pairwise(values)) / ((values[-1] - values[0]) or 1)


def learning_plots(records: Sequence[Record]) -> dict[str, Plot]:
    """By file name, each row's first seed, for models that score their responses as they train."""
    plots = {}
    for figure, title in _LEARNING.items():
        series = [
            Series(name, points, *style)
            for name, group, style in _styled_rows(records)
            if (points := _history(group[0], figure))
        ][:MOST_SERIES]
        if series:
            y = f"validation {figure}, under sampling"
            plots[f"{figure}.svg"] = Plot(title=title, x="epoch", y=y, series=series)
    return plots


def _styled_rows(records: Iterable[Record]) -> Iterator[tuple[str, list[Record], tuple[int, int]]]:
    """Each row's name and seeds, with its colour and marker."""
    models = (each for each in records if each.model != REAL_TEXT)
    rows = by_model(each for each in models if not each.sweep or each.sweep.curve == each.model)
    families: dict[str, int] = {}
    markers: Counter[int] = Counter()
    for name, group in sorted(rows.items(), key=lambda item: (bool(item[1][0].origin), item[0])):
        family = group[0].variant.name
        colour = GREY if group[0].origin else families.setdefault(family, len(families) % GREY)
        yield name, group, (colour, markers[colour])
        markers[colour] += 1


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


def tuning_plot(records: Sequence[Record], better: Mapping[str, Better]) -> dict[str, Plot]:
    """For the seeds of one row, if their temperatures were searched for."""
    series, score = [], ""
    for colour, record in enumerate(records[:_MOST_SEEDS]):
        if (tuning := record.tuning) and tuning.score and record.decoding:
            label = f"seed {record.seed}: {record.decoding.temperature:.2f}"
            series.append(Series(label, [*tuning.curve], colour))
            score = with_direction(tuning.score, better.get(tuning.score, "higher"))
    caption = (
        "Each point is a draw of its own, scored without the test text, so its value is not the "
        "board's. The row was then drawn afresh, at the temperature beside each seed."
    )
    title = "Temperature search"
    plot = Plot(title=title, caption=caption, x="temperature", y=score, series=series, small=True)
    return {"temperature.svg": plot} if series else {}


def length_plot(record: Record) -> dict[str, Plot]:
    if not (points := record.showing.lengths):
        return {}
    ends = [(length, length) for length in (points[0][0], points[-1][0])]
    series = [Series("exact", [*ends], GREY), Series("written", [*points])]
    title, x, y = "Length, asked and written", "tokens asked for", "mean tokens written"
    return {"lengths.svg": Plot(title=title, x=x, y=y, series=series, small=True)}


def _history(record: Record, figure: str) -> list[Point]:
    epochs = enumerate(record.training.history if record.training else (), 1)
    return [(epoch, figures[figure]) for epoch, figures in epochs if figure in figures]


def with_direction(score: str, better: Better) -> str:
    return f"{score} ({f'nearer to {REAL_TEXT}' if better == 'real' else better} is better)"
