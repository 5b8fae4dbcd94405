"""The VAE's encoder and decoder with no noise and no KL term."""

import numpy as np
from torch import Tensor

from textgen_bench import FitReport, Floats, Posterior, Split, Training, TrainingData
from tgbench_neural.batching import Batch
from tgbench_neural.decoder import Decoder, Given
from tgbench_neural.likelihood import LikelihoodLearner
from tgbench_neural.loop import train
from tgbench_vae.latent_model import EncoderDecoder, SentenceCoder
from tgbench_vae.network import Encoder
from tgbench_vae.options import AutoencoderOptions


class AutoencoderNetwork(EncoderDecoder):
    def __init__(self, options: AutoencoderOptions, words: int) -> None:
        super().__init__()
        self.encoder = Encoder(options, words)
        shared = self.encoder.embedding if options.tied else None
        self.decoder = Decoder(options, words, embedding=shared, latent_size=options.latent_size)

    def code(self, batch: Batch) -> Tensor:
        return self.encoder.forward(batch)[:, 0]

    def loss(self, batch: Batch) -> Tensor:
        return self.decoder.loss(batch, Given.of(batch, self.code(batch)))


class Autoencoder(SentenceCoder[AutoencoderOptions, AutoencoderNetwork]):
    def build_network(self) -> AutoencoderNetwork:
        return AutoencoderNetwork(self.options, len(self.vocabulary))

    def fit(self, data: TrainingData, training: Training) -> FitReport:
        self.start(data, training.seed)
        batchers = self.batcher(data.train), self.batcher(data.valid)
        learner = LikelihoodLearner(self.network, self.network.loss, self.options, *batchers)
        history = train(learner, self.options, training)
        return FitReport(parameters=self.parameter_count, history=history)

    def encode(self, split: Split) -> Posterior:
        codes = self.batcher(split).per_sentence(self.network.code)
        return Posterior(codes, np.full_like(codes, -np.inf))

    def draw_prior(self, count: int, rng: np.random.Generator) -> Floats:
        """It has none. Codes from N(0, I) show what the KL term is for."""
        return rng.standard_normal((count, self.options.latent_size))
