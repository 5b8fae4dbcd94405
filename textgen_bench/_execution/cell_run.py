"""Take one cell through its stages, computing only those that are not stored."""

import hashlib
import logging
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import Any

from textgen_bench._core.capabilities import Metered
from textgen_bench._core.errors import NotApplicableError, describe
from textgen_bench._core.metric import Evaluation
from textgen_bench._core.model import Model
from textgen_bench._core.names import TaskName
from textgen_bench._data.samples import tokenise_sample, tokenise_samples
from textgen_bench._execution.diagnosing import diagnosis_of
from textgen_bench._execution.examples import showing
from textgen_bench._execution.fitting import Report, fit_and_save
from textgen_bench._execution.stages import Stages
from textgen_bench._plan.cell import CELL, Plugin
from textgen_bench._store.corpora import read_corpus
from textgen_bench._store.disk import write_bytes, write_document
from textgen_bench._store.documents import EDITION, Fit, Measured, Record, Scores, Showing
from textgen_bench._store.limits import require_publishable
from textgen_bench._store.records import MAX_RECORD_BYTES, RECORD, SAMPLES
from textgen_bench._store.upgrade import tokenise_format_1_sample
from textgen_bench._tasks import TASKS
from textgen_bench._tasks.measuring import combine, measure
from textgen_bench._tasks.task import Setting, Task

logger = logging.getLogger(__name__)

_TRAINING_SHARE = 0.9


