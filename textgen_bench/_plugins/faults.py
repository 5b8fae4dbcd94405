"""What can be wrong in a plugin's description."""

from collections.abc import Collection, Iterable, Iterator
from typing import get_args

from textgen_bench._core.errors import unknown_name
from textgen_bench._core.names import Preset
from textgen_bench._core.specs import Better, DatasetSpec, MetricSpec, ModelSpec, Role, Spec


def faults_of(spec: Spec, tasks: Collection[str]) -> Iterator[tuple[str, bool]]:
    """Each with whether it rules the description out. Without a preset, a plugin still runs."""
    for presets in (
        spec.presets,
        *(spec.dataset_presets.values() if isinstance(spec, ModelSpec) else ()),
    ):
        yield from _unknown("preset", presets, get_args(Preset), False)
        for values in presets.values():
            yield from _unknown("option", values, spec.options.model_fields, False)
    if isinstance(spec, DatasetSpec):
        yield from _unknown("task", spec.tasks, tasks)
    if isinstance(spec, MetricSpec):
        yield from _unknown("task", [spec.task], tasks)
        yield from _unknown("direction", spec.scores.values(), get_args(Better))
        yield from _unknown("role", spec.roles, get_args(Role))


def _unknown(
    kind: str, given: Iterable[str], known: Collection[str], is_fatal: bool = True
) -> Iterator[tuple[str, bool]]:
    for name in [given] if isinstance(given, str) else given:
        if name not in known:
            yield str(unknown_name(kind, str(name), known)), is_fatal
