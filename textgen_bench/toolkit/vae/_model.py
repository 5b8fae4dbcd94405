"""A network of an encoder and a decoder, as the harness sees it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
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
from textgen_bench.toolkit._batching import Batch
from textgen_bench.toolkit._completing import Completing, Cursor
from textgen_bench.toolkit._decoder import ClassShift, DecoderCursor, Given
from textgen_bench.toolkit._loop import Learner
from textgen_bench.toolkit._model import TorchModel
from textgen_bench.toolkit.vae._network import Network
from textgen_bench.toolkit.vae._options import AutoencoderOptions, VaeOptions
from textgen_bench.toolkit.vae._updates import JointUpdates

OptionsT = TypeVar("OptionsT", bound=AutoencoderOptions)
VaeOptionsT = TypeVar("VaeOptionsT", bound=VaeOptions)


class Autoencoder(TorchModel[OptionsT, Network], Completing):
    """Write `build_network`. Its decoder reads the encoder's mean, with no noise and no KL term."""

    def loss(self, batch: Batch) -> Tensor:
        return self.network.decoder.loss(batch, Given.of(batch, self.network.encoder(batch)[:, 0]))

    def encode(self, split: Split) -> Posterior:
        codes = self.batcher(split).per_sentence(self.network.encoder)[:, 0]
        return Posterior(codes, np.full_like(codes, -np.inf))

    def reconstruction_loss(self, split: Split, latents: Floats) -> Floats:
        rows, network = self._tensor(latents), self.network
        return self.batcher(split).per_sentence(
            lambda batch: network.decoder.loss(
                batch, network.given(rows[batch.rows], batch.lengths)
            )
        )

    def decode(self, latents: Floats, lengths: Sequence[int]) -> list[str]:
        return self.write(latents, lengths, 0, Decoding(greedy=True))

    def draw_latents(self, count: int, rng: np.random.Generator) -> Floats:
        """Those from which samples are written."""
        if self.network.prior is not None:
            return self.network.prior.draw(count, rng)
        return rng.standard_normal((count, self.options.latent_size))

    def draw_lengths(self, count: int, rng: np.random.Generator) -> list[int]:
        """Those that a length-aware decoder is told for its samples."""
        return [self.longest] * count

    def sample(self, count: int, seed: int, decoding: Decoding) -> list[str]:
        return self.write(None, self._lengths(count, seed), seed, decoding)

    def write(
        self,
        latents: Floats | None,
        lengths: Sequence[int],
        seed: int,
        decoding: Decoding,
        labels: Sequence[str] | None = None,
    ) -> list[str]:
        """A text for each length, from its row of `latents` or else from a drawn one."""
        if latents is None:
            latents = self.draw_latents(len(lengths), np.random.default_rng(seed))
        given = self.network.given(self._tensor(latents), torch.tensor(lengths, device=self.device))
        given = replace(given, labels=None if labels is None else self._label_ids(labels))
        generator, limit = torch.Generator().manual_seed(seed), 2 * max([self.longest, *lengths])
        return self.network.decoder.sample(given, self.vocabulary, decoding, generator, limit)

    def start_cursors(self, prefixes: Prefixes, groups: Sequence[list[int]]) -> Iterator[Cursor]:
        latents, network = self._tensor(self.encode(prefixes.known).mean), self.network
        lengths = torch.tensor(prefixes.lengths, device=self.device)
        for rows in groups:
            yield DecoderCursor(network.decoder, network.given(latents[rows], lengths[rows]))

    def _lengths(self, count: int, seed: int) -> list[int]:
        # A stream of its own keeps the lengths independent of the latents.
        return self.draw_lengths(count, np.random.default_rng([seed, 1]))

    def _tensor(self, latents: Floats) -> Tensor:
        return torch.tensor(latents, dtype=torch.float32, device=self.device)


class Vae(Autoencoder[VaeOptionsT]):
    """Write `build_network`, and get training, sampling, completion and the scores of a latent."""

    update_rule: type[JointUpdates] = JointUpdates

    def learner(self, data: TrainingData) -> Learner:
        batchers = self.batcher(data.train), self.batcher(data.valid)
        return self.update_rule(self.network, self.options, *batchers)

    def fit(self, data: TrainingData, training: Training) -> FitReport:
        props = {"KL floor": self.options.kl_floor, "free bits": self.options.free_bits}
        notes = [f"{name} {nats:g}" for name, nats in props.items() if nats]
        return replace(super().fit(data, training), notes=notes)

    def sample_labelled(self, labels: Sequence[str], seed: int, decoding: Decoding) -> list[str]:
        """The decoder is told the class, and the latent comes from the prior as for any sample."""
        return self.write(None, self._lengths(len(labels), seed), seed, decoding, labels)

    def encode(self, split: Split) -> Posterior:
        mean, log_variance = self.batcher(split).per_sentence(self.network.posterior).swapaxes(0, 1)
        return Posterior(mean, log_variance, prior=self.network.prior)

    def _build(self, counts: dict[str, dict[str, int]]) -> None:
        super()._build(counts)
        if self.vocabulary.labels:
            decoder = self.network.decoder
            decoder.class_shift = ClassShift(self.vocabulary, decoder.softmax).to(self.device)
