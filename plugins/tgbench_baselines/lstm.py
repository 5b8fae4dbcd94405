"""A plain LSTM language model."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from textgen_bench import Decoding, FitReport, Floats, Prefixes, Split, Training, TrainingData
from tgbench_neural.batching import Batch, Batcher
from tgbench_neural.completing import Cursor
from tgbench_neural.cursor import DecoderCursor
from tgbench_neural.decoder import Decoder, Given
from tgbench_neural.decoding import generate
from tgbench_neural.loop import History, train
from tgbench_neural.model import NeuralModel
from tgbench_neural.optimiser import Optimiser, update
from tgbench_neural.options import NeuralOptions


class LstmModel(NeuralModel[NeuralOptions, Decoder]):
    def build_network(self) -> Decoder:
        return Decoder(self.options, len(self.vocabulary))

    def fit(self, data: TrainingData, training: Training) -> FitReport:
        self.start(data, training.seed)
        batchers = self.batcher(data.train), self.batcher(data.valid)
        history = train(_Learner(self.network, self.options, *batchers), self.options, training)
        return FitReport(parameters=self.parameter_count, history=history)

    def negative_log_likelihood(self, split: Split) -> Floats:
        return self.batcher(split).per_sentence(lambda batch: _loss(self.network, batch))

    def sample(self, count: int, seed: int, decoding: Decoding) -> list[str]:
        given = Given(torch.full((count,), self.longest, device=self.device))
        return generate(self.network, self.vocabulary, given, decoding, seed, self.longest)

    def start_cursors(self, prefixes: Prefixes, groups: Sequence[list[int]]) -> Iterator[Cursor]:
        given = Given(torch.tensor(prefixes.lengths, device=self.device))
        return (DecoderCursor(self.network, given.select(torch.tensor(rows))) for rows in groups)


def _loss(network: Decoder, batch: Batch) -> Tensor:
    return network.loss(batch, Given.of(batch))


class _Learner:
    def __init__(
        self, network: Decoder, options: NeuralOptions, train: Batcher, valid: Batcher
    ) -> None:
        self.network = network
        self.optimisers = [Optimiser(network.parameters(), options)]
        self._options = options
        self._train = train
        self._valid = valid

    def train_epoch(self, history: History) -> Iterator[float]:
        options = self._options
        batches = self._train.for_training(options.batch_size, options.unknown_rate)
        for done, batch in enumerate(batches, 1):
            update(_loss(self.network, batch).sum(), self.optimisers, options)
            yield done / len(batches)

    def validate(self, history: History) -> dict[str, float]:
        losses = self._valid.per_sentence(lambda batch: _loss(self.network, batch))
        return {"loss": float(losses.mean())}
