"""A model that is one decoder with no latent, trained by maximum likelihood."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import torch
from torch import Tensor

from textgen_bench import Decoding, FitReport, Floats, Prefixes, Split, Training, TrainingData
from tgbench_neural.batching import Batch
from tgbench_neural.completing import Completing, Cursor
from tgbench_neural.cursor import DecoderCursor
from tgbench_neural.decoder import Given, WordDecoder
from tgbench_neural.decoding import generate
from tgbench_neural.likelihood import LikelihoodLearner
from tgbench_neural.loop import train
from tgbench_neural.model import NeuralModel, OptionsT

DecoderT = TypeVar("DecoderT", bound=WordDecoder)


class LanguageModel(NeuralModel[OptionsT, DecoderT], Completing):
    def fit(self, data: TrainingData, training: Training) -> FitReport:
        self.start(data, training.seed)
        batchers = self.batcher(data.train), self.batcher(data.valid)
        learner = LikelihoodLearner(self.network, self._loss, self.options, *batchers)
        history = train(learner, self.options, training)
        return FitReport(parameters=self.parameter_count, history=history)

    def negative_log_likelihood(self, split: Split) -> Floats:
        return self.batcher(split).per_sentence(self._loss)

    def sample(self, count: int, seed: int, decoding: Decoding) -> list[str]:
        given = Given(torch.full((count,), self.longest, device=self.device))
        return generate(self.network, self.vocabulary, given, decoding, seed, 2 * self.longest)

    def start_cursors(self, prefixes: Prefixes, groups: Sequence[list[int]]) -> Iterator[Cursor]:
        given = Given(torch.tensor(prefixes.lengths, device=self.device))
        return (DecoderCursor(self.network, given.select(torch.tensor(rows))) for rows in groups)

    def _loss(self, batch: Batch) -> Tensor:
        return self.network.loss(batch, Given.of(batch))
