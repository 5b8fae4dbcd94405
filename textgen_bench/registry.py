"""Find plugins, each in isolation, and look their descriptions up by name."""

import logging
import os
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

import pluggy

from textgen_bench import hooks
from textgen_bench.digests import digest
from textgen_bench.errors import InputError, describe
from textgen_bench.interfaces.specs import DatasetSpec, MetricSpec, ModelSpec, Spec, TaggerSpec

logger = logging.getLogger(__name__)

REAL_TEXT = "real-text"
_NAME = re.compile(r"\w[\w.@+-]*")
_KINDS: dict[str, type[Spec]] = {
    "models": ModelSpec,
    "datasets": DatasetSpec,
    "metrics": MetricSpec,
    "taggers": TaggerSpec,
}


@dataclass
class Registry:
    models: dict[str, ModelSpec] = field(default_factory=dict)
    datasets: dict[str, DatasetSpec] = field(default_factory=dict)
    metrics: dict[str, MetricSpec] = field(default_factory=dict)
    taggers: dict[str, TaggerSpec] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    """One line for each plugin or name that was left out."""

    @property
    def groups(self) -> dict[str, list[ModelSpec]]:
        groups = {"all": [spec for spec in self.models.values() if spec.in_all]}
        for spec in self.models.values():
            for group in spec.groups:
                groups.setdefault(group, []).append(spec)
        return groups


def discover(plugins: Iterable[str | os.PathLike[str]] = ()) -> Registry:
    """The installed plugins, and any single files in `plugins`. Each problem is also logged."""
    registry = discover_quietly(plugins)
    for problem in registry.problems:
        logger.warning("%s", problem)
    return registry


def discover_quietly(plugins: Iterable[str | os.PathLike[str]]) -> Registry:
    # The bundled plugins go first, so that a clash never changes what their names mean.
    points = sorted(
        entry_points(group=hooks.PROJECT),
        key=lambda point: (getattr(point.dist, "name", "") != "textgen-bench", point.name),
    )
    loaders: list[tuple[str, Callable[[], Any]]] = [(point.name, point.load) for point in points]
    for path in dict.fromkeys(Path(plugin).resolve() for plugin in plugins):
        if not path.is_file():
            raise InputError(f"{path}: no such file. A plugin is the path of a Python file.")
        loaders.append((path.name, partial(_import_file, path)))

    registry = Registry()
    for name, load in loaders:
        try:
            described = _describe(load())
        except (Exception, SystemExit) as error:
            registry.problems.append(f"Plugin {name} was left out: {describe(error)}")
            continue
        for kind, spec in described:
            known: dict[str, Spec] = getattr(registry, kind)
            if spec.name in known or spec.name in ("all", REAL_TEXT):
                registry.problems.append(
                    f"Plugin {name}: {spec.name!r} is taken among the {kind}. Rename it."
                )
            else:
                known[spec.name] = spec
    return registry


def _describe(plugin: object) -> list[tuple[str, Spec]]:
    # A manager of its own keeps one plugin's failure from hiding another's results.
    manager = pluggy.PluginManager(hooks.PROJECT)
    manager.add_hookspecs(hooks)
    manager.register(plugin)
    manager.check_pending()
    described = [
        (kind, spec)
        for kind in _KINDS
        for specs in getattr(manager.hook, f"tgbench_{kind}")()
        for spec in specs
    ]
    for kind, spec in described:
        if not isinstance(spec, _KINDS[kind]):
            raise InputError(f"tgbench_{kind} must return a list of {_KINDS[kind].__name__}.")
        if not _NAME.fullmatch(spec.name):
            raise InputError(f"{spec.name!r} is no name. Use letters, digits and . _ - + @")
    if not manager.get_hookcallers(plugin):
        raise InputError("it implements no hook. Mark each hook with @hookimpl.")
    return described


def _import_file(path: Path) -> ModuleType:
    module = ModuleType(f"_tgbench_plugin_{digest(str(path))}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    # From source each time: cached bytecode misses an edit made within the same second.
    exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    return module
