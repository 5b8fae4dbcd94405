"""Score samples, beside real text."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from textgen_bench._commands.inputs import (
    AnyTexts,
    Lines,
    dataset_of,
    lines_of,
)
from textgen_bench._commands.setting import setting_of, task_of
from textgen_bench._core.dataset import Texts
from textgen_bench._core.errors import InputError, NotApplicableError
from textgen_bench._core.metric import Evaluation
from textgen_bench._core.names import AnyPath, ProtocolName, TaskName
from textgen_bench._core.specs import Better, MetricSpec
from textgen_bench._core.waiting import waiting
from textgen_bench._data.files import Source
from textgen_bench._data.samples import tokenise_samples
from textgen_bench._plan.matching import file_metrics
from textgen_bench._plugins.choices import (
    Choice,
    Settings,
    check_settings_are_used,
    choose_metrics,
    names_metrics,
)
from textgen_bench._plugins.registry import discover
from textgen_bench._plugins.spelling import split_names
from textgen_bench._store.documents import Scores
from textgen_bench._tasks import DEFAULT_TASK
from textgen_bench._tasks.measuring import Memory, combine, measure
from textgen_bench._tasks.task import Setting, Task

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class FileScores:
    file: str
    """Its path, or `samples` for texts that came from none."""
    scores: dict[str, float]
    signatures: dict[str, str]
    flags: list[str]
    count: int = 0
    """The samples that were scored."""
    intervals: dict[str, list[float]] = field(default_factory=dict)
    """The two ends, at 95% over the samples or test items, for the scores that have one."""
    real: dict[str, float] = field(default_factory=dict)
    """What as many real texts score."""
    notes: list[str] = field(default_factory=list)
    better: dict[str, Better] = field(default_factory=dict)
    headline: list[str] = field(default_factory=list)
    """The scores that a table shows unless asked for more."""


def score(
    files: AnyPath | Sequence[AnyPath],
    *,
    dataset: AnyPath | None = None,
    references: AnyPath | None = None,
    metrics: str | Sequence[str] | None = None,
    protocol: ProtocolName = "texygen",
    plugins: Sequence[AnyPath] = (),
    task: TaskName | None = None,
    tokeniser: str | None = None,
    encoding: str | None = None,
    options: Settings | None = None,
) -> list[FileScores]:
    """Score each file of samples against a dataset or a file of references.

    With `task="conditional"`, line i answers the dataset's test source i. `options` holds values
    by metric, as in `{"quality": {"model": "my/model"}}`.

    >>> import pathlib, textgen_bench as tgb
    >>> _ = pathlib.Path("mine.txt").write_text("a b c\\na b d\\n")
    >>> (result,) = tgb.score("mine.txt", dataset="scenes", metrics="self-bleu")
    >>> round(result.scores["self-bleu-2"], 4)
    0.5774
    """
    paths = [files] if isinstance(files, str | os.PathLike) else list(files)
    for path in paths:
        if not isinstance(path, os.PathLike) and _looks_like_text(path):
            raise InputError(
                f"{str(path)[:60]}: No such file. `score` takes paths, and in Python "
                "`score_texts` takes the texts themselves."
            )
    return _score(
        paths, dataset, references, metrics, protocol, plugins, task, tokeniser, encoding, options
    )


def score_texts(
    samples: Iterable[str],
    *,
    dataset: AnyTexts | Texts | None = None,
    references: AnyTexts | None = None,
    metrics: str | Sequence[str] | None = None,
    protocol: ProtocolName = "texygen",
    plugins: Sequence[AnyPath] = (),
    task: TaskName | None = None,
    tokeniser: str | None = None,
    options: Settings | None = None,
) -> FileScores:
    """As `score`, for a list or a pandas Series. `dataset` and `references` may be such too.

    >>> import textgen_bench as tgb
    >>> result = tgb.score_texts(["5 6 1 2"], references=["1 2 3 4"], metrics="bleu")
    >>> round(result.scores["bleu-2"], 4)
    0.4082
    """
    if isinstance(samples, str | os.PathLike):
        raise InputError("`score_texts` takes a list of texts. For a file, use `score`.")
    return _score(
        [samples], dataset, references, metrics, protocol, plugins, task, tokeniser, None, options
    )[0]


def _looks_like_text(given: object) -> bool:
    if not isinstance(given, str):
        return True
    path = Source.parse(given).path
    return not os.path.exists(path) and (" " in given or not path.suffix[1:].isalnum())


def _score(
    samples: Sequence[AnyTexts],
    dataset: AnyTexts | Texts | None,
    references: AnyTexts | None,
    metrics: str | Sequence[str] | None,
    protocol: ProtocolName,
    plugins: Sequence[AnyPath],
    task: TaskName | None,
    tokeniser: str | None,
    encoding: str | None,
    options: Settings | None,
) -> list[FileScores]:
    if dataset is not None and references is not None:
        raise InputError("Give either --dataset or --references, to score the samples against.")
    registry = discover(plugins)
    names = split_names(metrics) if isinstance(metrics, str) else metrics
    data = None if dataset is None else dataset_of(registry, dataset, tokeniser, encoding)
    kind, is_strict = task_of(task, data), names_metrics(names)
    has_real = dataset is not None or references is not None
    if names is None and not has_real:
        free = ", ".join(name for name, spec in registry.metrics.items() if not spec.needs_real)
        raise InputError(
            "Give either --dataset or --references, to score the samples against. "
            f"These --metrics need neither: {free}."
        )
    chosen = choose_metrics(registry, names, "cpu", options or {})
    chosen = file_metrics(chosen, data.spec if data else None, is_strict, kind, has_real)
    if kind.answers_sources and not is_strict:
        # A file has one answer for each source, which says nothing of how answers vary.
        chosen = [metric for metric in chosen if "variety" not in metric.spec.roles]
    if not chosen:
        raise InputError("No metric was named. Name one, or leave --metrics out.")
    check_settings_are_used(options or {}, chosen)

    with waiting("Reading the texts") as step:
        files = [
            lines_of(each, "samples", encoding, data, kind.answers_sources) for each in samples
        ]
        real = None if references is None else lines_of(references, "references", encoding)
        scorer = Scorer(chosen, setting_of(data, real, tokeniser, protocol), kind, is_strict, step)
        results = list(map(scorer.of, files))
    return _with_count_notes(results, chosen)


@dataclass
class Scorer:
    metrics: list[Choice[MetricSpec]]
    setting: Setting
    task: Task = DEFAULT_TASK
    is_strict: bool = False
    """If so, a metric that has no value is an error, and not a note."""
    step: Callable[[str], None] = lambda _: None
    _memory: Memory = field(default_factory=Memory)
    _real: dict[tuple[str, int], dict[str, float]] = field(default_factory=dict)

    def of(self, lines: Lines) -> FileScores:
        samples = tokenise_samples(lines.texts, lines.name, self.setting.tokeniser)
        outputs = self.task.entered(samples, self.setting, lines.name)
        evaluation = self.task.evaluation(outputs, self.setting)
        count = len(evaluation.responses or evaluation.samples)
        parts: dict[str, Scores] = {}
        real: dict[str, float] = {}
        for metric in self.metrics:
            self.step(f"Scoring {lines.name}: {metric.label}")
            try:
                parts[metric.label] = self._measure(metric, evaluation)
            except NotApplicableError as reason:
                if self.is_strict:
                    raise InputError(f"{lines.name}: no {metric.label}: {reason}") from None
                parts[metric.label] = Scores(notes=[f"no {metric.label}: {reason}"])
            else:
                real |= self._of_real_text(metric, evaluation)
        whole = combine(parts)
        notes = list(whole.notes)
        if 0 < len(evaluation.real) < count and (names := _counted(self.metrics, real)):
            notes.append(
                f"real text has only {len(evaluation.real):,} lines, which moves its {names}"
            )
        for note in whole.notes:
            logger.warning("%s: %s", lines.name, note)
        return FileScores(
            file=lines.name,
            **whole.model_dump(
                mode="json", include={"scores", "signatures", "flags", "intervals", "headline"}
            ),
            count=count,
            real={name: value for name, value in real.items() if name in whole.scores},
            notes=notes,
            better={
                name: m.spec.better(name) for m in self.metrics for name in parts[m.label].scores
            },
        )

    def _measure(self, metric: Choice[MetricSpec], evaluation: Evaluation) -> Scores:
        return measure(metric, evaluation, self.setting, self._memory.of(metric, self.setting))

    def _of_real_text(self, metric: Choice[MetricSpec], evaluation: Evaluation) -> dict[str, float]:
        count = min(len(evaluation.samples), len(evaluation.real))
        if (key := (metric.label, count)) not in self._real:
            self._real[key] = {}
            # A lone reference has no other to be held against.
            if len(evaluation.real) > 1:
                with suppress(NotApplicableError):
                    self._real[key] = self._measure(metric, evaluation.real_text(count)).scores
        return self._real[key]


def _counted(metrics: list[Choice[MetricSpec]], scores: Iterable[str]) -> str:
    """The names of the metrics that gave one of `scores`, and depend on the count."""
    stems = {score.partition("/")[0] for score in scores}
    specs = (metric.spec for metric in metrics)
    return ", ".join(s.name for s in specs if s.depends_on_count and stems & s.scores.keys())


def _with_count_notes(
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
