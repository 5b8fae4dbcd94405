"""The task and the real text of samples that were made elsewhere."""

import logging
from dataclasses import replace

from textgen_bench._commands.inputs import Lines
from textgen_bench._core.dataset import Corpus, as_written
from textgen_bench._core.errors import InputError, unknown_name
from textgen_bench._core.names import DEFAULT_TASK
from textgen_bench._core.specs import DatasetSpec, TaskSpec
from textgen_bench._data.labels import class_names
from textgen_bench._data.prompts import split_prompts
from textgen_bench._data.samples import warn_of_marks
from textgen_bench._data.tokeniser import FOR_OWN_TEXT
from textgen_bench._plan.matching import served, task_on
from textgen_bench._plugins.choices import Choice, corpus_of
from textgen_bench._plugins.registry import Registry
from textgen_bench._scoring.real_text import RealText

logger = logging.getLogger(__name__)


def task_of(
    registry: Registry, name: str | None, dataset: Choice[DatasetSpec] | None, prompted: bool
) -> TaskSpec:
    """With no `name`, prompts or a labelled dataset choose it, and otherwise it is generation."""
    tasks = {name: task for name, task in registry.tasks.items() if task.has_outputs}
    if name is not None and name not in tasks:
        raise unknown_name("task", name, tasks)
    if prompted:
        for task in tasks.values():
            if task.condition == "prompt" and name in (None, task.name):
                return task
        raise InputError(f"The task {name} has no prompts. Leave out --task or --prompts.")
    if name is not None:
        return tasks[name] if name == DEFAULT_TASK else task_on(registry, name, dataset)
    own = (
        [task for task in served(registry, dataset.spec, ()) if task.has_outputs] if dataset else []
    )
    if dataset and own and DEFAULT_TASK not in dataset.spec.tasks:
        if own[0].condition == "label":
            return own[0]
        logger.warning(
            "%s is for the task %s, and these lines are scored as free %s. "
            "If line i answers test source i, give --task %s.",
            *(dataset.label, own[0].name, DEFAULT_TASK, own[0].name),
        )
    return tasks[DEFAULT_TASK]


def real_text_of(
    dataset: Choice[DatasetSpec] | None,
    references: Lines | None,
    tokeniser: str | None = None,
    prompts: Lines | None = None,
) -> RealText:
    """With neither a dataset nor references, samples are held against nothing."""
    if dataset is None:
        texts = references.texts if references else []
        warn_of_marks(texts, references.name if references else "")
        known: list[str] = []
        if prompts and texts:
            known, texts = _with_prompts(texts, prompts.texts)
        return RealText.of_references(texts, tokeniser or FOR_OWN_TEXT, known)
    real = RealText.of_dataset(dataset.spec, corpus := corpus_of(dataset))
    if prompts is None:
        return real
    # The standard is how the prompted texts really go on, if the corpus has most of them.
    held_out = split_prompts(list(map(as_written, corpus.test.sentences)), prompts.texts)
    found = [(prompt, rest) for prompt, rest in held_out if prompt]
    if 2 * len({prompt for prompt, _ in found}) < len(set(prompts.texts)):
        found = split_prompts(list(map(as_written, corpus.training_file)), prompts.texts)
    known, texts = _columns(found)
    rests = RealText.of_references(texts, real.tokeniser, known)
    return replace(real, references=rests.references, prompts=rests.prompts)


def labels_of(lines: Lines, task: TaskSpec, corpus: Corpus | None) -> list[str] | None:
    """In the real text's spelling."""
    if task.condition != "label":
        return None
    if not lines.labels:
        raise InputError(
            f"{lines.name} has no labels, and the real text has. Name their column with --labels, "
            f"or give --task {DEFAULT_TASK}."
        )
    return class_names(lines.labels, known=(corpus and corpus.train.labels) or ())


def _with_prompts(texts: list[str], prompts: list[str]) -> tuple[list[str], list[str]]:
    """As many references as prompts follow them line by line, unless they open with others."""
    found = split_prompts(texts, prompts)
    if len(texts) == len(prompts):
        own = [
            split_prompts([text], [prompt])[0] for text, prompt in zip(texts, prompts, strict=True)
        ]
        astray = sum(
            bool(other) and not mine for (other, _), (mine, _) in zip(found, own, strict=True)
        )
        if 2 * astray < len(texts):
            return prompts, _columns(own)[1]
    return _columns(found)


def _columns(pairs: list[tuple[str, str]]) -> tuple[list[str], list[str]]:
    return [prompt for prompt, _ in pairs], [rest for _, rest in pairs]
