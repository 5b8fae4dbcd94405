"""Turn a grid into cells."""

import logging
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textgen_bench._core.capabilities import LatentModel
from textgen_bench._core.dataset import Corpus
from textgen_bench._core.digests import digest
from textgen_bench._core.errors import InputError, unknown_name
from textgen_bench._core.names import REAL_TEXT, TaskName
from textgen_bench._core.specs import DatasetSpec, MetricSpec, ModelSpec, Spec, TaggerSpec
from textgen_bench._data.tokeniser import TEXYGEN
from textgen_bench._plan.cell import Cell, Plugin
from textgen_bench._plan.decodings import variants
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
from textgen_bench._store.corpora import (
    began_in_format_1,
    corpus_checksum,
    prepare_tokens,
    tokens_file,
    written_checksum,
)
from textgen_bench._store.documents import Variant
from textgen_bench._tasks import DEFAULT_TASK, TASKS
from textgen_bench._tasks.protocols import PROTOCOLS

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
        choose_dataset(registry, d, grid.preset, grid.options, grid.tokeniser, grid.encoding)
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
    matches = match(grid, models, datasets, metrics)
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
        real_text, corpus = real_text_cell(grid, dataset, metrics, out, write)
        corpora[real_text.data] = corpus
        if any(
            TASKS[metric.spec.task].has_protocols for entry in entries for metric in entry.metrics
        ):
            cells.append(real_text)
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
            cells += _model_cells(grid, entry, base, corpus, identities)
    unique = {(cell.label, cell.dataset, cell.id): cell for cell in cells}
    return Plan(list(unique.values()), corpora, matches.left_out, matches.broken)


def real_text_cell(
    grid: Grid,
    dataset: Choice[DatasetSpec],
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
    cell = Cell(
        model=Plugin(name=REAL_TEXT, revision="1"),
        label=REAL_TEXT,
        variant=Variant(name=REAL_TEXT),
        dataset=dataset.label,
        dataset_variant=_variant(dataset),
        data=corpus_checksum(corpus),
        public=dataset.spec.public,
        tokens_file=tokens,
        oracle=_oracle(dataset.spec),
        prompts=tuple(dataset.spec.prompts),
        time_limit=grid.time_limit,
        preset=grid.preset,
        protocol=grid.protocol,
        sample_count=PROTOCOLS[grid.protocol].sample_count(corpus, grid.preset),
        metrics={DEFAULT_TASK.name: list(map(Plugin.of, file_metrics(metrics, dataset.spec)))},
        **_private(metrics),
    )
    return cell, corpus


def _model_cells(
    grid: Grid, entry: Entry, base: Cell, corpus: Corpus, identities: Identities
) -> Iterator[Cell]:
    metrics: dict[TaskName, list[Plugin]] = {}
    for metric in entry.metrics:
        metrics.setdefault(metric.spec.task, []).append(Plugin.of(metric))
    fields = {
        "model": Plugin.of(entry.model),
        "variant": _variant(entry.model),
        "unused_in_training": tuple(entry.model.options.unused_in_training),
        "cost": entry.model.spec.cost * len(corpus.train),
        "metrics": metrics,
        "is_large": grid.preset == "paper" or entry.model.spec.cost >= _LARGE_COST,
        "seed": 0,
        "written": digest(base.data, written_checksum(corpus))
        if entry.model.spec.reads_text
        else None,
        **_private(entry.metrics, entry.model),
    }
    base = identities.settled(base.model_copy(update=fields), entry.model.defaults)
    # A decoding changes only samples, so it adds no row to another task's board.
    sampled = {task: asked for task, asked in metrics.items() if TASKS[task].has_protocols}
    rows = [
        variant._asdict() | ({} if variant.label == entry.model.label else {"metrics": sampled})
        for variant in variants(grid, entry.model.label, issubclass(entry.kind, LatentModel))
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
