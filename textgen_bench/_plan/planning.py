"""Turn a grid into cells."""

import logging
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from textgen_bench._core.capabilities import LatentModel, Metered
from textgen_bench._core.dataset import Corpus
from textgen_bench._core.digests import digest
from textgen_bench._core.errors import InputError, unknown_name
from textgen_bench._core.names import REAL_TEXT
from textgen_bench._core.specs import DatasetSpec, MetricSpec, ModelSpec, Spec, TaggerSpec, TaskSpec
from textgen_bench._data.tokeniser import TEXYGEN
from textgen_bench._plan.cell import Cell, PlannedTask, Plugin
from textgen_bench._plan.decodings import decoded_rows, protocol_of
from textgen_bench._plan.grid import Grid
from textgen_bench._plan.identity import Identities
from textgen_bench._plan.matching import Entry, file_metrics, match
from textgen_bench._plugins.choices import (
    Choice,
    check_settings_are_used,
    choose,
    choose_dataset,
    choose_metrics,
    choose_models,
)
from textgen_bench._plugins.registry import Registry
from textgen_bench._plugins.source_hash import source_hash
from textgen_bench._scoring.protocols import PROTOCOLS
from textgen_bench._scoring.real_text import RealText
from textgen_bench._scoring.scorer import TaskScorer
from textgen_bench._store.corpora import (
    began_in_format_1,
    prepare_tokens,
    tokens_file,
    written_checksum,
)
from textgen_bench._store.documents import Variant

logger = logging.getLogger(__name__)

# That of a pretrained model.
_LARGE_COST = 10


@dataclass(frozen=True)
class Plan:
    cells: list[Cell]
    corpora: dict[str, Corpus]
    """By checksum."""
    left_out: list[str]
    broken: dict[str, str]


def plan(
    grid: Grid, registry: Registry, out: Path, write: bool, can_use_gpu: Callable[[ModelSpec], bool]
) -> Plan:
    """Check every name and option before any data is read, and all data before any training."""
    models = choose_models(registry, grid.models, grid.preset, grid.options)
    metrics = choose_metrics(registry, grid.metrics, grid.preset, grid.options)
    datasets = [
        choose_dataset(
            registry, d, grid.preset, grid.options, grid.tokeniser, grid.encoding, grid.labels
        )
        for d in grid.datasets
    ]
    taggers = {
        name: choose(spec, grid.preset, grid.options.get(name, {}))
        for name, spec in registry.taggers.items()
        if name in {each.spec.tagger for each in datasets}
        and any(m.spec.needs_tags for m in models)
    }
    check_settings_are_used(grid.options, [*models, *metrics, *datasets, *taggers.values()])
    scores = {score for metric in metrics for score in (metric.spec.name, *metric.spec.scores)}
    listed = all(metric.spec.scores for metric in metrics)
    if grid.rank_by and listed and not {grid.rank_by, grid.rank_by.partition("/")[0]} & scores:
        raise unknown_name("score in this run", grid.rank_by, scores)
    matches = match(grid, registry, models, datasets, metrics)
    specs = {entry.model.spec.name: entry.model.spec for es in matches.entries for entry in es}
    on_gpu = {name for name, spec in specs.items() if grid.device != "cpu" and can_use_gpu(spec)}
    if grid.device == "cuda" and not on_gpu:
        raise InputError(
            "None of these models finds a GPU. Use --device cpu or auto. "
            "A Dask worker offers its GPU with --resources GPU=1."
        )

    cells, corpora, identities = [], {}, Identities(out)
    for dataset, entries in zip(datasets, matches.entries, strict=True):
        if not entries:
            continue
        tasks = [t for t in registry.tasks.values() if any(t.name in e.metrics for e in entries)]
        real_text, corpus = real_text_cell(grid, dataset, tasks, metrics, out, write)
        corpora[real_text.data] = corpus
        if real_text.metrics:
            cells.append(real_text)
        tuners = _tuners(grid, registry, dataset.spec, tasks)
        for entry in entries:
            tagger = None
            if entry.model.spec.needs_tags:
                if (chosen := taggers.get(dataset.spec.tagger)) is None:
                    raise unknown_name("tagger", dataset.spec.tagger, registry.taggers)
                if objection := _objection(chosen, corpus):
                    matches.left_out.append(
                        f"No {entry.model.label} on {dataset.label}: {objection}"
                    )
                    continue
                tagger = Plugin(
                    name=chosen.spec.name, revision=chosen.revision, options=chosen.changed
                )
            device = "cuda" if entry.model.spec.name in on_gpu else "cpu"
            base = real_text.model_copy(update={"tagger": tagger, "device": device})
            cells += _model_cells(grid, entry, tuners, base, corpus, identities)
    unique = {(cell.label, cell.dataset, cell.id): cell for cell in cells}
    return Plan(list(unique.values()), corpora, matches.left_out, matches.broken)


