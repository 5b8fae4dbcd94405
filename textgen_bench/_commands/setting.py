"""What a file of samples is held against."""

import logging
from dataclasses import replace

from textgen_bench._commands.inputs import Lines
from textgen_bench._core.digests import digest
from textgen_bench._core.errors import InputError, unknown_name
from textgen_bench._core.names import ProtocolName, TaskName
from textgen_bench._core.specs import DatasetSpec
from textgen_bench._data.samples import warn_of_marks
from textgen_bench._data.tokeniser import FOR_OWN_TEXT, tokenise
from textgen_bench._plugins.choices import Choice, corpus_of
from textgen_bench._store.corpora import corpus_checksum
from textgen_bench._tasks import DEFAULT_TASK, TASKS
from textgen_bench._tasks.protocols import PROTOCOLS
from textgen_bench._tasks.task import Setting, Task

logger = logging.getLogger(__name__)


def task_of(name: TaskName | None, dataset: Choice[DatasetSpec] | None) -> Task:
    """The task of outputs that were made elsewhere."""
    tasks = {name: task for name, task in TASKS.items() if task.has_outputs}
    if name is None:
        served = [name for name in tasks if dataset and name in dataset.spec.tasks]
        if dataset and served and DEFAULT_TASK.name not in served:
            logger.warning(
                "%s is for the task %s, and these lines are scored as free %s. "
                "If line i answers test source i, give --task %s.",
                *(dataset.label, served[0], DEFAULT_TASK.name, served[0]),
            )
        return DEFAULT_TASK
    if name not in tasks:
        raise unknown_name("task", name, tasks)
    if name != DEFAULT_TASK.name and not (dataset and name in dataset.spec.tasks):
        raise InputError(
            f"--task {name} needs a --dataset of that task. See: tgbench list datasets"
        )
    return tasks[name]


def setting_of(
    dataset: Choice[DatasetSpec] | None,
    references: Lines | None,
    tokeniser: str | None = None,
    protocol: ProtocolName = "texygen",
) -> Setting:
    """With neither a dataset nor references, samples are held against nothing."""
    if protocol not in PROTOCOLS:
        raise unknown_name("protocol", protocol, PROTOCOLS)
    if dataset:
        corpus = corpus_of(dataset)
        setting = Setting(against=corpus, data=corpus_checksum(corpus), tokeniser=corpus.tokeniser)
        return replace(setting, protocol=protocol, oracle=dataset.spec.resolve_oracle())
    tokeniser = tokeniser or FOR_OWN_TEXT
    texts = references.texts if references else []
    warn_of_marks(texts, references.name if references else "")
    real = [sentence for text in texts if (sentence := tokenise(text, tokeniser))]
    return Setting(
        against=real, data=digest(real) if real else "none", tokeniser=tokeniser, protocol=protocol
    )
