"""One line of a leaderboard: a model's records, averaged over seeds."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from statistics import fmean
from typing import Any

from textgen_bench._core.capabilities import Decoding
from textgen_bench._core.names import REAL_TEXT, TaskName
from textgen_bench._core.specs import Better
from textgen_bench._leaderboard.about import HUMAN_FLUENCY, About
from textgen_bench._store.documents import Record
from textgen_bench.stats import Interval, mean_interval
from textgen_bench.stats._differences import Bootstrap

_BOUND = "estimate:upper-bound"
_UNTUNED = {
    "file": "a file has no temperature to tune",
    "ignores-temperature": "the model ignores its temperature",
    "paid": "a search for its temperature would cost money",
    "no-score": "no score could guide a search for its temperature",
}


@dataclass(frozen=True, kw_only=True)
class Row:
    board: str
    """The title that the rows of one ranking share."""
    model: str
    short_name: str
    """`model`, less the options for which a sentence or a plot has no room."""
    options: dict[str, Any]
    decoding: Decoding | None
    temperature: float | None
    """The mean of `temperatures`, as in `decoding`."""
    temperatures: list[float]
    """The one that the protocol `tuned` chose for each seed. Empty if it chose none."""
    dataset: str
    task: TaskName
    protocol: str
    preset: str
    seeds: list[int]
    """All that are stored."""
    repeated_seeds: dict[int, int]
    """Each seed whose samples repeat another's, with that other. It counts in no mean or test."""
    is_reference: bool
    """True for `real-text`, which shows what a good score is and has no rank."""
    rank: int | None
    """Its place. None for the reference, and for a row without the ranking score."""
    rank_range: tuple[int, int] | None
    """The best and the worst rank that the evidence allows, with 95% confidence."""
    ranked_by: str | None
    scores: dict[str, float]
    """Means over the seeds that count."""
    intervals: dict[str, Interval]
    """95%. With one seed it is the metric's own, and some metrics give none."""
    interval_over: dict[str, str]
    """What varies in each interval: `queries`, `test items`, `seeds`, `samples` or
    `rated outputs`. Only an interval over seeds includes training's variance."""
    per_seed: dict[str, list[float]]
    per_query: dict[str, list[float]]
    """Each query's mean over the seeds."""
    per_output: dict[str, list[float]]
    """For `human-fluency`, each rated output's mean over its raters. Its interval is over these."""
    resamples: dict[str, list[float]] = field(repr=False)
    """A score's mean over the seeds on each bootstrap draw of the test items. Not in JSON."""
    better: dict[str, Better]
    targets: dict[str, float]
    """Real text's value of each score that is best near it."""
    headline: list[str]
    """The scores that a table shows unless asked for more."""
    weakest: str | None
    """The part of the ranking score that cost the row most."""
    self_reported: list[str]
    """The scores that need weights or people, which `verify` cannot confirm."""
    parameters: int | None
    training_seconds: float | None
    """The mean over the seeds."""
    flags: list[str]
    notes: list[str]
    """Remarks of the model, the metrics and the board."""
    marks: dict[str, str]
    """By kind, the notes that bear on its evidence: `repeated-seeds`, `picked-seeds`,
    `same-samples`, `no-interval` and `impossible`. They are not repeated in `notes`."""
    about: About = field(repr=False)
    """What its board's records say of their task, dataset and scores. Not in JSON."""

    @property
    def all_notes(self) -> list[str]:
        return [*self.notes, *self.marks.values()]

    @property
    def counted_seeds(self) -> list[int]:
        """Equal samples count as one seed."""
        return [seed for seed in self.seeds if seed not in self.repeated_seeds]


def by_board(rows: Iterable[Row]) -> list[list[Row]]:
    return [list(members) for _, members in groupby(rows, key=lambda row: row.board)]


def counted(row: Row, score: str) -> list[float]:
    """Its values in the seeds that count. People's ratings are pooled, and so have one value."""
    values = row.per_seed.get(score, [])
    if not row.repeated_seeds or len(values) != len(row.seeds):
        return values
    return [v for seed, v in zip(row.seeds, values, strict=True) if seed not in row.repeated_seeds]


