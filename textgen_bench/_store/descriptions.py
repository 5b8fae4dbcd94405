"""What a record says of its task, dataset, model and scores, so that a board needs no plugin."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from math import isfinite
from typing import TYPE_CHECKING, NamedTuple

from pydantic import BaseModel, ConfigDict

from textgen_bench._core.specs import Better, DatasetSpec, MetricSpec, Role
from textgen_bench._data.tokeniser import FOR_OWN_TEXT
from textgen_bench._plugins.registry import Registry

if TYPE_CHECKING:
    from textgen_bench._store.documents import Record


@dataclass(frozen=True)
class TaskDescription:
    """Its fields are `TaskSpec`'s."""

    title: str = ""
    summary: str = ""
    key: str = ""
    has_outputs: bool = True
    decodes: bool = False
    condition: str | None = None


@dataclass(frozen=True)
class DatasetDescription:
    summary: str = ""
    tokenisers: tuple[str, ...] = ()
    """Its default one. Two if the name could be a folder's or an absent plugin's."""


@dataclass(frozen=True)
class ModelDescription:
    summary: str = ""
    groups: tuple[str, ...] = ()
    options: dict[str, str] = field(default_factory=dict)
    """What each one means."""


class ScoreDescription(NamedTuple):
    """A tuple is stored without its fields' names, and a record has dozens of these."""

    metric: str
    stem: str
    better: Better
    meaning: str
    least: float | None = None
    most: float | None = None
    part_of: str | None = None
    """The ranking score of which it is a part."""


class Score(NamedTuple):
    """`bleu-4/test` has the stem `bleu-4` and the qualifier `test`."""

    qualifier: str
    about: ScoreDescription


class Descriptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    task: TaskDescription = TaskDescription()
    dataset: DatasetDescription = DatasetDescription()
    model: ModelDescription = ModelDescription()
    roles: dict[Role, tuple[str, ...]] = {}
    """Those of its scores that can rank a board or be an axis, the preferred one first."""
    exact: tuple[str, ...] = ()
    """Its scores that come from a synthetic dataset's true generator."""
    scores: tuple[tuple[ScoreDescription, tuple[str, ...]], ...] = ()
    """Each description once, with the qualifiers of the scores that it fits."""

    def by_score(self) -> dict[str, Score]:
        return {
            f"{about.stem}/{qualifier}" if qualifier else about.stem: Score(qualifier, about)
            for about, qualifiers in self.scores
            for qualifier in qualifiers
        }


def describe(registry: Registry, record: "Record") -> Descriptions:
    """Whatever `registry` lacks has no words, and its scores keep the record's directions."""
    scores, roles = defaultdict(list), defaultdict(list)
    for qualifier, about in _scores(registry, record):
        scores[about].append(qualifier)
    for metric in registry.metrics_of(record.task):
        for role, name in metric.roles.items():
            if name in record.scores:
                roles[role].append(name)
    oracles = [metric for metric in registry.metrics.values() if metric.needs_oracle]
    task = registry.tasks.get(record.task)
    return Descriptions.model_validate(
        {
            "task": {f.name: getattr(task, f.name) for f in fields(TaskDescription)}
            if task
            else TaskDescription(record.task),
            "dataset": _dataset(registry, record.dataset_variant.name),
            "model": _model(registry, record),
            "roles": roles,
            "exact": [name for m in oracles for name in m.scores if name in record.scores],
            "scores": list(scores.items()),
        }
    )


def _dataset(registry: Registry, name: str) -> DatasetDescription:
    if spec := registry.datasets.get(name):
        return DatasetDescription(summary=spec.summary, tokenisers=(spec.tokeniser,))
    of_plugin = () if "." in name else (DatasetSpec.tokeniser,)
    return DatasetDescription(tokenisers=(FOR_OWN_TEXT, *of_plugin))


def _model(registry: Registry, record: "Record") -> ModelDescription:
    spec = registry.models.get(record.variant.name)
    if spec is None or record.origin:
        return ModelDescription()
    declared = spec.options.model_fields.items()
    options = {name: each.description for name, each in declared if each.description}
    return ModelDescription(summary=spec.summary, groups=tuple(spec.groups), options=options)


def _scores(registry: Registry, record: "Record") -> Iterator[Score]:
    owners = {name: spec.name for spec in registry.metrics.values() for name in spec.scores}
    for name in record.scores:
        stem, _, qualifier = name.partition("/")
        metric = record.signer(name) or owners.get(stem, stem)
        if spec := registry.metrics.get(metric):
            yield Score(qualifier, _score(spec, name, stem))
        else:
            better = record.better.get(name, "higher")
            yield Score(qualifier, ScoreDescription(metric, stem, better, ""))


def _score(spec: MetricSpec, name: str, stem: str) -> ScoreDescription:
    limits = spec.limits_of(name)
    least, most = (end if isfinite(end) else None for end in limits) if limits else (None, None)
    whole = spec.roles.get("rank") if name in spec.parts else None
    better, meaning = spec.better(name), spec.meaning(name)
    return ScoreDescription(spec.name, stem, better, meaning, least, most, whole)
