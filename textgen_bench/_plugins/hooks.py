"""The hooks that a plugin module implements, each marked with `@hookimpl`."""

from collections.abc import Iterable, Mapping

import pluggy

from textgen_bench._core.specs import DatasetSpec, MetricSpec, ModelSpec, TaggerSpec, TaskSpec

PROJECT = "tgbench"

API_VERSION = 1
"""A hook module states the one that it was written for as `TGBENCH_API`."""

hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@hookspec
def tgbench_models() -> Iterable[ModelSpec]:
    """Describe the plugin's models."""
    return ()


@hookspec
def tgbench_datasets() -> Iterable[DatasetSpec]:
    """Describe the plugin's datasets."""
    return ()


@hookspec
def tgbench_metrics() -> Iterable[MetricSpec]:
    """Describe the plugin's metrics."""
    return ()


@hookspec
def tgbench_tasks() -> Iterable[TaskSpec]:
    """Describe the plugin's tasks."""
    return ()


@hookspec
def tgbench_taggers() -> Iterable[TaggerSpec]:
    """Describe the plugin's part-of-speech taggers."""
    return ()


@hookspec
def tgbench_track(cell: str, step: int, figures: Mapping[str, float]) -> None:
    """Receive each epoch's figures, in the process that trains the cell of that title."""
