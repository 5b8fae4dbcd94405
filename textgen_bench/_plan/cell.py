"""One cell of a grid: all that a worker needs, as plain JSON, and the ids that follow from it."""

from pathlib import Path
from typing import Any

from pydantic import Field

from textgen_bench._core.capabilities import Decoding
from textgen_bench._core.digests import digest
from textgen_bench._core.names import REAL_TEXT, Preset, ProtocolName, TaskName
from textgen_bench._core.specs import Spec
from textgen_bench._plugins.choices import Choice, version_of
from textgen_bench._scoring.protocols import PLAIN
from textgen_bench._store.documents import Document, Origin, SweepPoint, Variant
from textgen_bench._store.records import board_folder, row_folder

CELL = "cell.json"
"""Beside each record of a trained model, so that its weights can be found by the row's name."""


class Plugin(Document):
    name: str
    revision: str
    options: dict[str, Any] = Field(default_factory=dict)

    @classmethod
    def of(cls, choice: Choice[Spec]) -> "Plugin":
        return cls(name=choice.spec.name, revision=choice.revision, options=choice.values)

    @property
    def version(self) -> str:
        return version_of(self.revision, self.options)


class PlannedTask(Document):
    revision: str = "1"
    decodes: bool = False
    tuned_by: Plugin | None = None
    """The metric for whose ranking score its temperature is searched."""


class Cell(Document):
    model: Plugin
    label: str
    variant: Variant
    qualifier: str = ""
    hashed: tuple[str, ...] | None = None
    """The options that its ids hash. None, as in format 1, means all of them."""
    unused_in_training: tuple[str, ...] = ()
    cost: float = 0
    device: str = "cpu"
    seed: int | None = None

    dataset: str
    dataset_variant: Variant
    data: str
    public: bool = False
    several_targets: bool = False
    written: str | None = None
    """The checksum of the corpus as it was written, if the model reads that."""
    tokens_file: str
    tagger: Plugin | None = None
    oracle: Plugin | None = None
    """The dataset, if it knows its true probabilities."""
    prompts: tuple[str, ...] = ()

    preset: Preset
    protocol: ProtocolName
    sample_count: int
    decoding: Decoding | None = None
    """For a task that is tuned, what stands if the search finds nothing."""
    sweep: SweepPoint | None = None
    origin: Origin | None = None
    metrics: dict[TaskName, list[Plugin]]
    tasks: dict[TaskName, PlannedTask]
    rank_by: str | None = Field(default=None, exclude=True)
    private: dict[str, dict[str, Any]] = Field(default_factory=dict, exclude=True, repr=False)
    """By `models/NAME` or `metrics/NAME`, the options that no file holds."""
    secrets: tuple[str, ...] = Field(default=(), exclude=True, repr=False)
    time_limit: float | None = Field(default=None, exclude=True)
    is_large: bool = Field(default=False, exclude=True)
    """It may need a GPU to itself."""

    def for_worker(self) -> dict[str, Any]:
        unstored = (name for name, field in Cell.model_fields.items() if field.exclude)
        return self.model_dump(mode="json") | {name: getattr(self, name) for name in unstored}

    @property
    def is_real_text(self) -> bool:
        return self.model.name == REAL_TEXT

    @property
    def trains(self) -> bool:
        return not (self.is_real_text or self.origin)

    @property
    def title(self) -> str:
        seed = "" if self.seed is None else f", seed {self.seed}"
        return f"{self.label} on {self.dataset}{seed}"

    @property
    def recipe(self) -> str:
        return self._recipe(self.model.options)

    @property
    def id(self) -> str:
        return digest(self.recipe, self.seed)

    @property
    def weights_id(self) -> str:
        """The id less the options that training never reads."""
        options = {k: v for k, v in self.model.options.items() if k not in self.unused_in_training}
        return digest(self._recipe(options), self.seed)

    @property
    def folder(self) -> Path:
        return Path("cells", self.weights_id)

    @property
    def tags_file(self) -> str | None:
        if self.tagger is None:
            return None
        return f"corpora/tags-{digest(self.data, self.tagger.model_dump())}.json"

    def protocol_of(self, task: TaskName) -> ProtocolName:
        return self.protocol if self.tasks[task].decodes else PLAIN

    def board_folder(self, task: TaskName) -> Path:
        protocol = self.protocol_of(task)
        return "results" / board_folder(self.dataset, self.data, task, protocol, self.preset)

    def record_folder(self, task: TaskName) -> Path:
        """One place per row and seed, so that a result of new code replaces that of the old."""
        return self.board_folder(task) / row_folder(self.label, self.seed)

    def _recipe(self, options: dict[str, Any]) -> str:
        model = self.model
        options = {k: v for k, v in options.items() if self.hashed is None or k in self.hashed}
        return digest(
            model.name,
            model.revision,
            options,
            self.written or self.data,
            self.tags_file,
            self.device,
        )
