"""What one cell works with: its plugins, and its weights, samples, scores and records."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, cast

from filelock import BaseFileLock, FileLock

from textgen_bench._core.capabilities import Metered
from textgen_bench._core.dataset import Corpus, Tagger
from textgen_bench._core.digests import digest, file_sha256
from textgen_bench._core.errors import TgbenchError
from textgen_bench._core.model import Model
from textgen_bench._core.names import DEFAULT_TASK, TaskName
from textgen_bench._core.specs import MetricSpec, ModelSpec
from textgen_bench._execution.metering import calls_for
from textgen_bench._plan.cell import CELL, Cell, Plugin
from textgen_bench._plugins.choices import Choice, SpecT, choose
from textgen_bench._plugins.registry import Registry
from textgen_bench._scoring.real_text import RealText
from textgen_bench._scoring.scorer import TaskScorer
from textgen_bench._store.disk import (
    DamagedFileError,
    LenientReader,
    long_path,
    pack_lines,
    read_document,
    read_packed_lines,
    write_bytes,
    write_document,
)
from textgen_bench._store.documents import EDITION, Fit, Measured, Numbers, Record, Tuned
from textgen_bench._store.records import read_record
from textgen_bench._store.upgrade import EDITION_OF_FORMAT_2, OUTPUT_PREFIXES


@dataclass(frozen=True)
class Stages:
    """Each reading method gives None for a stage that has yet to be computed."""

    out: Path
    cell: Cell
    registry: Registry
    reader: LenientReader

    @property
    def folder(self) -> Path:
        return self.out / self.cell.folder

    @property
    def weights(self) -> Path:
        return self.folder / "weights"

    @property
    def cache_folder(self) -> Path:
        return self.folder / "cache"

    @property
    def fit_file(self) -> Path:
        return self.folder / "fit.json"

    def outputs_file(self, task: TaskName) -> Path:
        name = OUTPUT_PREFIXES.get(task, f"{task}-") + self._sampling(task)
        return self.folder / "samples" / f"{name}.jsonl.gz"

    def tuning_file(self, task: TaskName) -> Path:
        return self.folder / "samples" / f"tuning-{self._sampling(task)}.json"

    def shared_file(self, key: str) -> Path:
        cell = self.cell
        name = digest(key, cell.model.revision, cell.data, cell.tags_file, cell.device, cell.seed)
        return self.out / "shared" / f"{name}.checkpoint"

    def scores_file(self, task: TaskName, metric: str, version: str) -> Path:
        cell, spec = self.cell, self.registry.metrics.get(metric)
        per_protocol = spec is None or spec.uses_protocol
        scope = (cell.protocol_of(task), self._sampling(task)) if per_protocol else cell.id
        more = [cell.oracle.revision] if cell.oracle and spec and spec.needs_oracle else []
        more += [cell.tokens_file] if spec and spec.reads_text else []
        more += [] if per_protocol else filter(None, [self._extent(task)])
        more += ["several targets"] * cell.several_targets
        return self.folder / "scores" / f"{metric}-{digest(version, scope, *more)}.json"

    def cached(
        self, metric: Choice[MetricSpec], name: str, compute: Callable[[], list[float]]
    ) -> list[float]:
        spec = metric.spec
        key = digest(
            self.cell.tokens_file if spec.reads_text else self.cell.data,
            spec.name,
            metric.version,
            name,
        )
        path = self.out / "corpora" / f"numbers-{key}.json"
        if (numbers := self.reader.document(path, Numbers)) is None:
            numbers = Numbers(values=compute())
            write_document(path, numbers)
        return numbers.values

    def chosen(self, specs: Mapping[str, SpecT], planned: Plugin) -> Choice[SpecT]:
        """Results are stored under the planned revision, so no other code may compute them."""
        if (spec := specs.get(planned.name)) is None:
            raise TgbenchError(f"The worker lacks the plugin of {planned.name}. Install it there.")
        kind = "models" if isinstance(spec, ModelSpec) else "metrics"
        options = planned.options | self.cell.private.get(f"{kind}/{planned.name}", {})
        choice = choose(spec, self.cell.preset, options)
        if choice.revision != planned.revision:
            raise TgbenchError(
                f"The code of {planned.name} was edited during the run, or differs on the worker. "
                "Make them equal, and run again."
            )
        return choice

    def new_model(self) -> Model[Any]:
        model: Model[Any] = self.chosen(self.registry.models, self.cell.model).build(
            self.cell.device
        )
        model.cache_folder = self.cache_folder
        return model

    def real_text(self, corpus: Corpus) -> RealText:
        cell, datasets = self.cell, self.registry.datasets
        return RealText(
            data=cell.data,
            tokeniser=corpus.tokeniser,
            corpus=corpus,
            oracle=datasets[cell.oracle.name].resolve_oracle() if cell.oracle else None,
            several_targets=cell.several_targets,
        )

    def scorer(self, task: TaskName, real: RealText) -> TaskScorer:
        cell = self.cell
        planned = Plugin(name=task, revision=cell.tasks[task].revision)
        return TaskScorer(
            spec=self.chosen(self.registry.tasks, planned).spec,
            real=real,
            protocol=cell.protocol_of(task),
            preset=cell.preset,
            seed=cell.seed or 0,
            device=cell.device,
            cache=lambda metric: partial(self.cached, metric),
        )

    def planned_calls(self, corpus: Corpus) -> int | None:
        """None unless the model's outputs are paid for."""
        if not (
            self.cell.trains
            and issubclass(self.registry.models[self.cell.model.name].resolve(), Metered)
        ):
            return None
        model, real = cast(Metered, self.new_model()), self.real_text(corpus)
        undrawn = (task for task in self.cell.metrics if not self.outputs(task))
        return sum(calls_for(model, self.scorer(t, real), self.cell.decoding) for t in undrawn)

    def lock(self) -> BaseFileLock:
        """Held while a cell runs. The system releases it if its holder is killed."""
        return FileLock(self.out / "locks" / self.cell.weights_id)

    def fit(self) -> Fit | None:
        return self.reader.attempt(self._read_fit)

    def outputs(self, task: TaskName) -> list[str] | None:
        lines = self.reader.attempt(lambda: read_packed_lines(self.outputs_file(task)))
        return lines and [line["text"] for line in lines]

    def tuned(self, task: TaskName) -> Tuned | None:
        return self.reader.document(self.tuning_file(task), Tuned)

    def write_outputs(self, task: TaskName, texts: Iterable[str]) -> None:
        write_bytes(self.outputs_file(task), pack_lines({"text": text} for text in texts))

    def scores(self, task: TaskName, metric: str, version: str) -> Measured | None:
        found = self.reader.document(self.scores_file(task, metric, version), Measured)
        folder = long_path(self.out / self.cell.record_folder(task))
        return found if found and all((folder / name).is_file() for name in found.files) else None

    def has_current_scores(self, task: TaskName, metric: Plugin) -> bool:
        """A bundled metric may have gained intervals, with no change to its scores."""
        if (found := self.scores(task, metric.name, metric.version)) is None:
            return False
        spec = self.registry.metrics.get(metric.name)
        is_bundled = spec is not None and spec not in self.registry.third_party
        has_spread = bool(found.intervals or found.per_query)
        return found.edition >= EDITION_OF_FORMAT_2 or has_spread or not is_bundled

    def tagger(self) -> Tagger | None:
        """Imported on first use, because most scores of a model with tags need no new ones."""
        if (planned := self.cell.tagger) is None:
            return None
        return lambda sentences: self.registry.taggers[planned.name].resolve()(
            sentences, **planned.options
        )

    def record(self, task: TaskName) -> Record | None:
        record = self.reader.attempt(lambda: read_record(self.out / self.cell.record_folder(task)))
        return record if record and record.cell == self.cell.id else None

    def finished(self) -> list[Record] | None:
        """The cell's records, if they and every stage behind them are complete and sound."""
        records = []
        for task, metrics in self.cell.metrics.items():
            record = self.record(task)
            if record is None or record.edition < EDITION or not self._is_of_this_plan(record):
                return None
            if not all(
                record.metrics.get(m.name) == m.version and self.has_current_scores(task, m)
                for m in metrics
            ):
                return None
            records.append(record)
        if not self.cell.trains:
            return records
        drawn = (task for task in self.cell.metrics if self.registry.tasks[task].has_outputs)
        sampled = all(map(self.outputs, drawn))
        folders = (self.out / self.cell.record_folder(task) for task in self.cell.metrics)
        described = all(self.reader.document(folder / CELL, Cell) for folder in folders)
        return records if sampled and described and self.fit() else None

    def _is_of_this_plan(self, record: Record) -> bool:
        """What changes a record, and neither its cell's id nor its scores' files."""
        cell = self.cell
        planned = (cell.public, cell.origin, cell.tasks[record.task].revision)
        return (record.public, record.origin, record.task_revision) == planned

    def _extent(self, task: TaskName) -> str:
        """What sets a cell's outputs apart, besides their count and their decoding."""
        spec, revision = self.registry.tasks.get(task), self.cell.tasks[task].revision
        asks_less = self.cell.preset == "quick" and spec and spec.has_outputs and not spec.decodes
        return "-quick" * bool(asks_less) + f"-{revision}" * (revision != "1")

    def _sampling(self, task: TaskName) -> str:
        cell, planned = self.cell, self.cell.tasks[task]
        if not planned.decodes:
            return cell.id + self._extent(task)
        more: list[object] = [] if task == DEFAULT_TASK else [task, cell.tokens_file]
        more += filter(
            None, [self._extent(task), planned.tuned_by and planned.tuned_by.model_dump()]
        )
        return digest(cell.id, cell.sample_count, cell.decoding and asdict(cell.decoding), *more)

    def _read_fit(self) -> Fit:
        fit = read_document(self.fit_file, Fit)
        for name, checksum in fit.files.items():
            if file_sha256(self.weights / name) != checksum:
                raise DamagedFileError(self.weights / name)
        return fit
