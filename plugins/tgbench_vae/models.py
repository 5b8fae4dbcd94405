"""The VAEs as the harness sees them. There is one class for each set of capabilities."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from textgen_bench import (
    Decoding,
    FitReport,
    Floats,
    Posterior,
    Prefixes,
    Split,
    Training,
    TrainingData,
)
from tgbench_neural.batching import Batch
from tgbench_neural.completing import Cursor
from tgbench_neural.cursor import DecoderCursor
from tgbench_neural.decoder import Given
from tgbench_neural.decoding import generate
from tgbench_neural.loop import History, train
from tgbench_neural.model import NeuralModel
from tgbench_vae.learner import Examples, VaeLearner
from tgbench_vae.length_prior import LengthPrior
from tgbench_vae.network import VaeNetwork
from tgbench_vae.options import LengthVaeOptions, VaeOptions

OptionsT = TypeVar("OptionsT", bound=VaeOptions)
LengthOptionsT = TypeVar("LengthOptionsT", bound=LengthVaeOptions)


class Vae(NeuralModel[OptionsT, VaeNetwork]):
    def build_network(self) -> VaeNetwork:
        return VaeNetwork(self.options, len(self.vocabulary))

    @property
    def latent_width(self) -> int:
        return self.options.latent_size

    def fit(self, data: TrainingData, training: Training) -> FitReport:
        self.start(data, training.seed)
        history = self.train_network(data, training)
        props = {"KL floor": self.options.kl_floor, "free bits": self.options.free_bits}
        notes = [f"{name} {nats:g}" for name, nats in props.items() if nats]
        return FitReport(parameters=self.parameter_count, history=history, notes=notes)

    def train_network(self, data: TrainingData, training: Training) -> History:
        examples = (Examples(self.batcher(split)) for split in (data.train, data.valid))
        return train(VaeLearner(self.network, self.options, *examples), self.options, training)

    def given(self, latents: Tensor, lengths: Tensor) -> Given:
        return Given(lengths, latents)

    def encode(self, split: Split) -> Posterior:
        gaussian = self.batcher(split).per_sentence(self.network.encoder)
        return Posterior(gaussian[:, 0], gaussian[:, 1])

    def reconstruction_loss(self, split: Split, latents: Floats) -> Floats:
        rows = self._tensor(latents)

        def loss(batch: Batch) -> Tensor:
            given = self.given(rows[batch.rows], Given.of(batch).lengths)
            return self.network.decoder.loss(batch, given)

        return self.batcher(split).per_sentence(loss)

    def decode(self, latents: Floats, lengths: Sequence[int]) -> list[str]:
        return self._write(latents, lengths, 0, Decoding(greedy=True))

    def sample(self, count: int, seed: int, decoding: Decoding) -> list[str]:
        return self._sample([self.longest] * count, seed, decoding)

    def start_cursors(self, prefixes: Prefixes, groups: Sequence[list[int]]) -> Iterator[Cursor]:
        latents = self._tensor(self.encode(prefixes.known).mean)
        lengths = torch.tensor(prefixes.lengths, device=self.device)
        for rows in groups:
            yield DecoderCursor(self.network.decoder, self.given(latents[rows], lengths[rows]))

    def _sample(self, lengths: Sequence[int], seed: int, decoding: Decoding) -> list[str]:
        latents = np.random.default_rng(seed).standard_normal((len(lengths), self.latent_width))
        return self._write(latents, lengths, seed, decoding)

    def _write(
        self, latents: Floats, lengths: Sequence[int], seed: int, decoding: Decoding
    ) -> list[str]:
        given = self.given(self._tensor(latents), torch.tensor(lengths, device=self.device))
        return generate(self.network.decoder, self.vocabulary, given, decoding, seed, self.longest)

    def _tensor(self, latents: Floats) -> Tensor:
        return torch.tensor(latents, dtype=torch.float32, device=self.device)


class LengthVae(Vae[LengthOptionsT]):
    def build_network(self) -> VaeNetwork:
        return VaeNetwork(self.options, len(self.vocabulary), longest=self.longest)

    @property
    def _prior(self) -> LengthPrior:
        return LengthPrior(self.options.length_prior, self.counts.lengths)

    def sample(self, count: int, seed: int, decoding: Decoding) -> list[str]:
        # A stream of its own keeps the lengths independent of the latents.
        lengths = self._prior.draw(count, np.random.default_rng([seed, 1]))
        return self._sample(lengths, seed, decoding)

    def sample_at_lengths(self, lengths: Sequence[int], seed: int, decoding: Decoding) -> list[str]:
        return self._sample(lengths, seed, decoding)

    def length_loss(self, lengths: Sequence[int]) -> Floats:
        return self._prior.loss(lengths)
