"""What a task decides. `run`, `score`, `enter`, `check` and `verify` all ask it."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from textgen_bench._core.capabilities import Decoding, Metered
from textgen_bench._core.dataset import Corpus, Oracle, Sentence
from textgen_bench._core.errors import TgbenchError
from textgen_bench._core.metric import Evaluation
from textgen_bench._core.names import Preset, ProtocolName, TaskName
from textgen_bench._core.specs import DatasetSpec, Role
from textgen_bench._plugins.registry import installed
from textgen_bench._store.documents import Example, Fingerprint
from textgen_bench._store.fingerprints import fingerprint
from textgen_bench._store.samples import pack_samples
from textgen_bench._tasks.explorer import Explorer

T = TypeVar("T")
Examples = Iterable[Example]


@dataclass(frozen=True, kw_only=True)
class Setting:
    """What outputs are held against, and how they are drawn."""

    against: Corpus | Sequence[Sentence]
    """A dataset, or a lone file of references."""
    data: str
    """Its checksum."""
    tokeniser: str = "texygen"
    protocol: ProtocolName = "texygen"
    preset: Preset = "cpu"
    seed: int = 0
    decoding: Decoding | None = None
    oracle: Oracle | None = None

    @property
    def corpus(self) -> Corpus:
        assert isinstance(self.against, Corpus)
        return self.against


class Task:
    """As it stands, a task whose metrics question the model themselves, so nothing is drawn."""

    name: ClassVar[TaskName]
    title: ClassVar[str]
    """Its name for a reader of the site."""
    summary: ClassVar[str]
    """What a model is asked to do."""
    needs: ClassVar[tuple[type, ...]]
    """The capabilities of which a model must have one."""
    key: ClassVar[str]
    """How to read its board."""
    has_outputs: ClassVar[bool] = False
    has_protocols: ClassVar[bool] = False
    """If so, it also has decodings, a diagnosis, and a row of real text."""
    answers_sources: ClassVar[bool] = False
    """If so, each output belongs to a test source, and people can rate it beside that."""

    @property
    def outputs_name(self) -> str:
        """Starts the name of the file in which a cell keeps them."""
        return self.name

    def protocol(self, asked: ProtocolName) -> ProtocolName:
        return asked if self.has_protocols else "texygen"

    def conditions(self, protocol: str, preset: str) -> str:
        return f"{protocol} protocol, " * self.has_protocols + f"{preset} preset"

    def scores_for(self, role: Role) -> list[str]:
        """The scores that can rank its boards or be an axis, the preferred one first."""
        metrics = installed().metrics.values()
        return [
            each.roles[role] for each in metrics if each.task == self.name and role in each.roles
        ]

    def is_served_by(self, dataset: DatasetSpec, asked_for: bool) -> bool:
        return self.name in dataset.tasks

    def lack_in(self, corpus: Corpus) -> str | None:
        """What a dataset that declares the task has yet to supply."""
        return None

    def extent(self, preset: Preset) -> str:
        """Marks the stored outputs and scores of a preset that asks for less than the others."""
        return ""

    def output_count(self, setting: Setting) -> int:
        return 0

    def draw(self, model: Any, setting: Setting) -> list[str]:
        return []

    def planned_calls(self, model: Metered, setting: Setting) -> int:
        return 0

    def entered(self, lines: list[T], setting: Setting, origin: str) -> list[T]:
        """The outputs for which the lines of a file stand."""
        return lines

    def real_outputs(self, setting: Setting) -> Evaluation:
        """The evaluation of the row `real-text`."""
        raise TgbenchError(f"the task {self.name} has no row of real text")

    def evaluation(self, outputs: Sequence[Sentence], setting: Setting) -> Evaluation:
        return Evaluation(corpus=setting.corpus)

    def packed(self, outputs: Sequence[Sentence], texts: Sequence[str], setting: Setting) -> bytes:
        """The outputs as they are published."""
        return pack_samples(outputs, texts, setting.corpus)

    def fingerprint(self, outputs: Sequence[Sentence], setting: Setting) -> Fingerprint | None:
        return fingerprint(outputs, setting.corpus, self.answers_sources) if outputs else None

    def examples(self, explorer: Explorer, prompts: Sequence[str]) -> Examples:
        """Titled texts for the row's page."""
        return ()

    def stock_phrases(self, corpus: Corpus) -> Container[Sentence]:
        """Texts of the corpus that anyone might write, so that an example may show them."""
        return ()

    def lengths(self, explorer: Explorer) -> list[tuple[int, float]]:
        """For the same page, each length that was asked for with the mean of those written."""
        return []


def strings(returned: Iterable[object], count: int, method: str) -> list[str]:
    found = list(returned)
    if len(texts := [text for text in found if isinstance(text, str)]) != count or texts != found:
        kinds = ", ".join(sorted({type(text).__name__ for text in found}))
        raise TgbenchError(f"{method}() must return {count} strings, not {len(found)} ({kinds}).")
    return texts
