"""Take one cell through its stages, computing only those that are not stored."""

import hashlib
import logging
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from textgen_bench._core.capabilities import Decoding, Metered
from textgen_bench._core.errors import NotApplicableError, describe
from textgen_bench._core.metric import Evaluation
from textgen_bench._core.model import Model
from textgen_bench._data.samples import tokenise_sample, tokenise_samples
from textgen_bench._data.tokeniser import published_name
from textgen_bench._execution.diagnosing import diagnosis_of
from textgen_bench._execution.examples import examples_of
from textgen_bench._execution.fitting import Report, fit_and_save
from textgen_bench._execution.stages import Stages
from textgen_bench._plan.cell import CELL, Plugin
from textgen_bench._scoring.measuring import combine, ranking_score
from textgen_bench._scoring.protocols import PROTOCOLS
from textgen_bench._scoring.scorer import TaskScorer
from textgen_bench._scoring.tuning import tune
from textgen_bench._store.corpora import read_corpus
from textgen_bench._store.disk import write_bytes, write_document
from textgen_bench._store.documents import (
    EDITION,
    Fit,
    Measured,
    PageExamples,
    Record,
    Scores,
    Tuning,
)
from textgen_bench._store.limits import require_publishable
from textgen_bench._store.records import MAX_RECORD_BYTES, RECORD, SAMPLES
from textgen_bench._store.upgrade import (
    format_of_rules,
    tokenise_format_1_sample,
)

logger = logging.getLogger(__name__)

_TRAINING_SHARE = 0.9


