"""Compute one record's scores again from its samples, and say where the record differs."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import zip_longest

from textgen_bench._core.dataset import Corpus, Sentence
from textgen_bench._core.errors import NotApplicableError, TgbenchError, describe
from textgen_bench._core.metric import Evaluation
from textgen_bench._core.names import REAL_TEXT
from textgen_bench._core.specs import MetricSpec
from textgen_bench._data.samples import tokenise_sample
from textgen_bench._execution.diagnosing import diagnosis_of
from textgen_bench._plugins.choices import Choice, choose, revision_in
from textgen_bench._plugins.registry import Registry
from textgen_bench._publishing.verify.portions import interval_from_portions
from textgen_bench._publishing.verify.sources import Data, UnverifiableError, refuse_text_options
from textgen_bench._store.documents import Fingerprint, Record, Scores
from textgen_bench._store.samples import Pieced, Sample, Written, corpus_places
from textgen_bench._store.upgrade import tokenise_format_1_sample
from textgen_bench._tasks import TASKS
from textgen_bench._tasks.measuring import Memory, combine, measure
from textgen_bench._tasks.task import Setting
from textgen_bench.stats import Interval

# What metrics keep about a corpus, for the next record that this process takes.
_MEMORY = Memory()
_SPREADS = {
    "per_query": "other values per query",
    "intervals": "another interval",
    "resamples": "other resamples",
}


@dataclass(frozen=True)
class Rescoring:
    record: Record
    data: Data
    samples: Sequence[Sample]
    registry: Registry

    def problems(self) -> list[str]:
        try:
            return list(self._problems())
        except TgbenchError as error:
            return [str(error)]
        except Exception as error:
            return [f"it cannot be scored: {describe(error)}"]

    def at(self, count: int) -> Scores:
        """What its metrics of samples give for a fixed draw of that many."""
        return combine(self.measured(count))

    def with_interval(self, score: str) -> Record:
        """The record, with an interval from portions of its samples if the metric bears that."""
        record = self.record
        signer = record.signatures.get(score, "").partition(":")[0]

        def given(found: Scores, count: int) -> dict[str, object]:
            ends = signer in self._metrics and self._interval(signer, score, found, count)
            return {"intervals": found.intervals | ({score: ends} if ends else {})}

        at_count = {
            n: each.model_copy(update=given(each, n)) for n, each in record.at_count.items()
        }
        return record.model_copy(update=given(record, record.sample_count) | {"at_count": at_count})

    def _interval(self, name: str, score: str, found: Scores, count: int) -> Interval | None:
        metric = self._metrics[name]
        return interval_from_portions(
            found.scores[score],
            self.evaluation.subsample(count),
            lambda portion: _measure(metric, portion, self.setting).scores.get(score),
            metric.spec.limits.get(score) or metric.spec.limits.get(score.partition("/")[0]),
        )

    def _to_check(self, stated: Scores, count: int) -> dict[str, Scores]:
        """Also the intervals from portions, where the record states any."""
        found = self.measured(count)
        for name, part in found.items():
            for score in (stated.intervals.keys() & part.scores.keys()) - part.intervals.keys():
                if ends := self._interval(name, score, part, count):
                    part.intervals[score] = ends
        return found

    @cached_property
    def _older(self) -> set[str]:
        specs = self.registry.metrics
        return {name for name, was in self.record.metrics.items() if is_older(specs.get(name), was)}

    @cached_property
    def _metrics(self) -> dict[str, Choice[MetricSpec]]:
        names = (name for name in self.record.metrics if name not in self._older)
        return {name: _chosen(self.registry, self.record, name) for name in names}

    def measured(self, count: int) -> dict[str, Scores]:
        metrics = {name: each for name, each in self._metrics.items() if not each.spec.needs_model}
        evaluation = self.evaluation.subsample(count)
        return {name: _measure(each, evaluation, self.setting) for name, each in metrics.items()}

    def _problems(self) -> Iterator[str]:
        record, registry, older, metrics = self.record, self.registry, self._older, self._metrics
        found = self._to_check(record, record.sample_count)
        for count, stated in record.at_count.items():
            if not 0 < count < record.sample_count:
                raise UnverifiableError(f"it cannot have scores at {count} samples")
            fewer = self._to_check(stated, count)
            for name, part in fewer.items():
                faults = _differences(stated, part, metrics[name].spec.tolerance)
                yield from (f"at {count} samples, {fault}" for fault in faults)
            whole = combine(fewer)
            unearned = (_owner_of(registry, s) for s in stated.scores.keys() - whole.scores.keys())
            if not older.issuperset(unearned) or {*whole.flags} - {*stated.flags}:
                yield f"at {count} samples, it has other scores or flags than its samples give"
        owners = {s: metrics[name].spec for name, part in found.items() for s in part.scores}
        for name, part in found.items():
            yield from _differences(record, part, metrics[name].spec.tolerance)
        for score in record.scores.keys() - owners.keys():
            if (owner := _unchecked_owner(registry, record, score, older)) is None:
                yield f"{score} is in the record, and none of its metrics gives that score"
            else:
                owners[score] = owner
        yield from _wrong_marks(record, owners, found)
        if record.diagnosis is not None and record.diagnosis != diagnosis_of(
            record, self.evaluation.samples, self.data.corpus
        ):
            yield "its diagnosis is not the one that its samples give"
        if record.fingerprint and record.fingerprint != self.fingerprint:
            yield "its fingerprint is not the one that its samples give"

    @cached_property
    def fingerprint(self) -> Fingerprint | None:
        return TASKS[self.record.task].fingerprint(self.evaluation.samples, self.setting)

    @cached_property
    def setting(self) -> Setting:
        record, dataset = self.record, self.registry.datasets.get(self.data.name)
        return Setting(
            against=self.data.corpus,
            data=record.data,
            tokeniser=self.data.corpus.tokeniser,
            protocol=record.protocol,
            preset=record.preset,
            seed=record.seed or 0,
            decoding=record.decoding,
            oracle=dataset.resolve_oracle() if dataset else None,
        )

    @cached_property
    def evaluation(self) -> Evaluation:
        record, task, setting = self.record, TASKS[self.record.task], self.setting
        samples = _sentences(self.samples, setting.corpus, record)
        if record.origin and not record.samples_sha256:
            samples = task.entered(samples, setting, record.origin.name)
        if record.model == REAL_TEXT:
            evaluation = task.real_outputs(setting)
            if list(evaluation.samples) != samples:
                raise UnverifiableError("its samples are not the protocol's draw of real text")
        else:
            evaluation = task.evaluation(samples, setting)
        if len(evaluation.samples) != record.sample_count:
            raise UnverifiableError(
                f"it states {record.sample_count} samples, and has {len(evaluation.samples)}"
            )
        return evaluation


def _measure(metric: Choice[MetricSpec], evaluation: Evaluation, setting: Setting) -> Scores:
    try:
        return measure(metric, evaluation, setting, _MEMORY.of(metric, setting))
    except NotApplicableError as reason:
        return Scores(notes=[f"no {metric.spec.name}: {reason}"])


def is_older(metric: MetricSpec | None, version: str) -> bool:
    """Its code is gone. Its rows rank apart, so claiming one gains no place on today's board."""
    revision = revision_in(version)
    return bool(metric and revision.isdecimal() and 0 < int(revision) < (metric.revision or 0))


