"""From the names and settings that a user gives to plugins with validated options."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.util import find_spec
from typing import Any, Generic, TypeVar, get_args

from pydantic import BaseModel, SecretStr, ValidationError
from pydantic.fields import FieldInfo

from textgen_bench._core.dataset import Corpus
from textgen_bench._core.digests import digest
from textgen_bench._core.errors import InputError, TgbenchError, describe, unknown_name
from textgen_bench._core.names import Preset
from textgen_bench._core.options import Options
from textgen_bench._core.specs import DatasetSpec, MetricSpec, ModelSpec, Spec
from textgen_bench._data.opening import Encodings
from textgen_bench._data.own_corpus import names_a_path, own_corpus
from textgen_bench._data.splitting import split_corpus
from textgen_bench._plugins.registry import Registry
from textgen_bench._plugins.source_hash import source_hash
from textgen_bench._plugins.spelling import split_variant, variant_name
from textgen_bench._plugins.sweeps import sweep

logger = logging.getLogger(__name__)

SpecT = TypeVar("SpecT", bound=Spec)
SpecT_co = TypeVar("SpecT_co", bound=Spec, covariant=True)
ModelT = TypeVar("ModelT", bound=BaseModel)
Settings = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class Choice(Generic[SpecT_co]):
    spec: SpecT_co
    options: Options
    label: str
    """The name, followed by each option that differs from the preset's."""
    changed: Mapping[str, Any] = field(default_factory=dict)
    """Those options."""
    given: Mapping[str, Any] = field(default_factory=dict)
    """The options as the user set them, whether they differ or not."""

    def build(self, *arguments: object) -> Any:
        return self.spec.resolve()(self.options, *arguments)

    @property
    def values(self) -> dict[str, Any]:
        """Those that are recorded."""
        return self.options.model_dump(mode="json", exclude=_private(self.spec.options))

    @property
    def private(self) -> dict[str, Any]:
        """The rest, which only a worker is told."""
        values = self.options.model_dump(mode="json", include=_private(self.spec.options))
        return values | self.secrets

    @property
    def secrets(self) -> dict[str, str]:
        return {n: v.get_secret_value() for n, v in self.options if isinstance(v, SecretStr)}

    @property
    def defaults(self) -> dict[str, Any]:
        kind = self.spec.options
        return kind.model_construct().model_dump(
            mode="json", exclude=_private(kind), warnings=False
        )

    @cached_property
    def revision(self) -> str:
        if self.spec.revision is not None:
            return str(self.spec.revision)
        return source_hash(self.spec.resolve())

    @property
    def version(self) -> str:
        return version_of(self.revision, self.values)


def is_secret(field: FieldInfo) -> bool:
    return SecretStr in (field.annotation, *get_args(field.annotation))


def _private(kind: type[Options]) -> set[str]:
    return {name for name, field in kind.model_fields.items() if is_secret(field)} | kind.unrecorded


def version_of(revision: str, options: Mapping[str, Any]) -> str:
    return f"{revision}+{digest(options)[:8]}" if options else revision


def revision_in(version: str) -> str:
    return version.partition("+")[0]


def validated(kind: type[ModelT], values: Mapping[str, Any], owner: str) -> ModelT:
    """`values` as a pydantic model, or one line about the first fault."""
    for name in values:
        if name not in kind.model_fields:
            raise unknown_name(f"{owner} option", name, kind.model_fields)
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        if not fault["loc"]:
            raise InputError(f"{owner}: {fault['msg'].removeprefix('Value error, ')}.") from None
        where = ".".join([owner, *map(str, fault["loc"])])
        field = kind.model_fields.get(str(fault["loc"][0]))
        value = "that" if field and is_secret(field) else repr(fault["input"])
        raise InputError(f"{where} cannot be {value}: {fault['msg']}.") from None


def choose(spec: SpecT, preset: Preset, values: Mapping[str, Any]) -> Choice[SpecT]:
    _check_requirements(spec)
    base = {
        **spec.presets.get(preset, {}),
        **spec.options.recipes.get(str(values.get("recipe")), {}),
    }
    choice = Choice(spec, validated(spec.options, {**base, **values}, spec.name), spec.name)
    defaults = {name: info.get_default() for name, info in spec.options.model_fields.items()}
    changed = {
        name: value
        for name, value in sorted(choice.values.items())
        if name in values and getattr(choice.options, name) != base.get(name, defaults[name])
    }
    return Choice(spec, choice.options, variant_name(spec.name, changed), changed, values)


