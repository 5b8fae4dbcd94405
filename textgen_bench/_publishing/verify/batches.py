"""Choose stored records, and hand each to a worker with its corpus and its samples."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TypeVar

import joblib

from textgen_bench._core.errors import InputError, unknown_name
from textgen_bench._core.names import AnyPath
from textgen_bench._data.opening import Encodings
from textgen_bench._plugins.registry import Registry, discover, discover_quietly
from textgen_bench._publishing.verify.rescoring import Rescoring
from textgen_bench._publishing.verify.sources import Corpora, UnverifiableError, samples_of
from textgen_bench._scoring.real_text import RealText
from textgen_bench._store.disk import DamagedFileError
from textgen_bench._store.documents import Record
from textgen_bench._store.samples import Sample

T = TypeVar("T")
_Batch = list[tuple[Path, Record, RealText, Sequence[Sample]]]

_MOST_IN_A_BATCH = 8
# The last real text that this process met, with all that metrics prepared for it.
_LAST: dict[tuple[str, str], RealText] = {}


class Batches:
    def __init__(
        self,
        datasets: Sequence[AnyPath],
        fetch: bool,
        plugins: Sequence[AnyPath],
        jobs: int | None,
        encoding: Encodings,
        labels: str | None,
    ) -> None:
        if jobs is not None and jobs < 1:
            raise InputError("jobs must be at least 1.")
        self._fetch, self._jobs = fetch, jobs
        self._plugins = [os.path.abspath(plugin) for plugin in plugins]
        self.registry = discover(self._plugins)
        self._corpora = Corpora(
            self.registry, [os.fspath(each) for each in datasets], encoding, labels
        )
        self.problems: list[str] = []
        """A line for each record whose corpus or samples could not be had."""

    def results(
        self, work: Callable[[Rescoring], T], records: Mapping[Path, Record]
    ) -> Iterator[tuple[Path, T]]:
        # Starting a worker takes about as long as scoring a record.
        workers = min(self._jobs or joblib.cpu_count(), max(1, len(records) // 2))
        size = max(1, min(_MOST_IN_A_BATCH, len(records) // (2 * workers)))
        calls = (
            joblib.delayed(_work_through)(work, batch, self._plugins)
            for batch in self._batches(records, size)
        )
        with joblib.parallel_config("loky", inner_max_num_threads=1):
            yield from chain.from_iterable(joblib.Parallel(workers, return_as="generator")(calls))

    def _batches(self, records: Mapping[Path, Record], size: int) -> Iterator[_Batch]:
        """A corpus travels to a worker once with each batch."""
        paths = list(records)
        for start in range(0, len(paths), size):
            batch: _Batch = []
            for path in paths[start : start + size]:
                record = records[path]
                try:
                    if (task := self.registry.tasks.get(record.task)) is None:
                        raise UnverifiableError(
                            f"the task {record.task} is not installed. Install it, if you trust it"
                        )
                    # An oracle may lie in a plugin file, which a worker has yet to load.
                    real = replace(self._corpora.of(record), oracle=None)
                    batch.append((path, record, real, samples_of(path, record, task, self._fetch)))
                except (UnverifiableError, DamagedFileError) as error:
                    self.problems.append(f"{title_of(record)}: {error}.")
            yield batch


def _work_through(
    work: Callable[[Rescoring], T], batch: _Batch, plugins: list[str]
) -> list[tuple[Path, T]]:
    registry = discover_quietly(plugins)
    return [
        (path, work(Rescoring(record, _warm(real, record, registry), samples, registry)))
        for path, record, real, samples in batch
    ]


def _warm(real: RealText, record: Record, registry: Registry) -> RealText:
    if (key := (real.data, real.tokeniser)) not in _LAST:
        _LAST.clear()
        _LAST[key] = replace(real, prepared={}, numbers={})
    dataset, last = registry.datasets.get(record.dataset_variant.name), _LAST[key]
    oracle = dataset.resolve_oracle() if dataset else None
    return replace(real, oracle=oracle, prepared=last.prepared, numbers=last.numbers)


def title_of(record: Record) -> str:
    seed = "" if record.seed is None else f", seed {record.seed}"
    return f"{record.model} on {record.dataset} ({record.protocol}, {record.preset}){seed}"


def of_model(records: Mapping[Path, Record], only: str) -> dict[Path, Record]:
    names = {path: (r.model, r.variant.name) for path, r in records.items()}
    if not (chosen := {path: records[path] for path in records if only in names[path]}):
        raise unknown_name("model", only, {plain for _, plain in names.values()})
    return chosen
