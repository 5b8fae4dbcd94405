"""What a task's plugin decides. `run`, `score`, `enter`, `check` and `verify` all ask it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from textgen_bench._core.capabilities import Decoding
from textgen_bench._core.dataset import Corpus, Sentence
from textgen_bench._core.metric import Evaluation
from textgen_bench._core.names import Preset
from textgen_bench._tasks.explorer import Explorer


@dataclass(frozen=True)
class Example:
    """Texts for a row's page, and perhaps a label for each."""

    title: str
    texts: Sequence[str]
    labels: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Task:
    """One task on one corpus. As it stands, it asks a `Sampler` for more texts like the corpus's.

    Only `draw` may use a model, so that `verify` can repeat the rest from stored outputs.
    """

    corpus: Corpus
    count: int
    """How many outputs the protocol and the preset call for."""
    preset: Preset = "cpu"
    several_targets: bool = False
    """True if a test source has several targets, and the dataset wants them all used."""

    def conditions(self) -> Sequence[Sentence]:
        """What outputs can be asked for with: sources, prompts, or labels as tuples of one.

        A file of answers has a line for each. Raise `InputError` if the corpus lacks them.
        """
        return [()] * self.count

    def requests(self) -> Sequence[int]:
        """For each output, the place of its condition."""
        return range(min(self.count, len(self.conditions())))

    def draw(
        self, model: Any, conditions: Sequence[Sentence], seed: int, decoding: Decoding
    ) -> Sequence[str]:
        """One output for each request, whose `conditions` these are."""
        return list(model.sample(len(conditions), seed, decoding))

    def evaluation(self, outputs: Sequence[Sentence]) -> Evaluation:
        """What the metrics see. If the task decodes, its `real` gives the row `real-text`."""
        real = self.corpus.training_file
        references = {"train": real, "test": self.corpus.test.sentences}
        return Evaluation(samples=outputs, references=references, real=real, corpus=self.corpus)

    def examples(self, explorer: Explorer, prompts: Sequence[str]) -> Iterable[Example]:
        """The model at work on the dataset's `prompts`, which are not from its corpus."""
        return ()
