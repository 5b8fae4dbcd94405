"""A model that is one decoder with no latent, trained by maximum likelihood."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import TypeVar

import torch
from torch import Tensor

from textgen_bench import Decoding, Floats, Prefixes, Split, TrainingData
from textgen_bench.toolkit import Batch
from tgbench_autoregressive.parts.completing import Completing, Cursor
from tgbench_autoregressive.parts.cursor import DecoderCursor
from tgbench_autoregressive.parts.decoder import Given, WordDecoder
from tgbench_autoregressive.parts.decoding import generate
from tgbench_autoregressive.parts.fixed_length import require_length
from tgbench_autoregressive.parts.model import NeuralModel
from tgbench_autoregressive.parts.options import LanguageOptions

OptionsT = TypeVar("OptionsT", bound=LanguageOptions)
DecoderT = TypeVar("DecoderT", bound=WordDecoder)


class DecoderModel(NeuralModel[OptionsT, DecoderT], Completing):
    @abstractmethod
    def build_decoder(self) -> DecoderT: ...

    def build_network(self) -> DecoderT:
        decoder = self.build_decoder()
        decoder.softmax.is_endless = self.options.fixed_length
        return decoder

    def start(self, data: TrainingData, seed: int) -> None:
        super().start(data, seed)
        if self.options.fixed_length:
            require_length(data.train, self.longest)
            require_length(data.valid, self.longest)

    def negative_log_likelihood(self, split: Split) -> Floats:
        if self.options.fixed_length:
            require_length(split, self.longest)
        return self.batcher(split).per_sentence(self.loss)

    def sample(self, count: int, seed: int, decoding: Decoding) -> list[str]:
        given = Given(torch.full((count,), self.longest, device=self.device))
        limit = self.longest if self.options.fixed_length else 2 * self.longest
        return generate(self.network, self.vocabulary, given, decoding, seed, limit)

    def start_cursors(self, prefixes: Prefixes, groups: Sequence[list[int]]) -> Iterator[Cursor]:
        given = Given(torch.tensor(prefixes.lengths, device=self.device))
        return (DecoderCursor(self.network, given.select(torch.tensor(rows))) for rows in groups)

    def loss(self, batch: Batch) -> Tensor:
        return self.network.loss(batch, Given.of(batch))
