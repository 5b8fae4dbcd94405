"""Score any texts against real text that is prepared once."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import get_args

from textgen_bench._commands.file_scores import FileScorer, FileScores, with_count_notes
from textgen_bench._commands.inputs import (
    AnyLabels,
    AnyTexts,
    Lines,
    dataset_of,
    lines_of,
    sample_lines,
)
from textgen_bench._commands.setting import labels_of, real_text_of, task_of
from textgen_bench._core.dataset import Texts
from textgen_bench._core.errors import InputError, unknown_name
from textgen_bench._core.names import AnyPath, Device, ProtocolName, TaskName
from textgen_bench._core.waiting import waiting
from textgen_bench._data.opening import Encodings
from textgen_bench._data.samples import tokenise_samples
from textgen_bench._plan.matching import file_metrics
from textgen_bench._plugins.choices import (
    Settings,
    check_settings_are_used,
    choose_metrics,
    names_metrics,
)
from textgen_bench._plugins.registry import discover
from textgen_bench._plugins.spelling import split_names
from textgen_bench._scoring.protocols import PROTOCOLS
from textgen_bench._scoring.scorer import TaskScorer

_ONE_OR_OTHER = "Give either --dataset or --references, to score the samples against."


class Scorer:
    """Given its real text once, it scores any number of sets of samples, as in a training loop.

    The arguments are those of `score`. Real text may be a file, a list or a pandas Series.

    >>> import textgen_bench as tgb
    >>> scorer = tgb.Scorer(references=["1 2 3 4"], metrics="bleu")
    >>> [round(scorer([text]).scores["bleu-2"], 4) for text in ("5 6 1 2", "5 6 8 1")]
    [0.4082, 0.0913]
    """

    def __init__(
        self,
        *,
        dataset: AnyTexts | Texts | None = None,
        references: AnyTexts | None = None,
        metrics: str | Sequence[str] | None = None,
        protocol: ProtocolName = "texygen",
        plugins: Sequence[AnyPath] = (),
        task: TaskName | None = None,
        tokeniser: str | None = None,
        encoding: Encodings = None,
        options: Settings | None = None,
        labels: str | None = None,
        prompts: AnyTexts | None = None,
        device: Device = "cpu",
    ) -> None:
        if dataset is not None and references is not None:
            raise InputError(_ONE_OR_OTHER)
        if protocol not in PROTOCOLS:
            raise unknown_name("protocol", protocol, PROTOCOLS)
        if device not in get_args(Device):
            raise unknown_name("device", device, get_args(Device))
        registry = discover(plugins)
        names = split_names(metrics) if isinstance(metrics, str) else metrics
        has_real = dataset is not None or references is not None
        if names is None and not has_real:
            free = ", ".join(name for name, spec in registry.metrics.items() if not spec.needs_real)
            raise InputError(f"{_ONE_OR_OTHER} These --metrics need neither: {free}.")
        chosen = choose_metrics(registry, names, "cpu", options or {})
        real, column = None, labels
        if references is not None:
            real = lines_of(references, "references", encoding, labels=labels)
            if real.labels:
                # A classifier needs real texts to learn from, and others to be tested on.
                dataset, real, column = list(zip(real.texts, real.labels, strict=True)), None, None
        data = (
            None if dataset is None else dataset_of(registry, dataset, tokeniser, encoding, column)
        )
        spec = task_of(registry, task, data, prompts is not None)
        is_strict = names_metrics(names)
        chosen = file_metrics(chosen, spec, data.spec if data else None, is_strict, has_real)
        if spec.condition == "source" and not is_strict:
            # A file has one answer for each source, which says nothing of how answers vary.
            chosen = [metric for metric in chosen if "variety" not in metric.spec.roles]
        if not chosen:
            raise InputError("No metric was named. Name one, or leave --metrics out.")
        check_settings_are_used(options or {}, chosen)

        self._data, self._encoding, self._column, self._task = data, encoding, labels, task
        self._prompts = None if prompts is None else lines_of(prompts, "prompts", encoding)
        real_text = real_text_of(data, real, tokeniser, self._prompts)
        scorer = TaskScorer(spec=spec, real=real_text, protocol=protocol, device=device)
        self._files = FileScorer(scorer, chosen, is_strict)

    def __call__(self, samples: AnyTexts, *, labels: AnyLabels = None) -> FileScores:
        """Labelled samples are `(text, label)` pairs, or have their `labels` beside them."""
        return self._scores(*self._read(samples, labels))

    def _of_each(self, files: Sequence[AnyTexts], labels: AnyLabels = None) -> list[FileScores]:
        """A bad file is refused before any is scored."""
        with waiting("Reading the texts") as step:
            read = [self._read(each, labels) for each in files]
            return with_count_notes(
                [self._scores(*each, step) for each in read], self._files.metrics
            )

    def _scores(
        self,
        lines: Lines,
        conditions: Sequence[str] | None,
        step: Callable[[str], None] = lambda _: None,
    ) -> FileScores:
        samples = tokenise_samples(lines.texts, lines.name, self._files.scorer.real.tokeniser)
        return self._files.of(lines.name, samples, conditions, step)

    def _read(self, samples: AnyTexts, labels: AnyLabels) -> tuple[Lines, Sequence[str] | None]:
        """The samples, and the conditions that came with them."""
        scorer = self._files.scorer
        lines = sample_lines(
            samples,
            self._encoding,
            self._data,
            scorer.spec.is_answered_by_line,
            self._column if labels is None else labels,
            self._prompts,
        )
        if lines.labels and scorer.spec.condition != "label" and self._task is None:
            raise InputError(
                f"{lines.name} has labels, and the real text has none. Give real text with labels."
            )
        if self._prompts:
            return lines, self._prompts.texts
        answers = replace(lines, texts=scorer.without_prompts(lines.texts, lines.name))
        return answers, labels_of(lines, scorer.spec, scorer.real.corpus)
