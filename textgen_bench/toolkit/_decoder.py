"""What every network that writes word by word has: a loss, and the one loop that writes."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from textgen_bench import Decoding, Floats
from textgen_bench.toolkit._batching import Batch
from textgen_bench.toolkit._completing import Ids
from textgen_bench.toolkit._sampling import choose_words
from textgen_bench.toolkit._softmax import WordSoftmax
from textgen_bench.toolkit._vocabulary import BOUNDARY, UNKNOWN, Vocabulary

State: TypeAlias = Any
"""None at the start of a sentence. Then a tensor or a tuple of them, with sentences on axis 1."""

# A class is in few of the batches, so its vector has to move further in each.
_CLASS_PACE = 4


@dataclass(frozen=True)
class Given:
    """What a decoder is told about each sentence, besides the words so far."""

    lengths: Tensor
    """Always present, and read only by a length-aware decoder."""
    latent: Tensor | None = None
    guide: Tensor | None = None
    """Time by sentence by feature: one distribution for each word and for the end mark."""
    start: Tensor | None = None
    """An LSTM's first state: each sentence's hidden states, and then its cells."""
    labels: Tensor | None = None
    """The id of each sentence's class, or `BOUNDARY` for none. It is also its first input."""

    @classmethod
    def of(cls, batch: Batch, latent: Tensor | None = None) -> "Given":
        return cls(batch.lengths, latent, labels=batch.ids[0] if batch.labelled else None)

    def select(self, rows: Tensor) -> "Given":
        return Given(
            self.lengths[rows],
            None if self.latent is None else self.latent[rows],
            None if self.guide is None else self.guide[:, rows],
            None if self.start is None else self.start[rows],
            None if self.labels is None else self.labels[rows],
        )


class ClassShift(nn.Module):
    """A vector for each class, added to the features of each of its words.

    The class is also the first input, but a small network soon forgets that.
    """

    def __init__(self, vocabulary: Vocabulary, softmax: WordSoftmax) -> None:
        super().__init__()
        self._first = min(vocabulary.labels.values())
        self.vectors = nn.Parameter(torch.zeros(len(vocabulary.labels), softmax.width))

    def forward(self, features: Tensor, labels: Tensor) -> Tensor:
        shifts = self.vectors[(labels - self._first).clamp(min=0)] * (labels != BOUNDARY)[:, None]
        shifts = nn.functional.pad(shifts, (0, features.shape[1] - shifts.shape[1]))
        return features + _CLASS_PACE * shifts.repeat(len(features) // len(labels), 1)


class Decoder(nn.Module, ABC):
    """A network that writes word by word. Give it a `softmax`, and write `features`."""

    softmax: WordSoftmax
    word_dropout: float = 0
    _rows_at_once = 512

    def __init__(self) -> None:
        super().__init__()
        self.class_shift: ClassShift | None = None

    @abstractmethod
    def features(
        self, inputs: Tensor, given: Given, start: int, state: State
    ) -> tuple[Tensor, State]:
        """`inputs` is time by sentence, from position `start` on. Each gets a row of features."""

    def loss(self, batch: Batch, given: Given) -> Tensor:
        """Nats per sentence, with the true words as inputs."""
        features, _ = self._shifted(self.inputs(batch), given, 0, None)
        return batch.total(self.softmax.loss(features, batch.targets.flatten()))

    def inputs(self, batch: Batch) -> Tensor:
        """The ids before each target, after word dropout."""
        inputs = batch.ids[:-1]
        if not (self.training and self.word_dropout):
            return inputs
        dropped = torch.rand(inputs.shape, device=inputs.device) < self.word_dropout
        dropped[0] = False
        return inputs.masked_fill(dropped, UNKNOWN)

    @torch.no_grad()
    def sample(
        self,
        given: Given,
        vocabulary: Vocabulary,
        decoding: Decoding,
        generator: torch.Generator,
        limit: int,
        prompts: Tensor | None = None,
    ) -> list[str]:
        """A text for each row of `given`. One that has not ended after `limit` words is cut.

        `prompts` are ids to go on from: time by sentence, with `BOUNDARY` first.
        """

        def choose(features: Tensor) -> Tensor:
            return choose_words(
                self._logits(features)[:, : vocabulary.writable], decoding, generator
            )

        every = torch.arange(len(given.lengths), device=given.lengths.device)
        return [
            vocabulary.text(ids)
            for rows in torch.split(every, self._rows_at_once)
            for ids in self.write(
                given.select(rows), limit, choose, None if prompts is None else prompts[:, rows]
            ).T.tolist()
        ]

    def write(
        self,
        given: Given,
        limit: int,
        choose: Callable[[Tensor], Tensor],
        prompts: Tensor | None = None,
    ) -> Tensor:
        """Ids, time by sentence. `choose` gives the next word of each sentence still under way."""
        written = given.lengths.new_full((limit, len(given.lengths)), BOUNDARY)
        unfinished = torch.arange(len(given.lengths), device=written.device)
        first = torch.full_like(unfinished, BOUNDARY) if given.labels is None else given.labels
        inputs, position, state = first[None] if prompts is None else prompts, 0, None
        for step in range(limit):
            features, state = self._shifted(inputs, given, position, state)
            position += len(inputs)
            written[step, unfinished] = words = choose(features[-len(unfinished) :])
            if not len(going := (words != BOUNDARY).nonzero().squeeze(1)):
                break
            unfinished, inputs = unfinished[going], words[None, going]
            given, state = given.select(going), self.select(state, going)
        return written

    def select(self, state: State, rows: Tensor) -> State:
        """The state of these sentences alone."""
        if isinstance(state, Tensor):
            return state[:, rows]
        return state and tuple(self.select(part, rows) for part in state)

    def _shifted(
        self, inputs: Tensor, given: Given, start: int, state: State
    ) -> tuple[Tensor, State]:
        features, state = self.features(inputs, given, start, state)
        if self.class_shift is not None and given.labels is not None:
            features = self.class_shift(features, given.labels)
        return features, state

    def _logits(self, features: Tensor) -> Tensor:
        return self.softmax.log_probabilities(features)


class DecoderCursor:
    """A decoder, one word at a time, as beam search walks it."""

    @torch.no_grad()
    def __init__(
        self,
        decoder: Decoder,
        given: Given,
        previous: Tensor | None = None,
        position: int = 0,
        state: State = None,
    ) -> None:
        if previous is None:
            previous = torch.full_like(given.lengths, BOUNDARY)
        self._decoder, self._given, self._position = decoder, given, position
        # The softmax is most of a step, and a known word needs none.
        self._features, self._state = decoder.features(previous[None], given, position, state)

    @torch.no_grad()
    def log_probabilities(self) -> Floats:
        found = self._decoder.softmax.log_probabilities(self._features)
        return np.asarray(found.cpu().numpy(), dtype=np.float64)

    def after(self, rows: Ids, words: Ids) -> "DecoderCursor":
        kept, previous = (torch.tensor(ids, device=self._features.device) for ids in (rows, words))
        given, state = self._given.select(kept), self._decoder.select(self._state, kept)
        return DecoderCursor(self._decoder, given, previous, self._position + 1, state)
