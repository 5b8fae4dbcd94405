"""Decide which metrics apply to which model on which dataset, and say why others do not."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from textgen_bench._core.errors import InputError, TgbenchError, describe, unknown_name
from textgen_bench._core.model import Model
from textgen_bench._core.specs import DatasetSpec, MetricSpec, ModelSpec, TaskSpec
from textgen_bench._plan.grid import Grid
from textgen_bench._plugins.choices import Choice, names_metrics, on_dataset
from textgen_bench._plugins.registry import Registry
from textgen_bench._plugins.spelling import split_variant


@dataclass(frozen=True)
class Entry:
    model: Choice[ModelSpec]
    kind: type[Model[Any]]
    metrics: dict[str, list[Choice[MetricSpec]]]
    """By task."""


@dataclass
class Matches:
    entries: list[list[Entry]] = field(default_factory=list)
    """For each dataset, the models that have something to do on it."""
    left_out: list[str] = field(default_factory=list)
    broken: dict[str, str] = field(default_factory=dict)
    """Models whose code cannot be imported, each with the error."""


def match(
    grid: Grid,
    registry: Registry,
    models: list[Choice[ModelSpec]],
    datasets: list[Choice[DatasetSpec]],
    metrics: list[Choice[MetricSpec]],
) -> Matches:
    """A metric that was asked for by name and applies to nothing is refused."""
    asked_for = names_metrics(grid.metrics)
    named = {split_variant(name)[0] for name in grid.models}
    matches = Matches()
    kinds = []
    for model in models:
        try:
            kinds.append((model, model_class(model.spec)))
        except TgbenchError as error:
            matches.broken[model.label] = describe(error)

    unused = {metric.label: "" for metric in metrics}
    for dataset in datasets:
        entries = []
        if grid.task:
            tasks = [task_on(registry, grid.task, dataset)]
        else:
            tasks = served(registry, dataset.spec, {m.spec.task for m in metrics if asked_for})
        for model, kind in kinds:
            applied: dict[str, list[Choice[MetricSpec]]] = {}
            reasons = []
            for metric in metrics:
                obstacles = {
                    task.name: obstacle_to(metric.spec, task, model.spec, kind, dataset.spec)
                    for task in tasks
                    if metric.spec.serves(task)
                }
                for task in (task for task, obstacle in obstacles.items() if not obstacle):
                    applied.setdefault(task, []).append(metric)
                    unused.pop(metric.label, None)
                if all(obstacles.values()):
                    lack = f"the dataset has no {metric.spec.task} task"
                    why = next(iter(obstacles.values()), lack)
                    reasons.append(
                        f"No {metric.label} for {model.label} on {dataset.label}: {why}."
                    )
                    if metric.label in unused:
                        unused[metric.label] = reasons[-1]
            if applied:
                chosen = on_dataset(model, grid.preset, dataset.spec.name)
                by_task = {task: _own_first(own, task) for task, own in applied.items()}
                entries.append(Entry(chosen, kind, by_task))
            # A group means those of its models that serve the dataset.
            if model.spec.name not in named and not _done_by(kind, tasks):
                continue
            # That a default metric skips a model is no news, unless it leaves the model nothing.
            if asked_for or not applied:
                matches.left_out += reasons if asked_for else reasons[:1]
        matches.entries.append(entries)

    if not (asked_for or grid.task or matches.broken or any(matches.entries)) and kinds:
        (model, kind), dataset = kinds[0], datasets[0]
        done = _done_by(kind, registry.tasks.values())
        if done and set(done).isdisjoint(dataset.spec.tasks):
            raise InputError(
                f"{model.label} does {' and '.join(done)}, and {dataset.label} has no such task. "
                "`tgbench list datasets` shows the tasks of each dataset."
            )
    if unused and not matches.broken and (asked_for or not any(matches.entries)):
        raise InputError(f"{next(iter(unused.values()))} Choose other models or metrics.")
    return matches


def served(registry: Registry, dataset: DatasetSpec, asked_for: Collection[str]) -> list[TaskSpec]:
    return [
        task
        for task in registry.tasks.values()
        if task.name in dataset.tasks or (task.name in asked_for and task.borrows in dataset.tasks)
    ]


def task_on(registry: Registry, name: str, dataset: Choice[DatasetSpec] | None) -> TaskSpec:
    if name not in registry.tasks:
        raise unknown_name("task", name, registry.tasks)
    if not (dataset and registry.tasks[name] in served(registry, dataset.spec, [name])):
        raise InputError(
            f"--task {name} needs a --dataset of that task. See: tgbench list datasets"
        )
    return registry.tasks[name]


def _done_by(kind: type, tasks: Iterable[TaskSpec]) -> list[str]:
    return [task.name for task in tasks if issubclass(kind, tuple(task.needs))]


def model_class(spec: ModelSpec) -> type[Model[Any]]:
    kind = spec.resolve()
    if not (isinstance(kind, type) and issubclass(kind, Model)):
        raise InputError("A model's class must subclass textgen_bench.Model.")
    return kind


def obstacle_to(
    metric: MetricSpec, task: TaskSpec, model: ModelSpec, kind: type, dataset: DatasetSpec
) -> str | None:
    if metric.needs_oracle and dataset.oracle is None:
        return "the dataset's true probabilities are unknown"
    for needed in (task.needs, metric.needs):
        if needed and not issubclass(kind, tuple(needed)):
            return f"the model lacks the capability {' or '.join(each.__name__ for each in needed)}"
    if metric.needs_tags and not model.needs_tags:
        return "the model reads no part-of-speech tags"
    return None


def file_metrics(
    metrics: Sequence[Choice[MetricSpec]],
    task: TaskSpec,
    dataset: DatasetSpec | None,
    is_strict: bool = False,
    has_real: bool = True,
) -> list[Choice[MetricSpec]]:
    """Those that can score bare outputs. If they were asked for by name, all of them must."""
    obstacles = [(metric, _obstacle(metric.spec, dataset, task, has_real)) for metric in metrics]
    for metric, obstacle in obstacles:
        if obstacle and is_strict:
            raise InputError(f"Metric {metric.label} {obstacle}.")
    return _own_first((metric for metric, obstacle in obstacles if obstacle is None), task.name)


def _own_first(metrics: Iterable[Choice[MetricSpec]], task: str) -> list[Choice[MetricSpec]]:
    """A task's own scores lead its tables."""
    return sorted(metrics, key=lambda metric: metric.spec.task != task)


def _obstacle(
    metric: MetricSpec, dataset: DatasetSpec | None, task: TaskSpec, has_real: bool
) -> str | None:
    if metric.needs_model:
        return "needs a trained model, and a file holds only samples. Use tgbench run"
    if not metric.serves(task):
        return f"is for the task {metric.task}. Give --task {metric.task}"
    if metric.needs_oracle and not (dataset and dataset.oracle):
        return "needs a dataset whose true probabilities are known, such as scenes"
    if metric.needs_real and not has_real:
        return "compares with real text. Give either --dataset or --references"
    if metric.needs_corpus and dataset is None:
        return "needs a dataset's training file. Give --dataset in place of --references"
    return None
