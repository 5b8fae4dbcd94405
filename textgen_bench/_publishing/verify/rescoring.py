"""Compute one record's scores again from its samples, and say where the record differs."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.util import find_spec
from itertools import zip_longest

from textgen_bench._core.dataset import Corpus, Sentence
from textgen_bench._core.errors import TgbenchError, describe
from textgen_bench._core.metric import Evaluation
from textgen_bench._core.names import REAL_TEXT
from textgen_bench._core.specs import MetricSpec
from textgen_bench._data.samples import tokenise_sample
from textgen_bench._execution.diagnosing import diagnosis_of
from textgen_bench._plugins.choices import Choice, choose, revision_in
from textgen_bench._plugins.registry import Registry
from textgen_bench._publishing.verify.sources import UnverifiableError, refuse_text_options
from textgen_bench._scoring.real_text import RealText
from textgen_bench._scoring.scorer import TaskScorer
from textgen_bench._store.documents import EDITION, Fingerprint, Record, Scores
from textgen_bench._store.samples import Redacted, Sample, Written, corpus_places
from textgen_bench._store.upgrade import tokenise_format_1_sample

_SPREADS = {
    "per_query": "other values per query",
    "intervals": "another interval",
    "resamples": "other resamples",
}


@dataclass(frozen=True)
class Rescoring:
    record: Record
    real: RealText
    samples: Sequence[Sample]
    registry: Registry

    def problems(self) -> list[str]:
        try:
            return list(self._problems())
        except TgbenchError as error:
            return [str(error)]
        except Exception as error:
            return [f"it cannot be scored: {describe(error)}"]

    def measured(self) -> dict[str, Scores]:
        """What its metrics of samples give, with any interval by batch means that it states."""
        scorer, evaluation, stated = self.scorer, self.evaluation, self.record.intervals
        return {
            name: scorer.with_intervals(each, evaluation, scorer.scores(each, evaluation), stated)
            for name, each in self._metrics.items()
            if not each.spec.needs_model
        }

    @cached_property
    def _unchecked(self) -> set[str]:
        specs = self.registry.metrics
        return {
            name
            for name, was in self.record.metrics.items()
            if is_older(specs.get(name), was) or not is_installed(specs.get(name))
        }

    @cached_property
    def _metrics(self) -> dict[str, Choice[MetricSpec]]:
        names = (name for name in self.record.metrics if name not in self._unchecked)
        return {name: _chosen(self.registry, self.record, name) for name in names}

    def _problems(self) -> Iterator[str]:
        record, metrics, found = self.record, self._metrics, self.measured()
        owners = {s: metrics[name].spec for name, part in found.items() for s in part.scores}
        for name, part in found.items():
            yield from _differences(record, part, metrics[name].spec.tolerance)
        for score in record.scores.keys() - owners.keys():
            name = _metric_behind(self.registry, record, score)
            spec = self.registry.metrics.get(name)
            if name not in record.metrics or not (
                name in self._unchecked or (spec and spec.needs_model)
            ):
                yield f"{score} is in the record, and none of its metrics gives that score"
            elif spec:
                owners[score] = spec
        yield from _wrong_claims(record, owners, found)
        if record.diagnosis is not None and record.edition >= EDITION:
            fresh = diagnosis_of(record, self.evaluation.samples, self.scorer) or []
            # Of a private corpus's findings, `publish` leaves out those that quote too much.
            if record.diagnosis != [f for f in fresh if record.public or f in record.diagnosis]:
                yield "its diagnosis is not the one that its samples give"
        if record.fingerprint and record.fingerprint != self.fingerprint:
            yield "its fingerprint is not the one that its samples give"

    @cached_property
    def fingerprint(self) -> Fingerprint | None:
        return self.scorer.fingerprint(self.evaluation.samples)

    @cached_property
    def scorer(self) -> TaskScorer:
        record, spec = self.record, self.registry.tasks[self.record.task]
        if (revision := choose(spec, "cpu", {}).revision) != record.task_revision:
            raise UnverifiableError(
                f"it ran version {record.task_revision} of the task {spec.name}, and this is "
                f"{revision}. Repeat its run"
            )
        if record.several_targets and not self.real.several_targets:
            raise UnverifiableError("it uses several targets, and its dataset allows one")
        return TaskScorer.of_record(record, spec, self.real)

    @cached_property
    def evaluation(self) -> Evaluation:
        record, scorer, stored = self.record, self.scorer, self.samples
        is_cited = record.origin and not record.samples_sha256
        if is_cited:
            texts = [each.text for each in stored if isinstance(each, Written)]
            stored = [Written(text=text) for text in scorer.without_prompts(texts, record.model)]
        samples = _sentences(stored, scorer.corpus, record)
        if record.origin and is_cited:
            samples = scorer.entered(samples, record.origin.name)
        if record.model == REAL_TEXT:
            evaluation = scorer.real_text()
            if record.samples_sha256 and list(evaluation.samples) != samples:
                raise UnverifiableError("its samples are not the protocol's draw of real text")
        else:
            labels = record.origin.labels if record.origin else None
            if labels and len(labels) != len(samples):
                raise UnverifiableError(f"it has {len(samples)} samples and {len(labels)} labels")
            evaluation = scorer.evaluation(samples, record.decoding, labels or None)
        if len(evaluation.samples) != record.sample_count:
            raise UnverifiableError(
                f"it states {record.sample_count} samples, and has {len(evaluation.samples)}"
            )
        return evaluation


def is_installed(metric: MetricSpec | None) -> bool:
    return metric is not None and all(map(find_spec, metric.requires))


def is_older(metric: MetricSpec | None, version: str) -> bool:
    """Its code is gone. Its rows rank apart, so claiming one gains no place on today's board."""
    revision = revision_in(version)
    return bool(metric and revision.isdecimal() and 0 < int(revision) < (metric.revision or 0))


