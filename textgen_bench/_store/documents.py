"""The JSON documents that tgbench stores."""

from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from textgen_bench._core.capabilities import Decoding
from textgen_bench._core.metric import Flag
from textgen_bench._core.names import Preset, ProtocolName, TaskName
from textgen_bench._core.specs import Better
from textgen_bench._plugins.registry import Registry
from textgen_bench._store.descriptions import Descriptions, describe

FORMAT = 3
EDITION = 3
"""Raise it when results gain something that changes no score, such as an interval or an example.
A run then adds that to its finished cells, with no training."""


class Document(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class TrainingSummary(Document):
    seconds: float
    parameters: int | None
    history: list[dict[str, float]]
    environment: dict[str, str]


class Fit(Document):
    """Written last, so its presence says that the weights beside it are complete."""

    summary: TrainingSummary
    notes: list[str]
    files: dict[str, str]
    """The SHA-256 of each file that the model saved."""


class Scores(Document):
    scores: dict[str, float] = {}
    signatures: dict[str, str] = {}
    flags: list[Flag] = []
    headline: list[str] = []
    notes: list[str] = []
    per_query: dict[str, list[float]] = {}
    intervals: dict[str, tuple[float, float]] = {}
    resamples: dict[str, list[float]] = {}

    def signer(self, score: str) -> str:
        """The metric whose name starts the score's signature. Empty if it has none."""
        return self.signatures.get(score, "").partition(":")[0]


class Measured(Scores):
    """What one metric gave for one cell."""

    files: list[str] = []
    """The names of those that it put beside the record."""
    edition: int = 0


class StoredExample(Document):
    title: str
    texts: list[str | None]
    """None stands for a sentence of the corpus."""
    labels: list[str] = []
    """None at all, or what each text is, such as a document's rank and number."""


class PageExamples(Document):
    """A model at work, for its page."""

    examples: list[StoredExample] = []
    lengths: list[tuple[int, float]] = []
    """Each length that was asked for, with the mean of those written."""


class StoredFinding(Document):
    """A finding of `diagnose`. It quotes only what the record's samples file spells out."""

    kind: str
    summary: str
    share: float
    samples: list[int]
    """A few that show it, by their lines in the samples file."""


class Numbers(Document):
    values: list[float]


class SweepPoint(Document):
    curve: str
    """The row's name without its temperature."""
    temperature: float


class Tuning(Document):
    """How the protocol `tuned` came by a record's decoding."""

    skipped: Literal["file", "ignores-temperature", "paid", "no-score"] | None = None
    """Why its outputs were scored as they came, if they were."""
    score: str | None = None
    """The one that the search raised."""
    samples: int = 0
    """How many each of its draws had."""
    curve: list[tuple[float, float]] = []
    """Each temperature that was tried, with its score, coldest first."""


class Tuned(Document):
    """What a search found."""

    decoding: Decoding
    tuning: Tuning


class Variant(Document):
    """A model or a dataset, which a name such as `vae[kl_floor=2]` spells."""

    name: str
    changed: dict[str, Any] = {}
    """The options that differ from its preset's."""


class Origin(Document):
    """The file from which a row's samples were entered."""

    name: str
    column: str | None
    encoding: str | None = None
    url: str | None = Field(pattern=r"^https?://\S+$")
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")
    labels: list[str] = []
    """Of each sample, if the task has labels."""
    cleaned: bool = False
    """Whether reasoning, word pieces and the like were taken out, as they are since format 3."""


class Rating(Document):
    """What one person gave one response."""

    sheet: str
    """A hash of the sheet's file name, which may hold a person's."""
    response: int = Field(ge=0)
    value: int = Field(ge=1, le=5)


class Fingerprint(Document):
    """Of a record's samples, to find another record that repeats them."""

    whole: str
    sketch: str = Field(pattern=r"^[0-9a-f-]*$", max_length=1024)
    """Of the samples that occur once. Empty if they are too few to tell a copy from chance."""


class Record(Scores):
    """The result of one cell on one task under one protocol."""

    model: str
    """The row's name, which spells `variant` and then any `qualifier` in brackets."""
    variant: Variant
    qualifier: str = ""
    """A decoding that was asked for, or that the row was `imported` or `published`."""
    options: dict[str, Any]
    revision: str
    dataset: str
    dataset_variant: Variant
    data: str
    """The checksum of the tokenised corpus."""
    public: bool | None = None
    """Whether its dataset's description says so. None before format 3, which did not record it."""
    text_withheld: bool = False
    """True if it was published with no text, so that nobody can check its scores."""
    tokeniser: str
    task: TaskName
    task_revision: str = "1"
    several_targets: bool = False
    """True if some test source has several targets, and the scores use them all."""
    protocol: ProtocolName
    preset: Preset
    seed: int | None = Field(ge=0, lt=2**32)
    device: str
    cell: str
    recipe: str
    """The cell's id without its seed. Only records that share it are averaged."""
    metrics: dict[str, str]
    """Each metric's version: its revision, and a hash of its options if it has any."""
    metric_options: dict[str, dict[str, Any]]
    """Those that differ from the preset's."""
    tagger_options: dict[str, dict[str, Any]] = {}
    """By its name, any that were set for the tagger whose tags the model read."""
    better: dict[str, Better]
    self_reported: list[str]
    """The scores that need weights, so that samples cannot confirm them."""
    decoding: Decoding | None
    tuning: Tuning | None = None
    sweep: SweepPoint | None
    origin: Origin | None
    sample_count: int
    samples_sha256: str | None
    fingerprint: Fingerprint | None = None
    training: TrainingSummary | None
    showing: PageExamples = PageExamples()
    diagnosis: list[StoredFinding] | None = None
    """Gravest first. None if the samples were not diagnosed."""
    ratings: list[Rating] = []
    retired: dict[str, Scores] = {}
    """By metric, scores of an older version that need weights. No board shows them."""
    edition: int = 0
    scored_in: int = FORMAT
    """The format under whose rules its samples were scored."""
    descriptions: Descriptions = Descriptions()
    created: AwareDatetime

    def described(self, registry: Registry) -> "Record":
        return self.model_copy(update={"descriptions": describe(registry, self)})
