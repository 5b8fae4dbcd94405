"""The one way from outputs to scores, behind `run`, `score`, `enter`, `verify` and `rescore`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeVar

from textgen_bench._core.capabilities import Decoding
from textgen_bench._core.dataset import Corpus, Sentence, as_written
from textgen_bench._core.errors import InputError, NotApplicableError, TgbenchError
from textgen_bench._core.metric import Cache, Evaluation
from textgen_bench._core.names import DEFAULT_TASK, Preset, ProtocolName
from textgen_bench._core.specs import MetricSpec, TaskSpec
from textgen_bench._data.prompts import without_own_prompts
from textgen_bench._plugins.choices import Choice
from textgen_bench._scoring.batch_means import batch_means_interval
from textgen_bench._scoring.measuring import checked_scores
from textgen_bench._scoring.protocols import PLAIN, PROTOCOLS
from textgen_bench._scoring.real_text import RealText
from textgen_bench._store.documents import Fingerprint, Record, Scores
from textgen_bench._store.fingerprints import fingerprint
from textgen_bench._store.samples import pack_samples
from textgen_bench._tasks.task import Task

T = TypeVar("T")
Keep = Callable[[str, str], object]


@dataclass(frozen=True, kw_only=True)
class TaskScorer:
    """One task on one real text, under one protocol."""

    spec: TaskSpec
    real: RealText
    protocol: ProtocolName = PLAIN
    preset: Preset = "cpu"
    seed: int = 0
    device: str = "cpu"
    count: int | None = None
    """Of outputs, if not the protocol's."""
    cache: Callable[[Choice[MetricSpec]], Cache] | None = None
    """Where a metric's numbers about real text outlive the process."""

    @classmethod
    def of_record(cls, record: Record, spec: TaskSpec, real: RealText) -> "TaskScorer":
        real = replace(real, several_targets=record.several_targets)
        scorer = cls(
            spec=spec,
            real=real,
            protocol=record.protocol,
            preset=record.preset,
            seed=record.seed or 0,
        )
        # In format 1, `quick` asked as many sources as the other presets.
        asked_more = spec.condition == "source" and record.sample_count > len(scorer.requests)
        return replace(scorer, preset="cpu") if asked_more else scorer

    @property
    def corpus(self) -> Corpus:
        assert self.real.corpus
        return self.real.corpus

    @cached_property
    def task(self) -> Task:
        count = self.count or PROTOCOLS[self.protocol].sample_count(self.corpus, self.preset)
        task: Task = self.spec.resolve()(
            corpus=self.corpus,
            count=count,
            preset=self.preset,
            several_targets=self.real.several_targets,
        )
        return task

    @cached_property
    def conditions(self) -> Sequence[Sentence]:
        return self.task.conditions()

    @cached_property
    def requests(self) -> Sequence[int]:
        return self.task.requests() if self.spec.has_outputs else ()

    @cached_property
    def _written_conditions(self) -> Sequence[str]:
        """Of each output."""
        written = list(map(as_written, self.conditions))
        return [written[place] for place in self.requests]

    def draw(self, model: Any, decoding: Decoding | None) -> list[str]:
        conditions = [self.conditions[place] for place in self.requests]
        found = list(self.task.draw(model, conditions, self.seed, decoding or Decoding()))
        if len(found) != len(conditions) or not all(isinstance(text, str) for text in found):
            kinds = ", ".join(sorted({type(text).__name__ for text in found}))
            raise TgbenchError(
                f"The model must return {len(conditions)} strings, not {len(found)} ({kinds})."
            )
        return found

    def without_prompts(self, lines: Sequence[str], origin: str) -> list[str]:
        """The lines of a file of answers, which may each echo their prompt."""
        if self.spec.condition != "prompt":
            return list(lines)
        prompts = list(map(as_written, self._answered_by(lines, origin)))
        return without_own_prompts(lines[: len(prompts)], prompts, origin)

    def entered(self, lines: Sequence[T], origin: str) -> list[T]:
        """The outputs for which the lines of a file stand."""
        if not self.spec.is_answered_by_line:
            return list(lines)
        if len(answered := self._answered_by(lines, origin)) == len(self.conditions):
            return [lines[place] for place in self.requests]
        answers = dict(zip(answered, lines, strict=False))
        return [answers[self.conditions[place]] for place in self.requests]

    def _answered_by(self, lines: Sequence[object], origin: str) -> Sequence[Sentence]:
        """A file answers every condition, or each distinct one once. Blank lines may follow."""
        conditions, distinct = self.conditions, list(dict.fromkeys(self.conditions))
        filled = max((i for i, line in enumerate(lines, 1) if _has_text(line)), default=0)
        for answered in (conditions, distinct):
            if filled <= len(answered) <= len(lines):
                return answered
        fewer = f" ({len(distinct):,} distinct)" * (len(distinct) < len(conditions))
        raise InputError(
            f"{origin} has {len(lines):,} lines, and the test split has {len(conditions):,} "
            f"{self.spec.condition}s{fewer}. Answer each line of `tgbench data export DATASET "
            f"--task {self.spec.name}`, in its order."
        )

    def evaluation(
        self,
        outputs: Sequence[Sentence],
        decoding: Decoding | None = None,
        conditions: Sequence[str] | None = None,
    ) -> Evaluation:
        """`conditions` are for outputs that came with their own, and not at the task's request."""
        if conditions is None and self.spec.condition:
            if len(outputs) != len(self.requests):
                raise TgbenchError(f"it must have {len(self.requests)} outputs")
            conditions = self._written_conditions
        if (real := self.real.references) is None:
            found = self.task.evaluation(outputs)
        else:
            found = Evaluation(
                samples=outputs,
                references={"": real},
                real=real,
                real_conditions=self.real.prompts,
                corpus=self.real.corpus,
            )
        found = replace(found, conditions=conditions or ())
        if not self.spec.decodes:
            return found
        return PROTOCOLS[self.protocol].applied(replace(found, decoding=decoding))

    @property
    def has_real_text(self) -> bool:
        return self.spec.decodes and bool(self.task.evaluation([]).real)

    def real_text(self) -> Evaluation:
        """The evaluation of the row `real-text`."""
        if not self.has_real_text:
            raise TgbenchError(f"the task {self.spec.name} has no row of real text")
        return self.evaluation([], conditions=()).real_text(len(self.requests))

    def measure(
        self, metric: Choice[MetricSpec], evaluation: Evaluation, keep: Keep | None = None
    ) -> Scores:
        """It may raise `NotApplicableError`. `keep` receives each file that the metric gives."""
        real, uses_protocol = self.real, metric.spec.uses_protocol
        if not uses_protocol:
            # Its value is stored once for all protocols, so it may see nothing of one.
            kept = ("responses", "corpus", "model", "tagger")
            evaluation = Evaluation(**{name: getattr(evaluation, name) for name in kept})
        scope = (self.spec.name, PROTOCOLS[self.protocol].references, uses_protocol)
        cached = self.cache(metric) if self.cache else partial(self._in_memory, metric)
        prefix = "" if self.spec.name == DEFAULT_TASK else f"{self.spec.name}/"
        evaluation = replace(
            evaluation,
            seed=self.seed,
            device=self.device,
            oracle=real.oracle,
            tokeniser=real.tokeniser,
            cached=lambda name, compute: cached(prefix + name, compute),
            _prepared=real.prepared.setdefault(scope, {}),
        )
        return checked_scores(metric, evaluation, self.protocol, real.data, keep)

    def scores(
        self, metric: Choice[MetricSpec], evaluation: Evaluation, keep: Keep | None = None
    ) -> Scores:
        """As `measure`, with a note where the metric has no value."""
        try:
            return self.measure(metric, evaluation, keep)
        except NotApplicableError as reason:
            return Scores(notes=[f"no {metric.spec.name}: {reason}"])

    def with_intervals(
        self, metric: Choice[MetricSpec], evaluation: Evaluation, found: Scores, of: Iterable[str]
    ) -> Scores:
        """`found`, with an interval by batch means for those scores that lack one."""
        intervals = dict(found.intervals)
        for name in (found.scores.keys() - intervals.keys()).intersection(of):
            if ends := batch_means_interval(
                found.scores[name],
                evaluation,
                partial(self._score, metric, name),
                metric.spec.limits_of(name),
            ):
                intervals[name] = ends
        return found.model_copy(update={"intervals": intervals})

    def packed(self, outputs: Sequence[Sentence], texts: Sequence[str]) -> bytes:
        """The outputs as they are stored beside their record."""
        is_paired = self.spec.condition == "source" and self.conditions == self.corpus.test.sources
        return pack_samples(outputs, texts, self.corpus, self.requests if is_paired else ())

    def fingerprint(self, outputs: Sequence[Sentence]) -> Fingerprint | None:
        return fingerprint(outputs, self.corpus, self.spec.is_answered_by_line) if outputs else None

    def _score(self, metric: Choice[MetricSpec], name: str, of: Evaluation) -> float | None:
        return self.scores(metric, of).scores.get(name)

    def _in_memory(
        self, metric: Choice[MetricSpec], name: str, compute: Callable[[], list[float]]
    ) -> list[float]:
        return self.real.cached((metric.spec.name, metric.version, name), compute)


def _has_text(line: object) -> bool:
    return bool(line.strip() if isinstance(line, str) else line)
