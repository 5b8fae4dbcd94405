"""The updates of an encoder-decoder, and the figures of its learning curves."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from textgen_bench.toolkit import Batcher, History, Optimiser, Vocabulary
from textgen_bench.toolkit.vae import scheduled_weight
from tgbench_seq2seq.network import Losses, VedNetwork
from tgbench_seq2seq.options import VariationalAttentionOptions, VedOptions


@dataclass(frozen=True)
class Pairs:
    targets: Batcher
    sources: Tensor
    source_vocabulary: Vocabulary


def objective(losses: Losses, options: VedOptions, weight: float) -> Tensor:
    gamma = options.gamma if isinstance(options, VariationalAttentionOptions) else 0
    return losses.words + weight * (losses.kl + gamma * losses.attention_kl)


class VedLearner:
    def __init__(
        self,
        network: VedNetwork,
        options: VedOptions,
        train: Pairs,
        valid: Pairs,
        score_responses: Callable[[], dict[str, float]],
        earlier_epochs: int,
    ) -> None:
        self.network = network
        self.optimisers = [Optimiser(network.parameters(), options)]
        self._options = options
        self._train = train
        self._valid = valid
        self._score_responses = score_responses
        self._earlier_epochs = earlier_epochs

    def train_epoch(self, history: History) -> Iterator[float]:
        options, pairs = self._options, self._train
        batches = pairs.targets.for_training(options.batch_size, options.unknown_rate)
        sources = pairs.source_vocabulary.hide_once_seen(pairs.sources, options.unknown_rate)
        for index, batch in enumerate(batches):
            done = self._earlier_epochs + len(history) + index / len(batches)
            losses = self.network.losses(batch, sources[:, batch.rows])
            loss = objective(losses, options, scheduled_weight(options.kl_schedule, done))
            self.optimisers[0].descend(loss.sum())
            yield (index + 1) / len(batches)

    def validate(self, history: History) -> dict[str, float]:
        pairs = self._valid
        each = pairs.targets.per_sentence(
            lambda batch: torch.stack(self.network.losses(batch, pairs.sources[:, batch.rows]), 1)
        )
        losses = Losses(*torch.from_numpy(each).mean(0))
        # At the final weight from the start, so that epochs are judged alike.
        loss = objective(losses, self._options, scheduled_weight(self._options.kl_schedule))
        figures = {"loss": loss, "word-loss": losses.words}
        if self._options.latent_size:
            figures["kl"] = losses.kl
        if isinstance(self._options, VariationalAttentionOptions):
            figures["attention-kl"] = losses.attention_kl
        return {name: float(value) for name, value in figures.items()} | self._score_responses()
