"""What a task asks for outputs with, for `data export --task`."""

import os
from collections.abc import Sequence

from textgen_bench._core.dataset import as_written
from textgen_bench._core.errors import InputError
from textgen_bench._core.names import AnyPath
from textgen_bench._data.opening import Encodings
from textgen_bench._plan.matching import task_on
from textgen_bench._plugins.choices import choose_dataset, corpus_of
from textgen_bench._plugins.registry import discover
from textgen_bench._scoring.real_text import RealText
from textgen_bench._scoring.scorer import TaskScorer


def asked_texts(
    dataset: AnyPath,
    task: str,
    *,
    tokeniser: str | None = None,
    encoding: Encodings = None,
    labels: str | None = None,
    plugins: Sequence[AnyPath] = (),
) -> list[str]:
    """The sources, prompts or labels that a task asks for outputs with, in its order."""
    registry = discover(plugins)
    chosen = choose_dataset(registry, os.fspath(dataset), "cpu", {}, tokeniser, encoding, labels)
    if not (spec := task_on(registry, task, chosen)).condition:
        raise InputError(f"The task {task} asks with no source, prompt or label. Leave out --task.")
    scorer = TaskScorer(spec=spec, real=RealText.of_dataset(chosen.spec, corpus_of(chosen)))
    return list(map(as_written, scorer.conditions))