def row_of(board: str, about: About, stored: list[Record], repeated: dict[int, int]) -> Row:
    """A repeated seed adds no score, but its flags and its ratings stand."""
    records = [record for record in stored if record.seed not in repeated]
    first = records[0]
    per_seed = {
        name: [record.scores[name] for record in records]
        for name in first.scores
        if all(name in record.scores for record in stored)
    }
    scores = {name: fmean(values) for name, values in per_seed.items()}
    per_query = _means_over_seeds([record.per_query for record in records], scores)
    resamples = _means_over_seeds([record.resamples for record in records], scores)
    own = {name: first.intervals[name] for name in scores if name in first.intervals}
    of_weights = set() if first.text_withheld else {*first.self_reported}
    of_samples = set(own) - of_weights if about.task.decodes else set()
    # A score that no seed moves, as when training draws nothing, still varies with the test items.
    varying = {n: values for n, values in per_seed.items() if n not in own or len(set(values)) > 1}
    # Where several kinds of interval can be had, the later one stands.
    spans: list[tuple[str, Mapping[str, Interval | None]]] = [
        ("test items", own),
        ("samples", {name: own[name] for name in of_samples}),
        ("seeds", {name: mean_interval(values) for name, values in varying.items()}),
        ("test items", {name: Bootstrap(values).interval for name, values in resamples.items()}),
        ("queries", {name: mean_interval(values) for name, values in per_query.items()}),
    ]
    found = [(n, span, over) for n in scores for over, each in spans if (span := each.get(n))]
    better = {name: about.scores[name].about.better for name in scores}
    merits = {
        n: scores[n] * (-1 if better[n] == "lower" else 1) for n in about.parts if n in scores
    }
    is_withheld = any(record.text_withheld for record in stored)
    bounded = (first.signer(name) for name, s in first.signatures.items() if _BOUND in s.split("|"))
    notes = [note for record in records for note in record.notes]
    notes = list(dict.fromkeys([*notes, *(f"{metric} is an upper bound" for metric in bounded)]))
    if any(len(record.scores) > len(scores) for record in stored):
        notes.append("scores that some seeds lack are left out")
    if is_withheld:
        notes.append("published without its text, so all its scores are self-reported")
    skips = {record.tuning.skipped for record in stored if record.tuning}
    if first.model != REAL_TEXT:
        notes += [f"scored as it came: {why}" for skip, why in _UNTUNED.items() if skip in skips]
    temperatures = [r.decoding.temperature for r in stored if r.decoding and None in skips]
    temperature = fmean(temperatures) if temperatures else None
    trainings = [record.training for record in records if record.training]
    row = Row(
        board=board,
        model=first.model,
        short_name=first.model,
        options=first.options,
        decoding=first.decoding and replace(first.decoding, temperature=temperature)
        if temperature
        else first.decoding,
        temperature=temperature,
        temperatures=temperatures,
        dataset=first.dataset,
        task=first.task,
        protocol=first.protocol,
        preset=first.preset,
        seeds=[record.seed for record in stored if record.seed is not None],
        repeated_seeds=repeated,
        is_reference=first.model == REAL_TEXT,
        rank=None,
        rank_range=None,
        ranked_by=None,
        scores=scores,
        intervals={name: span for name, span, _ in found},
        interval_over={name: over for name, _, over in found},
        per_seed={name: [record.scores[name] for record in stored] for name in scores},
        per_query=per_query,
        per_output={},
        resamples=resamples,
        better=better,
        targets={},
        headline=[name for name in first.headline if name in scores],
        weakest=about.part_name(min(merits, key=merits.__getitem__)) if merits else None,
        self_reported=[name for name in scores if is_withheld or name in first.self_reported],
        parameters=trainings[0].parameters if trainings else None,
        training_seconds=fmean(each.seconds for each in trainings) if trainings else None,
        flags=sorted({flag for record in stored for flag in record.flags}),
        notes=notes,
        marks={},
        about=about,
    )
    return _with_ratings(row, stored)


def _means_over_seeds(
    by_seed: list[dict[str, list[float]]], scores: Container[str]
) -> dict[str, list[float]]:
    return {
        name: list(map(fmean, zip(*(seed[name] for seed in by_seed), strict=True)))
        for name, values in by_seed[0].items()
        if name in scores and values and all(len(s.get(name, ())) == len(values) for s in by_seed)
    }


def _with_ratings(row: Row, records: list[Record]) -> Row:
    """The mean over rated outputs, each the mean of its raters. The interval is over outputs."""
    by_output = defaultdict(list)
    for record in records:
        for rating in record.ratings:
            by_output[record.seed, rating.response].append(rating.value)
    if not (means := list(map(fmean, by_output.values()))):
        return row
    span, sheets = mean_interval(means), {r.sheet for record in records for r in record.ratings}
    return replace(
        row,
        scores=row.scores | {HUMAN_FLUENCY: fmean(means)},
        intervals=row.intervals | ({HUMAN_FLUENCY: span} if span else {}),
        interval_over=row.interval_over | ({HUMAN_FLUENCY: "rated outputs"} if span else {}),
        per_seed=row.per_seed | {HUMAN_FLUENCY: [fmean(means)]},
        per_output={HUMAN_FLUENCY: means},
        better=row.better | {HUMAN_FLUENCY: "higher"},
        headline=[*row.headline, HUMAN_FLUENCY],
        self_reported=[*row.self_reported, HUMAN_FLUENCY],
        notes=[*row.notes, f"outputs rated: {len(means)}, raters: {len(sheets)}"],
    )
