"""Find plugins, each in isolation, and look their descriptions up by name."""

import logging
import os
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

import pluggy

from textgen_bench._core.digests import digest
from textgen_bench._core.errors import InputError, describe
from textgen_bench._core.names import REAL_TEXT
from textgen_bench._core.specs import DatasetSpec, MetricSpec, ModelSpec, Spec, TaggerSpec, TaskSpec
from textgen_bench._plugins import hooks
from textgen_bench._plugins.faults import faults_of

logger = logging.getLogger(__name__)

_NAME = re.compile(r"\w[\w.@+-]*")
_KINDS: dict[str, type[Spec]] = {
    "models": ModelSpec,
    "datasets": DatasetSpec,
    "metrics": MetricSpec,
    "taggers": TaggerSpec,
    "tasks": TaskSpec,
}


@dataclass
class Registry:
    models: dict[str, ModelSpec] = field(default_factory=dict)
    datasets: dict[str, DatasetSpec] = field(default_factory=dict)
    metrics: dict[str, MetricSpec] = field(default_factory=dict)
    taggers: dict[str, TaggerSpec] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    """One line for each plugin or name that was left out."""
    third_party: list[Spec] = field(default_factory=list)
    """The descriptions that do not come with tgbench."""
    tasks: dict[str, TaskSpec] = field(default_factory=dict)
    trackers: list[Callable[..., object]] = field(default_factory=list)
    """Each plugin's hook `tgbench_track`."""

    @property
    def groups(self) -> dict[str, list[ModelSpec]]:
        groups = {"all": [spec for spec in self.models.values() if spec.in_all]}
        for spec in self.models.values():
            for group in spec.groups:
                groups.setdefault(group, []).append(spec)
        return groups

    def metrics_of(self, task: str) -> list[MetricSpec]:
        """Those that can score it, its own first."""
        spec = self.tasks.get(task)
        found = (m for m in self.metrics.values() if m.task == task or (spec and m.serves(spec)))
        return sorted(found, key=lambda metric: metric.task != task)

    def taken(self, kind: str) -> set[str]:
        """Groups are asked for as models are, and scores as metrics are, so they share names."""
        scores = [score for metric in self.metrics.values() for score in metric.scores]
        shared = {"models": list(self.groups), "metrics": scores}.get(kind, [])
        return {*getattr(self, kind), *shared, "all", REAL_TEXT}


def discover(plugins: Iterable[str | os.PathLike[str]] = ()) -> Registry:
    """The installed plugins, and any single files in `plugins`. Each problem is also logged.

    >>> import textgen_bench as tgb
    >>> tgb.discover().metrics["bleu"].better("bleu-4/test")
    'real'
    """
    registry = discover_quietly(plugins)
    for problem in registry.problems:
        logger.warning("%s", problem)
    return registry


@cache
def installed() -> Registry:
    """For describing stored scores, where no plugin file is at hand."""
    return discover_quietly(())


def discover_quietly(
    plugins: Iterable[str | os.PathLike[str]], bundled_only: bool = False
) -> Registry:
    # The bundled plugins go first, so that a clash never changes what their names mean.
    loaders: list[tuple[bool, str, Callable[[], Any]]] = [
        (getattr(point.dist, "name", "") != "textgen-bench", point.name, point.load)
        for point in entry_points(group=hooks.PROJECT)
    ]
    loaders.sort(key=lambda loader: loader[:2])
    for path in dict.fromkeys(Path(plugin).resolve() for plugin in plugins):
        if not path.is_file():
            raise InputError(f"{path}: no such file. A plugin is the path of a Python file.")
        loaders.append((True, path.name, partial(_import_file, path)))

    registry, found = Registry(), []
    for is_third_party, name, load in loaders:
        if is_third_party and bundled_only:
            continue
        try:
            relay = _hooks_of(load())
            found += [(name, is_third_party, *each) for each in _describe(relay)]
        except (Exception, SystemExit) as error:
            registry.problems.append(f"Plugin {name} was left out: {describe(error)}")
            continue
        if relay.tgbench_track.get_hookimpls():
            registry.trackers.append(relay.tgbench_track)
    # Tasks go first, since what serves one may come from an earlier plugin.
    for name, is_third_party, kind, spec in sorted(found, key=lambda each: each[2] != "tasks"):
        try:
            faults = list(faults_of(spec, registry.tasks))
        except Exception as error:
            faults = [(describe(error), True)]
        registry.problems += [f"Plugin {name}: {spec.name}: {fault}" for fault, _ in faults]
        if any(is_fatal for _, is_fatal in faults):
            continue
        if taken := _clash(registry, kind, spec):
            registry.problems.append(
                f"Plugin {name}: {taken!r} is taken among the {kind}. Rename it."
            )
            continue
        if isinstance(spec, MetricSpec) and not (task := registry.tasks[spec.task]).has_outputs:
            spec = replace(spec, needs=spec.needs or task.needs)
        getattr(registry, kind)[spec.name] = spec
        if is_third_party:
            registry.third_party.append(spec)
    return registry


def _clash(registry: Registry, kind: str, spec: Spec) -> str | None:
    taken, wanted = registry.taken(kind), [spec.name]
    if isinstance(spec, ModelSpec):
        wanted += [group for group in spec.groups if group in registry.models]
    if isinstance(spec, MetricSpec):
        wanted += spec.scores
    return next((name for name in wanted if name in taken), None)


def _hooks_of(plugin: object) -> pluggy.HookRelay:
    if (target := getattr(plugin, "TGBENCH_API", hooks.API_VERSION)) != hooks.API_VERSION:
        raise InputError(
            f"it targets plugin API {target!r}, and this tgbench has API {hooks.API_VERSION}. "
            "Install versions that match."
        )
    # A manager of its own keeps one plugin's failure from hiding another's results.
    manager = pluggy.PluginManager(hooks.PROJECT)
    manager.add_hookspecs(hooks)
    manager.register(plugin)
    manager.check_pending()
    if not manager.get_hookcallers(plugin):
        raise InputError("it implements no hook. Mark each hook with @hookimpl.")
    return manager.hook


def _describe(relay: pluggy.HookRelay) -> list[tuple[str, Spec]]:
    described = [
        (kind, spec)
        for kind in _KINDS
        for specs in getattr(relay, f"tgbench_{kind}")()
        for spec in specs
    ]
    for kind, spec in described:
        if not isinstance(spec, _KINDS[kind]):
            raise InputError(f"tgbench_{kind} must return a list of {_KINDS[kind].__name__}.")
        if not _NAME.fullmatch(spec.name):
            raise InputError(f"{spec.name!r} is no name. Use letters, digits and . _ - + @")
    return described


def _import_file(path: Path) -> ModuleType:
    module = ModuleType(f"_tgbench_plugin_{digest(str(path))}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    # From source each time: cached bytecode misses an edit made within the same second.
    exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    return module
