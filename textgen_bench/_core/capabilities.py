"""What a trained model may be able to do. Having the methods is having the capability."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from textgen_bench._core.dataset import Sentence, Split

if TYPE_CHECKING:
    from textgen_bench._core.posterior import Floats, Posterior


@dataclass(frozen=True, kw_only=True)
class Decoding:
    """How each next word is chosen."""

    greedy: bool = False
    temperature: float = 1.0
    top_k: int | None = None
    """After the temperature, keep only this many of the likeliest words."""
    top_p: float | None = None
    """After that, keep the fewest likeliest words that hold this share of what is left."""

    def __str__(self) -> str:
        settings = {"temperature": self.temperature, "top-k": self.top_k, "top-p": self.top_p}
        spelled = ",".join(f"{name}={value:g}" for name, value in settings.items() if value)
        return "greedy" if self.greedy else f"sampled({spelled})"


@runtime_checkable
class Sampler(Protocol):
    def sample(self, count: int, seed: int, decoding: Decoding) -> Sequence[str]:
        """Exactly `count` plain strings, the same ones for the same arguments."""


@runtime_checkable
class Likelihood(Protocol):
    def negative_log_likelihood(self, split: Split) -> Floats:
        """Nats per sentence, end mark included. All unseen words are one unknown word.

        A model that `spells_every_word` pays instead for the tokens joined by single spaces.
        """


@runtime_checkable
class FineTuned(Protocol):
    """A model whose training has a later phase, such as an adversarial one."""

    def pretrained(self) -> Sampler:
        """The model as it stood before that phase."""


@runtime_checkable
class LatentModel(Protocol):
    """A model with a diagonal Gaussian posterior. `Posterior` also names its prior."""

    def encode(self, split: Split) -> Posterior: ...

    def reconstruction_loss(self, split: Split, latents: Floats) -> Floats:
        """Nats per sentence given its row of `latents`, counted as `Likelihood` counts them."""

    def decode(self, latents: Floats, lengths: Sequence[int]) -> Sequence[str]:
        """The greedy sentence of each row. Only a length-aware model reads `lengths`."""


@runtime_checkable
class LengthAware(Protocol):
    """A model whose decoder is told how many tokens to write."""

    def sample_at_lengths(
        self, lengths: Sequence[int], seed: int, decoding: Decoding
    ) -> Sequence[str]: ...

    def length_loss(self, lengths: Sequence[int]) -> Floats:
        """Nats that each length costs under the model's length prior."""


@dataclass(frozen=True, kw_only=True)
class Prefixes:
    """Sentences whose last words are hidden."""

    known: Split
    words: int
    """How many are hidden in each. A final full stop is neither known nor hidden."""
    lengths: Sequence[int]
    """Of the whole sentences. Only a length-aware model reads them."""
    forced: bool = True
    """If not, the decoder is fed its own likeliest words in place of the known ones."""


@runtime_checkable
class Completer(Protocol):
    def complete(self, prefixes: Prefixes, count: int) -> Sequence[Sequence[str]]:
        """For each prefix, `count` guesses at its hidden words, best first."""

    def completion_loss(self, prefixes: Prefixes, hidden: Sequence[Sentence]) -> Floats:
        """Nats per sentence for its `hidden` words, each given those before it."""


@runtime_checkable
class Responder(Protocol):
    def respond(self, sources: Sequence[Sentence], seed: int | None) -> Sequence[str]:
        """One output per source: the most probable one if `seed` is None, or else a draw."""


@runtime_checkable
class LabelSampler(Protocol):
    """A model that learns each class of a labelled corpus."""

    def sample_labelled(
        self, labels: Sequence[str], seed: int, decoding: Decoding
    ) -> Sequence[str]:
        """One new text of each label's class."""


@runtime_checkable
class Continuer(Protocol):
    def continue_prompts(
        self, prompts: Sequence[Sentence], seed: int, decoding: Decoding
    ) -> Sequence[str]:
        """What follows each prompt, to the end of its text and without the prompt itself."""


@runtime_checkable
class Attentive(Protocol):
    """A `Responder` that can show where it looks."""

    def attention(self, source: Sentence, output: Sentence) -> Floats:
        """While it writes `output`: a row for each of its tokens, a column for each of `source`."""


@runtime_checkable
class Ranker(Protocol):
    def relevance(self, queries: Split, documents: Split) -> Floats:
        """A queries by documents matrix, in which higher means more relevant."""


@runtime_checkable
class Metered(Protocol):
    """A model whose outputs are paid for. It is asked for nothing but what is scored."""

    def planned_calls(
        self, wanted: int | Sequence[Sentence] | Sequence[str], seed: int | None, decoding: Decoding
    ) -> int:
        """The calls that `sample` would make for a count, `respond` or `continue_prompts` for
        sentences, or `sample_labelled` for labels.

        It makes none itself, and needs no `fit`.
        """