class CellRun:
    def __init__(self, stages: Stages, report: Report) -> None:
        self._stages = stages
        self._cell = cell = stages.cell
        self._report = report
        tags = None if cell.tags_file is None else stages.out / cell.tags_file
        self._corpus = read_corpus(stages.out / cell.tokens_file, tags)
        self._real = stages.real_text(self._corpus)

    def run(self) -> None:
        fit = (self._stages.fit() or self._train()) if self._cell.trains else None
        for task in self._cell.metrics:
            self._write_record(self._stages.scorer(task, self._real), fit)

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

    def _decoding(self, scorer: TaskScorer) -> tuple[Decoding | None, Tuning | None]:
        cell, stages, task = self._cell, self._stages, scorer.spec.name
        if not scorer.spec.decodes:
            return None, None
        if cell.is_real_text or PROTOCOLS[cell.protocol].decoding != "tuned":
            return cell.decoding, None
        if cell.origin:
            return None, Tuning(skipped="file")
        if (metric := cell.tasks[task].tuned_by) is None:
            is_paid = issubclass(stages.registry.models[cell.model.name].resolve(), Metered)
            return cell.decoding, Tuning(skipped="paid" if is_paid else "no-score")
        if (tuned := stages.tuned(task)) is None:
            self._report(_TRAINING_SHARE, "searching for the best temperature")
            tuned = tune(scorer, stages.chosen(stages.registry.metrics, metric), self._model)
            write_document(stages.tuning_file(task), tuned)
        return tuned.decoding, tuned.tuning

    def _outputs(
        self, scorer: TaskScorer, decoding: Decoding | None
    ) -> tuple[Evaluation, bytes | None]:
        """What the task's metrics see, and the outputs as they are published."""
        cell, stages, task = self._cell, self._stages, scorer.spec.name
        if not scorer.spec.has_outputs:
            return scorer.evaluation([]), None
        if cell.is_real_text:
            evaluation = scorer.real_text()
            if not set(self._corpus.training_file).issuperset(evaluation.samples):
                # Parts of texts would be spelled out, and `verify` can draw them again.
                return evaluation, None
            texts = [" ".join(sample) for sample in evaluation.samples]
        else:
            texts, count = stages.outputs(task) or [], len(scorer.requests)
            if cell.trains and len(texts) != count:
                self._report(_TRAINING_SHARE, f"drawing {count} samples")
                texts = scorer.draw(self._model, decoding)
                require_publishable(texts, cell.label)
                stages.write_outputs(task, texts)
            samples = tokenise_samples(texts, cell.title, self._corpus.tokeniser)
            labels = cell.origin.labels if cell.origin else None
            evaluation = scorer.evaluation(samples, decoding, labels or None)
        is_cited = cell.origin and cell.origin.url
        return evaluation, None if is_cited else scorer.packed(evaluation.samples, texts)

    def _measure(self, scorer: TaskScorer, metric: Plugin, evaluation: Evaluation) -> Scores:
        cell, stages, task = self._cell, self._stages, scorer.spec.name
        choice = stages.chosen(stages.registry.metrics, metric)
        if choice.spec.needs_model:
            evaluation = replace(evaluation, model=self._model, tagger=stages.tagger())
        files = []

        def keep(name: str, text: str) -> None:
            write_bytes(self._stages.out / cell.record_folder(task) / name, text.encode())
            files.append(name)

        try:
            scores = scorer.measure(choice, evaluation, keep)
        except NotApplicableError as reason:
            logger.warning("%s: no %s: %s", cell.title, metric.name, reason)
            scores = Scores(notes=[f"no {metric.name}: {reason}"])
        stored = Measured(**scores.model_dump(), files=files, edition=EDITION)
        write_document(self._stages.scores_file(task, metric.name, metric.version), stored)
        return scores

    def _with_interval(
        self, scorer: TaskScorer, evaluation: Evaluation, parts: dict[str, Scores]
    ) -> dict[str, Scores]:
        """A row of one seed needs an interval of its ranking score, though its metric gave none."""
        cell, stages, task = self._cell, self._stages, scorer.spec.name
        score = ranking_score(stages.registry.metrics_of(task), combine(parts), cell.rank_by)
        for metric in cell.metrics[task]:
            part = parts[metric.name]
            if score and score in part.scores and not cell.is_real_text:
                choice = stages.chosen(stages.registry.metrics, metric)
                if not choice.spec.needs_model:
                    part = scorer.with_intervals(choice, evaluation, part, [score])
                    return parts | {metric.name: part}
        return parts

    def _examples(self, scorer: TaskScorer, earlier: Record | None) -> PageExamples:
        """Made once for each edition. A model is loaded for it only to renew older examples."""
        cell, specs = self._cell, self._stages.registry.metrics
        had = earlier.showing if earlier else PageExamples()
        is_outdated = earlier is not None and earlier.edition < EDITION and bool(had.examples)
        if had != PageExamples() and not is_outdated:
            return had
        needed = (specs[metric.name].needs_model for metric in cell.metrics[scorer.spec.name])
        if "_model" in vars(self) or is_outdated or any(needed):
            try:
                if isinstance(self._model, Metered):
                    return had
                return examples_of(self._model, scorer, self._stages.tagger(), cell.prompts)
            except Exception as error:  # No score depends on them.
                logger.warning("%s: its page gets no examples: %s", cell.title, describe(error))
        return had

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

    def _write_record(self, scorer: TaskScorer, fit: Fit | None) -> None:
        cell, stages, task = self._cell, self._stages, scorer.spec.name
        folder, earlier = stages.out / cell.record_folder(task), stages.record(task)
        decoding, tuning = self._decoding(scorer)
        evaluation, samples = self._outputs(scorer, decoding)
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
            tokenise_format_1_sample(t) != tokenise_sample(t, self._corpus.tokeniser)
            for t in texts or ()
        )
        parts: dict[str, Scores] = {}
        for name, version in versions.items():
            if name in asked and (
                has_new_tokens or not stages.has_current_scores(task, asked[name])
            ):
                parts[name] = self._measure(scorer, asked[name], evaluation)
            elif not has_new_tokens and (stored := stages.scores(task, name, version)):
                parts[name] = stored
        whole, tagger = combine(self._with_interval(scorer, evaluation, parts)), cell.tagger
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
            tokeniser=published_name(self._corpus.tokeniser),
            scored_in=format_of_rules(self._corpus.tokeniser),
            task=task,
            task_revision=cell.tasks[task].revision,
            several_targets=cell.several_targets,
            protocol=scorer.protocol,
            preset=cell.preset,
            seed=cell.seed,
            device=cell.device,
            cell=cell.id,
            recipe=cell.recipe,
            metrics={name: versions[name] for name in parts},
            **self._about_metrics(parts, asked, earlier),
            tagger_options={tagger.name: tagger.options} if tagger and tagger.options else {},
            decoding=evaluation.decoding,
            tuning=tuning,
            sweep=cell.sweep if scorer.spec.decodes else None,
            origin=cell.origin,
            sample_count=len(evaluation.samples),
            samples_sha256=checksum,
            fingerprint=scorer.fingerprint(evaluation.samples),
            training=fit.summary if fit else None,
            showing=self._examples(scorer, earlier),
            ratings=earlier.ratings if earlier and earlier.samples_sha256 == checksum else [],
            edition=EDITION,
            created=datetime.now(UTC),
        )
        if earlier and (earlier.edition, earlier.samples_sha256) == (EDITION, checksum):
            diagnosis = earlier.diagnosis
        else:
            diagnosis = diagnosis_of(record, evaluation.samples, scorer)
        record = record.model_copy(update={"diagnosis": diagnosis}).described(stages.registry)
        if samples:
            write_bytes(folder / SAMPLES, samples)
        if cell.trains:
            write_document(folder / CELL, cell)
        write_document(folder / RECORD, record, MAX_RECORD_BYTES)
