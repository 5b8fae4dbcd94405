"""Bring published records up to today's metrics, where they lie."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from textgen_bench._core.errors import InputError
from textgen_bench._core.names import AnyPath
from textgen_bench._data.opening import Encodings
from textgen_bench._plan.grid import Grid
from textgen_bench._plugins.choices import (
    Settings,
    check_settings_are_used,
    choose_metrics,
    names_metrics,
    validated,
)
from textgen_bench._plugins.registry import Registry
from textgen_bench._publishing.publish.publish import publish
from textgen_bench._publishing.rescore.renewal import is_outdated, lacking, older_metrics, renewed
from textgen_bench._publishing.verify.batches import Batches, of_model, title_of
from textgen_bench._site.html_pages import INDEX
from textgen_bench._site.pages import is_ours
from textgen_bench._store.disk import DamagedFileError, write_document
from textgen_bench._store.documents import Record
from textgen_bench._store.records import (
    MAX_RECORD_BYTES,
    RECORD,
    place_of,
    read_record,
    record_folders,
)

logger = logging.getLogger(__name__)


def rescore(
    folder: AnyPath,
    *,
    only: str | None = None,
    metrics: str | Sequence[str] | None = None,
    options: Settings | None = None,
    datasets: Sequence[AnyPath] = (),
    fetch: bool = False,
    plugins: Sequence[AnyPath] = (),
    jobs: int | None = None,
    encoding: Encodings = None,
    labels: str | None = None,
) -> list[str]:
    """Score outdated records again from their samples, add `metrics`, and renew the site's pages.

    `folder` is a published folder or any part of one. `options` are those of the added metrics, as
    in `score`, and the other arguments are those of `verify`.
    It returns a line for each record that could not be brought up to date.

    >>> import textgen_bench as tgb
    >>> grid = tgb.Grid(models="ngram", datasets="scenes[size=100]", metrics="bleu")
    >>> _ = tgb.run(grid, progress=False), tgb.publish("runs", "site")
    >>> tgb.rescore("site", metrics="entropy")
    []
    >>> all("entropy" in row.scores for row in tgb.leaderboard("site"))
    True
    """
    batches = Batches(datasets, fetch, plugins, jobs, encoding, labels)
    registry, problems = batches.registry, batches.problems
    asked = _of_samples(metrics, options or {}, registry)
    records = _read(Path(folder))
    if only is not None:
        records = of_model(records, only)
    due = {}
    for path, record in records.items():
        if record.task not in registry.tasks:
            problems.append(f"{title_of(record)}: the task {record.task} is not installed.")
        elif registry.tasks[record.task].has_outputs and not record.text_withheld:
            if is_outdated(record, registry) or lacking(record, registry, asked):
                due[path] = record
        elif older := older_metrics(record, registry):
            lack = "its samples" if record.text_withheld else "weights"
            problems.append(f"{title_of(record)}: {older[0]} needs {lack}. Repeat its run.")
    logger.info("%d of %d records are to be scored.", len(due), len(records))

    for done, (path, new) in enumerate(batches.results(partial(renewed, asked), due), 1):
        title = title_of(due[path])
        if isinstance(new, str):
            problems.append(f"{title}: {new.rstrip('.')}.")
            continue
        write_document(path / RECORD, new, MAX_RECORD_BYTES)
        logger.info("[%d/%d] %s", done, len(due), title)
        for name in sorted(due[path].metrics.keys() - new.metrics.keys()):
            logger.warning("%s: %s needs weights, so its older scores are retired.", title, name)
    # Even with nothing scored, since an interrupted call may have stopped just short of this.
    for root in {root for path, record in records.items() if (root := _site_of(path, record))}:
        publish(root, root, allow_leaks=True)  # The samples stay as they were published.
    return sorted(problems)


def _of_samples(
    metrics: str | Sequence[str] | None, options: Settings, registry: Registry
) -> Settings:
    """The metrics to add, each with its changed options."""
    names = validated(Grid, {"metrics": metrics}, "rescore").metrics
    chosen = [] if names is None else choose_metrics(registry, names, "cpu", options)
    check_settings_are_used(options, chosen)
    for spec in (choice.spec for choice in chosen):
        if spec.needs_model and names and names_metrics(names):
            raise InputError(f"Metric {spec.name} needs a trained model. Use tgbench run.")
    return {each.spec.name: dict(each.changed) for each in chosen if not each.spec.needs_model}


def _read(folder: Path) -> dict[Path, Record]:
    """A damaged record is refused, since writing it anew would give it a sound checksum."""
    try:
        records = {path: read_record(path) for path in record_folders(folder)}
    except DamagedFileError as error:
        raise InputError(f"{error}. Restore it or remove it, and then rescore.") from None
    if not records:
        raise InputError(f"{folder} holds no {RECORD}. Give a published folder or a part of one.")
    for path, record in records.items():
        root = _root_of(path, record)
        if root and root.name == "results" and (root.parent / "cells").is_dir():
            raise InputError(f"{folder} holds a run's results. Repeat the run to score them again.")
    return records


def _root_of(path: Path, record: Record) -> Path | None:
    """The folder in which the record lies at its proper place."""
    parts, place = path.resolve().parts, place_of(record).parts
    return Path(*parts[: -len(place)]) if parts[-len(place) :] == place else None


def _site_of(path: Path, record: Record) -> Path | None:
    root = _root_of(path, record)
    return root if root and is_ours(root / INDEX) else None