def real_text_cell(
    grid: Grid,
    dataset: Choice[DatasetSpec],
    tasks: list[TaskSpec],
    metrics: list[Choice[MetricSpec]],
    out: Path,
    write: bool,
) -> tuple[Cell, Corpus]:
    """The dataset's own row. Every other cell on the dataset starts as a copy of it."""
    texts = dataset.build().load()
    tokeniser = dataset.spec.tokeniser
    is_new_default = grid.tokeniser is None and tokeniser != TEXYGEN
    if is_new_default and began_in_format_1(out / tokens_file(texts, TEXYGEN)):
        logger.warning(
            "%s keeps the tokeniser %s, with which this folder's results were made. "
            "--tokeniser %s starts a new board.",
            *(dataset.label, TEXYGEN, tokeniser),
        )
        tokeniser = TEXYGEN
    tokens = tokens_file(texts, tokeniser)
    corpus = prepare_tokens(out / tokens, dataset.label, texts, tokeniser, write)
    protocol = protocol_of(grid)
    real = RealText.of_dataset(dataset.spec, corpus)
    scorers = [TaskScorer(spec=t, real=real, protocol=protocol, preset=grid.preset) for t in tasks]
    # Asked now, so that a corpus that lacks what a task needs is refused before any training.
    with_real_text = [s.spec for s in scorers if s.conditions and s.has_real_text]
    cell = Cell(
        model=Plugin(name=REAL_TEXT, revision="1"),
        label=REAL_TEXT,
        variant=Variant(name=REAL_TEXT),
        dataset=dataset.label,
        dataset_variant=_variant(dataset),
        data=real.data,
        several_targets=real.several_targets,
        rank_by=grid.rank_by,
        public=dataset.spec.public,
        tokens_file=tokens,
        oracle=_oracle(dataset.spec),
        prompts=tuple(dataset.spec.prompts),
        time_limit=grid.time_limit,
        preset=grid.preset,
        protocol=protocol,
        sample_count=PROTOCOLS[protocol].sample_count(corpus, grid.preset),
        metrics={
            task.name: list(map(Plugin.of, file_metrics(metrics, task, dataset.spec)))
            for task in with_real_text
        },
        tasks={t.name: PlannedTask(revision=_revision(t), decodes=t.decodes) for t in tasks},
        **_private(metrics),
    )
    return cell, corpus


def _revision(task: TaskSpec) -> str:
    return choose(task, "cpu", {}).revision


def _tuners(
    grid: Grid, registry: Registry, dataset: DatasetSpec, tasks: list[TaskSpec]
) -> dict[str, Choice[MetricSpec]]:
    """By task, the metric that ranks it, whichever the grid names, so that all draw alike."""
    found = {}
    if PROTOCOLS[protocol_of(grid)].decoding == "tuned":
        for task in (task for task in tasks if task.decodes):
            ranking = (m for m in registry.metrics_of(task.name) if "rank" in m.roles and m.default)
            chosen = [choose(m, grid.preset, grid.options.get(m.name, {})) for m in ranking]
            if usable := file_metrics(chosen, task, dataset):
                found[task.name] = usable[0]
    return found


def _model_cells(
    grid: Grid,
    entry: Entry,
    tuners: dict[str, Choice[MetricSpec]],
    base: Cell,
    corpus: Corpus,
    identities: Identities,
) -> Iterator[Cell]:
    metrics = {task: list(map(Plugin.of, chosen)) for task, chosen in entry.metrics.items()}
    # A search would buy several times the outputs that are scored.
    tuners = {} if issubclass(entry.kind, Metered) else tuners
    tuned = {
        task: base.tasks[task].model_copy(update={"tuned_by": Plugin.of(metric)})
        for task, metric in tuners.items()
    }
    fields = {
        "model": Plugin.of(entry.model),
        "variant": _variant(entry.model),
        "unused_in_training": tuple(entry.model.options.unused_in_training),
        "cost": entry.model.spec.cost * len(corpus.train),
        "metrics": metrics,
        "tasks": base.tasks | tuned,
        "is_large": grid.preset == "paper" or entry.model.spec.cost >= _LARGE_COST,
        "seed": 0,
        "written": digest(base.data, written_checksum(corpus))
        if entry.model.spec.reads_text
        else None,
        **_private([*chain(*entry.metrics.values()), *tuners.values()], entry.model),
    }
    base = identities.settled(base.model_copy(update=fields), entry.model.defaults)
    # A decoding changes only samples, so it adds no row to another task's board.
    sampled = {task: asked for task, asked in metrics.items() if base.tasks[task].decodes}
    rows = [
        row._asdict() | ({"metrics": sampled} if row.qualifier else {})
        for row in decoded_rows(grid, entry.model.label, issubclass(entry.kind, LatentModel))
        if sampled
    ]
    for row in rows or [{"label": entry.model.label}]:
        for seed in range(grid.seeds):
            yield base.model_copy(update={**row, "seed": seed})


def _variant(choice: Choice[Spec]) -> Variant:
    return Variant(name=choice.spec.name, changed=dict(choice.changed))


def _oracle(dataset: DatasetSpec) -> Plugin | None:
    if (oracle := dataset.resolve_oracle()) is None:
        return None
    revision = source_hash(oracle) if dataset.revision is None else str(dataset.revision)
    return Plugin(name=dataset.name, revision=revision)


def _objection(tagger: Choice[TaggerSpec], corpus: Corpus) -> str | None:
    path = tagger.spec.objection
    return path and pkgutil.resolve_name(path)(corpus.train.sentences, **tagger.changed)


def _private(
    metrics: list[Choice[MetricSpec]], model: Choice[ModelSpec] | None = None
) -> dict[str, Any]:
    owners: dict[str, Choice[Spec]] = {f"metrics/{each.spec.name}": each for each in metrics}
    owners |= {f"models/{model.spec.name}": model} if model else {}
    return {
        "private": {name: values for name, each in owners.items() if (values := each.private)},
        "secrets": tuple(
            text for each in owners.values() for text in each.secrets.values() if text
        ),
    }
