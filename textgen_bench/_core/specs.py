"""The descriptions that hooks return. They name heavy code without importing it."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from textgen_bench._core.dataset import Oracle
from textgen_bench._core.download import Download
from textgen_bench._core.errors import TgbenchError, describe
from textgen_bench._core.names import DEFAULT_TASK, Preset, TaskName
from textgen_bench._core.options import Options

Better: TypeAlias = Literal["higher", "lower", "real"]
"""Which values of a score are better. "real" means those nearer to the `real-text` row's."""
Role: TypeAlias = Literal["rank", "quality", "variety"]


def cost(value: float, better: Better, of_real_text: float) -> float:
    """A score's value, turned so that lower is better."""
    return {"higher": -value, "lower": value, "real": abs(value - of_real_text)}[better]


@dataclass(frozen=True, kw_only=True)
class Spec:
    name: str
    load: str | Callable[..., Any]
    """The class, or its import path as `package.module:Class`."""
    summary: str = ""
    options: type[Options] = Options
    presets: Mapping[Preset, Mapping[str, Any]] = field(default_factory=dict)
    """Per preset, the values that replace the options' defaults."""
    revision: int | None = None
    """Raise it whenever results change. With None, a hash of the plugin's source stands in."""
    requires: Mapping[str, str] = field(default_factory=dict)
    """Optional modules that it imports, each with the extra that installs it."""
    reads_text: bool = False
    """True if it calls `as_written`, so that a change of letter case alone runs it again."""

    def resolve(self) -> Any:
        """Import what `load` names."""
        try:
            return pkgutil.resolve_name(self.load) if isinstance(self.load, str) else self.load
        except (Exception, SystemExit) as error:
            raise TgbenchError(f"{self.name} cannot be imported: {describe(error)}") from error


@dataclass(frozen=True, kw_only=True)
class ModelSpec(Spec):
    groups: Sequence[str] = ()
    in_all: bool = True
    needs_tags: bool = False
    dataset_presets: Mapping[str, Mapping[Preset, Mapping[str, Any]]] = field(default_factory=dict)
    """Per dataset's name and preset, the values that replace those of `presets` on it."""
    latents: Sequence[str] = ()
    """The names of its separate latents, if it has several."""
    cost: float = 1.0
    """Training time relative to other models, so that the longest cells can start first."""


@dataclass(frozen=True, kw_only=True)
class DatasetSpec(Spec):
    tasks: Sequence[TaskName] = ("generation",)
    public: bool = False
    """True if anyone may read its text. Otherwise `publish` leaves every sample out."""
    one_target: bool = False
    """True if each test pair is scored alone, even where its source has other targets too."""
    downloads: Sequence[Download] = ()
    tokeniser: str = "texygen"
    """`words` suits any language. `--tokeniser` overrides it."""
    tagger: str = "spacy"
    prompts: Sequence[str] = ()
    """Two or more sentences like the corpus's, but not from it, for examples on published pages."""
    oracle: str | Oracle | None = None
    """For a synthetic dataset, the function that knows its true probabilities, or its path."""

    def resolve_oracle(self) -> Oracle | None:
        return pkgutil.resolve_name(self.oracle) if isinstance(self.oracle, str) else self.oracle


@dataclass(frozen=True, kw_only=True)
class TaggerSpec(Spec):
    """`load` names a function from sentences to their tags. Changed options are its keywords."""

    downloads: Sequence[Download] = ()
    objection: str | None = None
    """The path of a quick function, called as `load` is, that says why it cannot tag those
    sentences, or gives None."""


@dataclass(frozen=True, kw_only=True)
class TaskSpec(Spec):
    """`load` names a `Task`, and `summary` says what a model is asked to do."""

    title: str
    """Its name for a reader of the site."""
    needs: Sequence[type]
    """The capabilities of which a model must have one."""
    key: str = ""
    """How to read the names of its scores."""
    has_outputs: bool = True
    """False if its metrics question the model themselves, so that nothing is drawn."""
    decodes: bool = False
    """True if its outputs are drawn under the run's protocol and decodings."""
    condition: Literal["source", "label", "prompt"] | None = None
    """What each output is asked for with."""
    borrows: str | None = None
    """A task whose datasets serve this one too, when it is asked for."""

    @property
    def writes_freely(self) -> bool:
        """Its outputs should pass for whole texts of the corpus, so they can be diagnosed."""
        return self.decodes and self.condition is None

    @property
    def is_answered_by_line(self) -> bool:
        """A label travels with its sample. A source or a prompt is known by the sample's line."""
        return self.condition in ("source", "prompt")


@dataclass(frozen=True, kw_only=True)
class MetricSpec(Spec):
    task: TaskName = "generation"
    scores: Mapping[str, Better] = field(default_factory=dict)
    """Its scores' names without suffix, each with what is better. An unlisted score is "higher"."""
    roles: Mapping[Role, str] = field(default_factory=dict)
    """The score by which it can rank its task's boards, or that is an axis of their plots."""
    parts: Sequence[str] = ()
    """The scores of which its ranking score is made. A board shows each row's lowest."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    """A sentence on each score, by its name with or without suffix. The default is `summary`."""
    limits: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """The least and the most that a score can be, by its name with or without suffix. A value
    beyond them fails its cell, and fails `verify` even where it is self-reported."""
    depends_on_count: bool = False
    """True if its scores compare only between equally many samples."""
    needs_real: bool = True
    """False if it can score samples with no dataset and no references."""
    needs: Sequence[type] = ()
    """Capabilities of which the model must have one. With none, samples alone are enough."""
    needs_corpus: bool = False
    needs_oracle: bool = False
    needs_tags: bool = False
    """It applies only to models that read tags."""
    uses_protocol: bool = True
    """False if it reads no samples, references or decoding, so one value serves every protocol."""
    default: bool = True
    """Whether it runs when no metric is named."""
    tolerance: float = 1e-6
    """How far another machine's value may lie from a stored one that still verifies."""

    @property
    def needs_model(self) -> bool:
        return bool(self.needs) or self.needs_tags

    def serves(self, task: TaskSpec) -> bool:
        """A metric of generated text alone also scores any other task that decodes its outputs."""
        is_general = self.task == DEFAULT_TASK and not (self.needs_model or self.needs_oracle)
        return self.task == task.name or (task.decodes and is_general and self.uses_protocol)

    def meaning(self, score: str) -> str:
        return self.meanings.get(score) or self.meanings.get(score.partition("/")[0], self.summary)

    def limits_of(self, score: str) -> tuple[float, float] | None:
        return self.limits.get(score) or self.limits.get(score.partition("/")[0])

    def better(self, score: str) -> Better:
        return self.scores.get(score) or self.scores.get(score.partition("/")[0], "higher")