def on_dataset(model: Choice[ModelSpec], preset: Preset, dataset: str) -> Choice[ModelSpec]:
    """The same choice, with the dataset's own version of the preset if the model has one."""
    if not (own := model.spec.dataset_presets.get(dataset, {}).get(preset)):
        return model
    presets = {preset: {**model.spec.presets.get(preset, {}), **own}}
    return choose(replace(model.spec, presets=presets), preset, model.given)


def choose_models(
    registry: Registry, names: Iterable[str], preset: Preset, settings: Settings
) -> list[Choice[ModelSpec]]:
    """Models, groups and variants such as `vae[kl_floor=2]`. The more specific setting wins."""
    groups = registry.groups
    chosen = {}
    for given in names:
        name, own = split_variant(given)
        if name not in registry.models and name not in groups:
            raise unknown_name("model", name, [*registry.models, *groups])
        named = registry.models.get(name)
        for spec in [named] if named else [s for s in groups[name] if _is_usable(s, False)]:
            values = {
                option: value
                for group in ("all", *spec.groups)
                for option, value in settings.get(group, {}).items()
                if option in spec.options.model_fields
            }
            for swept in sweep(spec, values | dict(settings.get(spec.name, {})) | own):
                choice = choose(spec, preset, swept)
                # Two that are equal here may differ on a dataset with a preset of its own.
                chosen[choice.label, digest(choice.values, sorted(choice.given))] = choice
    return list(chosen.values())


def choose_dataset(
    registry: Registry,
    given: str,
    preset: Preset,
    settings: Settings,
    tokeniser: str | None = None,
    encoding: Encodings = None,
    labels: str | None = None,
) -> Choice[DatasetSpec]:
    name, own = split_variant(given)
    if name in registry.datasets:
        spec, values = registry.datasets[name], {**settings.get(name, {}), **own}
    # A missing file is reported by its reader, and a word that is no path as an unknown name.
    elif names_a_path(given) or re.search(r"[./\\]", name):
        spec, values = own_corpus(given, encoding, labels), {}
    else:
        raise unknown_name("dataset", name, registry.datasets)
    return choose(replace(spec, tokeniser=tokeniser or spec.tokeniser), preset, values)


def corpus_of(dataset: Choice[DatasetSpec]) -> Corpus:
    return split_corpus(dataset.label, dataset.build().load(), dataset.spec.tokeniser)


def names_metrics(names: Sequence[str] | None) -> bool:
    """If so, one that does not apply is refused. Otherwise it is passed over."""
    return names is not None and list(names) != ["all"]


def choose_metrics(
    registry: Registry, names: Sequence[str] | None, preset: Preset, settings: Settings
) -> list[Choice[MetricSpec]]:
    """The default metrics, `all` that are installed, or those named by one of their scores."""
    if names is None or not names_metrics(names):
        # One default metric that cannot be imported would fail every cell. The bundled ones are
        # not tried, because importing them takes seconds.
        specs = [
            spec
            for spec in registry.metrics.values()
            if (spec.default or names) and _is_usable(spec, spec in registry.third_party)
        ]
    else:
        known = {score: spec for spec in registry.metrics.values() for score in spec.scores}
        known |= registry.metrics
        specs = []
        for name in names:
            # The docs write a family of scores as `bleu-N`.
            stem = name.partition("/")[0]
            if not (
                spec := known.get(name) or known.get(stem) or known.get(re.sub("-N$", "-2", stem))
            ):
                raise unknown_name("metric", name, known)
            specs.append(spec)
    unique = {spec.name: spec for spec in specs}
    return [choose(spec, preset, settings.get(name, {})) for name, spec in unique.items()]


def check_settings_are_used(settings: Settings, choices: Iterable[Choice[Spec]]) -> None:
    """A setting that reaches nothing is a typing error that would otherwise cost a whole run."""
    options: dict[str, set[str]] = {}
    for choice in choices:
        groups = ("all", *choice.spec.groups) if isinstance(choice.spec, ModelSpec) else ()
        for target in (choice.spec.name, *groups):
            options.setdefault(target, set()).update(choice.spec.options.model_fields)
    for target, values in settings.items():
        if target not in options:
            raise unknown_name("name in this run", target, options)
        for option in values:
            if option not in options[target]:
                raise unknown_name(f"{target} option", option, options[target])


def _check_requirements(spec: Spec) -> None:
    for module, extra in spec.requires.items():
        if find_spec(module) is None:
            raise InputError(
                f"{spec.name} needs {module}. Install the extra: pip install '.[{extra}]'"
            )


def _is_usable(spec: Spec, try_import: bool) -> bool:
    """For a plugin that nobody asked for by name, and that must not stop the others."""
    try:
        _check_requirements(spec)
        if try_import:
            spec.resolve()
    except TgbenchError as error:
        logger.warning("%s was left out: %s", spec.name, describe(error))
        return False
    return True
