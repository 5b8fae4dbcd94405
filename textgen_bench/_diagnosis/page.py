"""A diagnosis as one page, which has no script and asks for no other file."""

from base64 import b64encode
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from textgen_bench._core.drawing import drawn
from textgen_bench._core.escaping import printable
from textgen_bench._core.html import html_environment
from textgen_bench._core.posterior import Floats
from textgen_bench._diagnosis.examination import Examination
from textgen_bench._diagnosis.excerpts import Pieces, pieces, shared_parts
from textgen_bench._diagnosis.faults import percent
from textgen_bench._diagnosis.leaks import Leaked
from textgen_bench._diagnosis.lines import Line
from textgen_bench._diagnosis.pool import Pool
from textgen_bench._diagnosis.report import Report
from textgen_bench.text import CountModel, NgramIndex, Tokens, holders

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUSPECTS, _LISTED_LEAKS = 10, 1000
_BINS = 30
_WIDTH = 110
# Mid tones, which stand out from both backgrounds.
_SAMPLES_COLOUR, _REAL_COLOUR = "#e8710a", "#3b82f6"


class Comparison(NamedTuple):
    """A sample beside a real text."""

    place: str
    reasons: list[str]
    pieces: Pieces
    real_place: str | None
    real_pieces: Pieces


class Histogram(NamedTuple):
    source: str
    medians: list[float]


def as_html(report: Report) -> str:
    found = report.found
    pool, loss = found.pool, _losses(found.pool)
    chosen = [] if found.no_text else list(islice(_most_suspect(found, loss), _SUSPECTS))
    environment = html_environment(__package__, printable)
    environment.filters["percent"] = percent
    return environment.get_template("diagnosis.html").render(
        report=report,
        faults=[(fault, report.examples(fault, _WIDTH)) for fault in found.faults],
        unit=pool.unit.name,
        lengths=_histogram(pool.sizes, pool.count, f"{pool.unit.name} in a text"),
        losses=_histogram(loss, pool.count, "loss (nats per token)"),
        suspects=list(map(partial(_suspect, report), chosen, _nearest_to(pool, chosen))),
        leaks=[_leak(report, leak) for leak in found.search.leaks[:_LISTED_LEAKS]],
    )


def _losses(pool: Pool) -> Floats:
    """Nats per token under a bigram model that has seen every real text but the text itself."""
    model = CountModel(Tokens.of(pool.sentences[pool.count :]).with_end_marks(), 2)
    samples = model.index.encode(pool.sentences[: pool.count]).with_end_marks()
    sides = (samples, model.read(samples)), (model.index.tokens, model.read())
    return np.concatenate([t.sum(-np.log(bigrams.chance)) / t.lengths for t, (_, bigrams) in sides])


def _nearest_to(pool: Pool, samples: list[int]) -> Iterator[int | None]:
    """By shared pairs of words, since most have no near copy. Rare pairs count most."""
    ids, is_pair = NgramIndex(pool).ids(2), pool.is_word & np.roll(pool.is_word, 1)
    pairs, texts = holders(ids[is_pair & ~pool.in_sample], pool.texts[is_pair & ~pool.in_sample])
    weights = np.log1p(len(pool.lengths) / np.bincount(pairs)[pairs]) / np.sqrt(pool.lengths[texts])
    for sample in samples:
        is_shared = np.isin(pairs, ids[pool.places(np.array([sample]))])
        closeness = np.bincount(texts[is_shared], weights[is_shared])
        yield int(closeness.argmax()) if len(closeness) else None


def _most_suspect(found: Examination, loss: Floats) -> Iterator[int]:
    """An example of each finding in turn, and then the highest losses."""
    count = len(found.samples)
    examples = zip_longest(*([shown.text for shown in fault.examples] for fault in found.faults))
    rest = np.argsort(-loss[:count], kind="stable").tolist()
    seen = set()
    for index in chain(chain.from_iterable(examples), rest):
        if index is not None and index < count and found.samples[index].sentence not in seen:
            seen.add(found.samples[index].sentence)
            yield index


def _suspect(report: Report, index: int, other: int | None) -> Comparison:
    found, sample = report.found, report.found.samples[index]
    kinds = (f.kind for f in found.faults if f.samples[index] and f.kind != "missing")
    real = None if other is None else found.lines[other]
    ours, theirs = shared_parts(sample.text, real.text if real else "")
    reasons: list[str] = list(dict.fromkeys(kinds)) or ["high loss"]
    return Comparison(sample.place, reasons, ours, _place(report, real) if real else None, theirs)


def _leak(report: Report, leak: Leaked) -> Comparison:
    sample, record = report.found.samples[leak.sample], report.found.records.lines[leak.record]
    if report.found.no_text:
        ours, theirs = [], []
    elif (
        leak.identifier
        and leak.kind != "near-copy"
        and (leak.kind == "identifier" or not leak.passage)
    ):
        held = report.found.records.identifiers.in_record(leak.identifier, leak.record)
        ours, theirs = pieces(sample.text, [leak.identifier[:2]]), pieces(record.text, [held])
    else:
        ours, theirs = shared_parts(sample.text, record.text)
    reasons: list[str] = [leak.kind, *sorted(leak.kinds & {"identifier"} - {leak.kind})]
    return Comparison(sample.place, reasons, ours, _place(report, record), theirs)


def _place(report: Report, record: Line) -> str:
    return f"{record.file or report.real_file}, line {record.number}"


def _histogram(values: Floats, count: int, label: str) -> Histogram:
    sides = np.split(values, [count])
    # A few outliers would squeeze the rest into one bar, so they join the last.
    low, high = values.min(), max(np.quantile(side, 0.995) for side in sides)
    if (values % 1).any():
        edges = np.histogram_bin_edges(values, _BINS, (low, high))
    else:
        step = 1 + (high - low) // _BINS
        edges = np.arange(low - step, high + 2 * step, step) - 0.5

    def draw(figure: "Figure") -> None:
        figure.set_size_inches(4.6, 2.9)
        axes = figure.subplots()
        colours = {"samples": _SAMPLES_COLOUR, "real text": _REAL_COLOUR}
        for side, (name, colour) in zip(sides, colours.items(), strict=True):
            shares = 100 * np.histogram(side.clip(max=high), edges)[0] / len(side)
            axes.stairs(shares, edges, color=colour, fill=True, alpha=0.25)
            dashes = "-" if name == "samples" else "--"
            axes.stairs(shares, edges, color=colour, linewidth=1.5, linestyle=dashes, label=name)
        axes.set(xlabel=label, ylabel="% of texts")
        figure.legend(loc="outside upper center", ncols=2, frameon=False)

    source = f"data:image/svg+xml;base64,{b64encode(drawn(draw).encode()).decode()}"
    return Histogram(source, [float(np.median(side)) for side in sides])