def _chosen(registry: Registry, record: Record, name: str) -> Choice[MetricSpec]:
    if name not in registry.metrics:
        raise UnverifiableError(f"the metric {name} is not installed. Install it, if you trust it")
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
        partial(tokenise_sample, tokeniser=record.tokeniser)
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
                if isinstance(sample, Pieced)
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


def _owner_of(registry: Registry, score: str) -> str:
    """The name of the metric that declares it, or else nothing."""
    declared = {name: metric.name for metric in registry.metrics.values() for name in metric.scores}
    return declared.get(score) or declared.get(score.partition("/")[0], "")


def _unchecked_owner(
    registry: Registry, record: Record, score: str, older: set[str]
) -> MetricSpec | None:
    """The record's metric that gave `score` from weights or in an older version.

    A signature cannot claim another's.
    """
    owner = registry.metrics.get(_owner_of(registry, score))
    if owner is None:
        signer = registry.metrics.get(record.signatures.get(score, "").partition(":")[0])
        owner = signer if signer and not signer.scores else None
    is_unchecked = owner and (owner.needs_model or owner.name in older)
    return owner if owner and is_unchecked and owner.name in record.metrics else None


def _wrong_marks(
    record: Record, owners: Mapping[str, MetricSpec], found: Mapping[str, Scores]
) -> Iterator[str]:
    """Flags and directions decide ranks as much as scores do."""
    for score, owner in owners.items():
        if score in record.scores and record.better.get(score) != owner.better(score):
            yield f"the record does not say that {owner.better(score)} is better for {score}"
        if owner.needs_model != (score in record.self_reported):
            yield f"{score} must {'' if owner.needs_model else 'not '}be marked as self-reported"
    raised = {flag for part in found.values() for flag in part.flags}
    for flag in sorted(raised - {*record.flags}):
        yield f"its samples are flagged {flag}, and the record is not"
