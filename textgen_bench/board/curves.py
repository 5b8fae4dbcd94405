"""Quality against diversity as the temperature changes, with real text as a point."""

import io
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

from textgen_bench.board.escaping import printable
from textgen_bench.registry import REAL_TEXT
from textgen_bench.store.disk import write_bytes
from textgen_bench.store.documents import Record

CURVES = "curves.svg"
_DIVERSITY, _QUALITY = "self-bleu-4", "bleu-4/test"

Curve = dict[float, tuple[float, float]]


def curves_of(records: Iterable[Record]) -> dict[str, Curve]:
    """For each model sampled at several temperatures, and real text, the mean point at each."""
    seeds: dict[str, dict[float, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        if {_DIVERSITY, _QUALITY} <= record.scores.keys():
            if record.sweep:
                seeds[record.sweep.curve][record.sweep.temperature].append(record)
            elif record.model == REAL_TEXT:
                seeds[REAL_TEXT][1].append(record)
    return {
        name: {
            temperature: (
                fmean(record.scores[_DIVERSITY] for record in group),
                fmean(record.scores[_QUALITY] for record in group),
            )
            for temperature, group in sorted(points.items())
        }
        for name, points in sorted(seeds.items())
        if len(points) > 1 or name == REAL_TEXT
    }


def write_curves(folder: Path, records: Iterable[Record]) -> bool:
    """Draw one board's curves into `folder`, if it has any."""
    curves = curves_of(records)
    real = curves.pop(REAL_TEXT, {})
    if not curves:
        return False
    import matplotlib  # Slow to import, and most runs draw nothing.
    from matplotlib.figure import Figure

    # Names are users' text, never formulas. The salt makes equal plots equal files.
    with matplotlib.rc_context({"text.parse_math": False, "svg.hashsalt": "tgbench"}):
        figure = Figure(figsize=(8, 5), layout="constrained")
        axes = figure.subplots()
        lines = []
        for curve in curves.values():
            lines += axes.plot(*zip(*curve.values(), strict=True), marker="o", markersize=4)
            for temperature, point in curve.items():
                axes.annotate(
                    f"{temperature:g}",
                    point,
                    xytext=(4, -9),
                    textcoords="offset points",
                    fontsize=7,
                    color=lines[-1].get_color(),
                )
        for point in real.values():
            lines += axes.plot(*point, "k*", markersize=13)
        axes.legend(lines, [*map(printable, curves), *[REAL_TEXT] * len(real)])
        axes.set_xlabel(f"{_DIVERSITY} (lower is more diverse)")
        axes.set_ylabel(f"{_QUALITY} (higher is more fluent)")
        axes.set_title("Quality against diversity; each point is marked with its temperature")
        axes.grid(alpha=0.3)
        picture = io.BytesIO()
        figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
    write_bytes(folder / CURVES, picture.getvalue())
    return True