class CellRun:
    def __init__(self, stages: Stages, report: Report) -> None:
        self._stages = stages
        self._cell = cell = stages.cell
        self._report = report
        tags = None if cell.tags_file is None else stages.out / cell.tags_file
        self._corpus = read_corpus(stages.out / cell.tokens_file, tags)

    def run(self) -> None:
        fit = (self._stages.fit() or self._train()) if self._cell.trains else None
        for task in self._cell.metrics:
            self._write_record(task, fit)

    def _train(self) -> Fit:
        def report(done: float, message: str, is_news: bool = False) -> None:
            self._report(done * _TRAINING_SHARE, message, is_news)

        return fit_and_save(self._stages.new_model(), self._corpus, self._stages, report)

    @cached_property
    def _model(self) -> Model[Any]:
        """Always read back from disk, so that a resumed run scores what an unbroken one does."""
        model = self._stages.new_model()
        model.load(self._stages.weights)
        return model

    def _outputs(self, task: Task, setting: Setting) -> tuple[Evaluation, bytes | None]:
        """What the task's metrics see, and the outputs as they are published."""
        cell, stages = self._cell, self._stages
        if not task.has_outputs:
            return task.evaluation([], setting), None
        if cell.is_real_text:
            evaluation = task.real_outputs(setting)
            texts = [" ".join(sample) for sample in evaluation.samples]
        else:
            texts, count = stages.outputs(task.name) or [], task.output_count(setting)
            if cell.trains and len(texts) != count:
                self._report(_TRAINING_SHARE, f"drawing {count} samples")
                texts = task.draw(self._model, setting)
                require_publishable(texts, cell.label)
                stages.write_outputs(task.name, texts)
            evaluation = task.evaluation(
                tokenise_samples(texts, cell.title, setting.tokeniser), setting
            )
        is_cited = cell.origin and cell.origin.url
        return evaluation, None if is_cited else task.packed(evaluation.samples, texts, setting)

    def _measure(
        self, task: TaskName, metric: Plugin, evaluation: Evaluation, setting: Setting
    ) -> Scores:
        cell, stages = self._cell, self._stages
        choice = stages.chosen(stages.registry.metrics, metric)
        if choice.spec.needs_model:
            evaluation = replace(evaluation, model=self._model, tagger=stages.tagger())
        files = []

        def keep(name: str, text: str) -> None:
            write_bytes(self._stages.out / cell.record_folder(task) / name, text.encode())
            files.append(name)

        try:
            scores = measure(choice, evaluation, setting, partial(stages.cached, metric), keep)
        except NotApplicableError as reason:
            logger.warning("%s: no %s: %s", cell.title, metric.name, reason)
            scores = Scores(notes=[f"no {metric.name}: {reason}"])
        stored = Measured(**scores.model_dump(), files=files, edition=EDITION)
        write_document(self._stages.scores_file(metric.name, metric.version), stored)
        return scores

    def _showing(self, task: TaskName, earlier: Record | None) -> Showing:
        """Made once for each edition. A model is loaded for it only to renew older examples."""
        cell, specs = self._cell, self._stages.registry.metrics
        had = earlier.showing if earlier else Showing()
        is_outdated = earlier is not None and earlier.edition < EDITION and bool(had.examples)
        if had != Showing() and not is_outdated:
            return had
        needed = (specs[metric.name].needs_model for metric in cell.metrics[task])
        if "_model" in vars(self) or is_outdated or any(needed):
            try:
                if isinstance(self._model, Metered):
                    return had
                return showing(
                    self._model, self._corpus, self._stages.tagger(), cell.prompts, TASKS[task]
                )
            except Exception as error:  # No score depends on them.
                logger.warning("%s: its page gets no examples: %s", cell.title, describe(error))
        return had

    def _diagnosed(self, record: Record, evaluation: Evaluation, earlier: Record | None) -> Record:
        known = None
        if earlier and (earlier.edition, earlier.samples_sha256) == (
            EDITION,
            record.samples_sha256,
        ):
            known = earlier.diagnosis
        found = diagnosis_of(record, evaluation.samples, self._corpus) if known is None else known
        return record.model_copy(update={"diagnosis": found})

    def _about_metrics(
        self, parts: dict[str, Scores], asked: dict[str, Plugin], earlier: Record | None
    ) -> dict[str, Any]:
        """What each metric's plugin says of it. For one that is gone, the earlier record does."""
        specs = self._stages.registry.metrics
        owners = {score: specs.get(name) for name, part in parts.items() for score in part.scores}
        options = earlier.metric_options if earlier else {}
        options = options | {
            name: dict(self._stages.chosen(specs, metric).changed) for name, metric in asked.items()
        }
        return {
            "metric_options": {name: options[name] for name in parts if options.get(name)},
            "better": {
                score: spec.better(score)
                if spec
                else (earlier and earlier.better.get(score)) or "higher"
                for score, spec in owners.items()
            },
            "self_reported": [
                score
                for score, spec in owners.items()
                if (spec.needs_model if spec else earlier and score in earlier.self_reported)
            ],
        }

    def _write_record(self, task: TaskName, fit: Fit | None) -> None:
        cell, stages = self._cell, self._stages
        folder = stages.out / cell.record_folder(task)
        earlier = stages.record(task)
        setting = stages.setting(task, self._corpus)
        evaluation, samples = self._outputs(TASKS[task], setting)
        checksum = hashlib.sha256(samples).hexdigest() if samples else None
        self._report((1 + _TRAINING_SHARE) / 2, "")
        # A run with fewer metrics adds to the record, and takes nothing from it.
        asked = {metric.name: metric for metric in cell.metrics[task]}
        versions = {name: metric.version for name, metric in asked.items()}
        versions |= {
            n: v for n, v in (earlier.metrics if earlier else {}).items() if n not in asked
        }
        # Format 1 scored a model's marks as words.
        texts = stages.outputs(task) if earlier and earlier.scored_in == 1 else None
        has_new_tokens = any(
            tokenise_format_1_sample(t) != tokenise_sample(t, setting.tokeniser)
            for t in texts or ()
        )
        parts: dict[str, Scores] = {}
        for name, version in versions.items():
            if name in asked and (
                has_new_tokens or not stages.has_current_scores(task, asked[name])
            ):
                parts[name] = self._measure(task, asked[name], evaluation, setting)
            elif not has_new_tokens and (stored := stages.scores(task, name, version)):
                parts[name] = stored
        whole, tagger = combine(parts), cell.tagger
        record = Record(
            **whole.model_dump(exclude={"notes"}),
            notes=[*(fit.notes if fit else ()), *whole.notes],
            model=cell.label,
            variant=cell.variant,
            qualifier=cell.qualifier,
            dataset_variant=cell.dataset_variant,
            options=cell.model.options,
            revision=cell.model.revision,
            dataset=cell.dataset,
            data=cell.data,
            public=cell.public,
            tokeniser=setting.tokeniser,
            task=task,
            protocol=setting.protocol,
            preset=cell.preset,
            seed=cell.seed,
            device=cell.device,
            cell=cell.id,
            recipe=cell.recipe,
            metrics={name: versions[name] for name in parts},
            **self._about_metrics(parts, asked, earlier),
            tagger_options={tagger.name: tagger.options} if tagger and tagger.options else {},
            decoding=evaluation.decoding,
            sweep=cell.sweep,
            origin=cell.origin,
            sample_count=len(evaluation.samples),
            samples_sha256=checksum,
            fingerprint=TASKS[task].fingerprint(evaluation.samples, setting),
            training=fit.summary if fit else None,
            showing=self._showing(task, earlier),
            ratings=earlier.ratings if earlier and earlier.samples_sha256 == checksum else [],
            edition=EDITION,
            created=datetime.now(UTC),
        )
        record = self._diagnosed(record, evaluation, earlier).described(stages.registry)
        if samples:
            write_bytes(folder / SAMPLES, samples)
        if cell.trains:
            write_document(folder / CELL, cell)
        write_document(folder / RECORD, record, MAX_RECORD_BYTES)
