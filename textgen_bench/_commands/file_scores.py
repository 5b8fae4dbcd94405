"""The scores of one set of samples, beside those of as many real texts."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from textgen_bench._core.dataset import Sentence
from textgen_bench._core.errors import InputError, NotApplicableError
from textgen_bench._core.metric import Evaluation
from textgen_bench._core.specs import Better, MetricSpec
from textgen_bench._plugins.choices import (
    Choice,
)
from textgen_bench._scoring.measuring import combine
from textgen_bench._scoring.scorer import TaskScorer
from textgen_bench._store.documents import Scores

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class FileScores:
    file: str
    """Its path, or `samples` for texts that came from none."""
    scores: dict[str, float]
    signatures: dict[str, str]
    flags: list[str]
    count: int
    """The samples that were scored."""
    intervals: dict[str, list[float]]
    """The two ends, at 95% over the samples or test items, for the scores that have one."""
    real: dict[str, float]
    """What as many real texts score."""
    notes: list[str]
    better: dict[str, Better]
    headline: list[str]
    """The scores that a table shows unless asked for more."""


@dataclass
class FileScorer:
    scorer: TaskScorer
    metrics: list[Choice[MetricSpec]]
    is_strict: bool = False
    """If so, a metric that has no value is an error, and not a note."""
    _real: dict[tuple[str, int], dict[str, float]] = field(default_factory=dict)

    def of(
        self,
        name: str,
        samples: Sequence[Sentence],
        conditions: Sequence[str] | None,
        step: Callable[[str], None],
    ) -> FileScores:
        """`conditions` are the samples' own labels or prompts, if they have any."""
        scorer = self.scorer
        outputs = scorer.entered(samples, name) if conditions is None else samples
        evaluation = scorer.evaluation(outputs, conditions=conditions)
        count = len(evaluation.responses or evaluation.samples)
        parts: dict[str, Scores] = {}
        real: dict[str, float] = {}
        real_text = cache(evaluation.real_text)
        for metric in self.metrics:
            step(f"Scoring {name}: {metric.label}")
            try:
                parts[metric.label] = scorer.measure(metric, evaluation)
            except NotApplicableError as reason:
                if self.is_strict:
                    raise InputError(f"{name}: no {metric.label}: {reason}") from None
                parts[metric.label] = Scores(notes=[f"no {metric.label}: {reason}"])
            else:
                real |= self._of_real_text(metric, evaluation, real_text)
        whole = combine(parts)
        notes = list(whole.notes)
        if 0 < len(evaluation.real) < count and (names := _counted(self.metrics, real)):
            notes.append(
                f"real text has only {len(evaluation.real):,} lines, which moves its {names}"
            )
        for note in whole.notes:
            logger.warning("%s: %s", name, note)
        return FileScores(
            file=name,
            **whole.model_dump(
                mode="json", include={"scores", "signatures", "flags", "intervals", "headline"}
            ),
            count=count,
            real={score: value for score, value in real.items() if score in whole.scores},
            notes=notes,
            better={
                score: m.spec.better(score) for m in self.metrics for score in parts[m.label].scores
            },
        )

    def _of_real_text(
        self,
        metric: Choice[MetricSpec],
        evaluation: Evaluation,
        real_text: Callable[[int], Evaluation],
    ) -> dict[str, float]:
        count = min(len(evaluation.samples), len(evaluation.real))
        # A lone reference has no other to be held against.
        if (key := (metric.label, count)) not in self._real and len(evaluation.real) > 1:
            found = self.scorer.scores(metric, real_text(count))
            # References that do not follow from the prompts belong to other ones.
            self._real[key] = {} if "ignores-prompt" in found.flags else found.scores
        return self._real.get(key, {})


def _counted(metrics: list[Choice[MetricSpec]], scores: Iterable[str]) -> str:
    """The names of the metrics that gave one of `scores`, and depend on the count."""
    stems = {score.partition("/")[0] for score in scores}
    specs = (metric.spec for metric in metrics)
    return ", ".join(s.name for s in specs if s.depends_on_count and stems & s.scores.keys())


def with_count_notes(
    results: list[FileScores], metrics: list[Choice[MetricSpec]]
) -> list[FileScores]:
    counts = sorted({result.count for result in results})
    names = _counted(metrics, (score for result in results for score in result.scores))
    if len(counts) < 2 or not names:
        return results
    note = (
        f"the files have from {counts[0]:,} to {counts[-1]:,} samples, and these depend on the "
        f"count: {names}. Cut the files to one size before you compare those"
    )
    logger.warning("%s.", note[0].upper() + note[1:])
    return [replace(result, notes=[*result.notes, note]) for result in results]
