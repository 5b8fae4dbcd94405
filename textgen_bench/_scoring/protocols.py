"""The protocols: how many samples are drawn, how, and what they are held against."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from textgen_bench._core.dataset import Corpus
from textgen_bench._core.metric import Evaluation, fixed_order
from textgen_bench._core.names import Preset, ProtocolName

PLAIN: ProtocolName = "texygen"
"""Under which a stated decoding is filed, and a task that has none."""


@dataclass(frozen=True)
class Protocol:
    samples: int
    quick_samples: int
    references: int | None
    """How many are drawn from each file. None takes the whole file, and a scored file whole."""
    decoding: Literal["tuned", "sampled", "greedy from a latent"]

    def sample_count(self, corpus: Corpus, preset: Preset) -> int:
        wanted = self.quick_samples if preset == "quick" else self.samples
        # With no more samples than real sentences, the target can be computed at the same count.
        return min(wanted, len(corpus.training_file))

    def applied(self, evaluation: Evaluation) -> Evaluation:
        references = {
            name: [sentences[i] for i in fixed_order(len(sentences))[: self.references]]
            for name, sentences in evaluation.references.items()
        }
        evaluation = replace(evaluation, references=references)
        return evaluation.subsample(self.samples) if self.references else evaluation


PROTOCOLS: Mapping[str, Protocol] = {
    "tuned": Protocol(10_000, 1_000, None, "tuned"),
    "texygen": Protocol(10_000, 1_000, None, "sampled"),
    "thesis": Protocol(256, 256, 500, "greedy from a latent"),
}