def _chosen(registry: Registry, record: Record, name: str) -> Choice[MetricSpec]:
    options = record.metric_options.get(name, {})
    refuse_text_options(registry.metrics[name], options)
    metric = choose(registry.metrics[name], record.preset, options)
    # Its options are the record's own, so one that the metric has gained since is no difference.
    if metric.revision != revision_in(record.metrics[name]):
        raise UnverifiableError(
            f"it was scored by {name} {record.metrics[name]}, and this is {metric.version}. "
            "Repeat its run to score it again"
        )
    return metric


def _sentences(samples: Sequence[Sample], corpus: Corpus, record: Record) -> list[Sentence]:
    known = corpus_places(corpus)
    sentences = []
    tokens_of = (
        partial(tokenise_sample, tokeniser=corpus.tokeniser)
        if record.scored_in > 1
        else tokenise_format_1_sample
    )
    for line, sample in enumerate(samples, 1):
        if isinstance(sample, Written):
            sentences.append(tokens_of(sample.text))
            if record.samples_sha256 and sentences[-1] in known:
                raise UnverifiableError(f"sample {line} spells out a sentence of the corpus")
            continue
        try:
            sentences.append(
                tokens_of(sample.text(corpus))
                if isinstance(sample, Redacted)
                else sample.sentence(corpus)
            )
        except IndexError:
            raise UnverifiableError(f"sample {line} points past the end of the corpus") from None
    return sentences


def _differences(record: Scores, found: Scores, tolerance: float) -> Iterator[str]:
    for score, value in found.scores.items():
        for field, words in _SPREADS.items():
            stored, fresh = (getattr(each, field).get(score, ()) for each in (record, found))
            pairs = zip_longest(stored, fresh, fillvalue=math.nan)
            # A score stored before its metric gave intervals has neither them nor resamples.
            is_due = field == "per_query" or score in record.intervals | record.resamples
            if is_due and not all(math.isclose(*pair, abs_tol=tolerance) for pair in pairs):
                yield f"{score} has {words} than its samples give"
        if (stated := record.scores.get(score)) is None:
            yield f"{score} is missing from the record, and its samples give {value:.8g}"
        elif not math.isclose(stated, value, abs_tol=tolerance):
            # A library's version, which signatures name, is the likeliest honest cause.
            theirs = record.signatures.get(score, "").split("|")
            ours = [field for field in found.signatures[score].split("|") if field not in theirs]
            hint = f" (signed here with {', '.join(ours)})" if ours else ""
            yield f"{score} is {stated:.8g} in the record, and its samples give {value:.8g}{hint}"


def _metric_behind(registry: Registry, record: Record, score: str) -> str:
    """The one that declares it. Only where none does can a signature name one, or else nothing."""
    declared = {name: metric.name for metric in registry.metrics.values() for name in metric.scores}
    signer = record.signer(score)
    unclaimed = "" if signer in declared.values() else signer
    return declared.get(score) or declared.get(score.partition("/")[0], unclaimed)


def _wrong_claims(
    record: Record, owners: Mapping[str, MetricSpec], found: Mapping[str, Scores]
) -> Iterator[str]:
    """Flags and directions decide ranks as much as scores do."""
    described = {name: each.about.better for name, each in record.descriptions.by_score().items()}
    for score, owner in owners.items():
        if score in record.scores and described.get(score) != owner.better(score):
            yield f"the record does not say that {owner.better(score)} is better for {score}"
        if owner.needs_model != (score in record.self_reported):
            yield f"{score} must {'' if owner.needs_model else 'not '}be marked as self-reported"
    raised = {flag for part in found.values() for flag in part.flags}
    for flag in sorted(raised - {*record.flags}):
        yield f"its samples are flagged {flag}, and the record is not"
