"""The updates of a VAE: joint, or aggressive (He et al. 2019)."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from textgen_bench import Posterior
from textgen_bench.toolkit._batching import Batch, Batcher
from textgen_bench.toolkit._loop import History
from textgen_bench.toolkit._optimiser import Optimiser
from textgen_bench.toolkit.vae._network import Network
from textgen_bench.toolkit.vae._objective import final_kl_weight, kl_weight, objective, word_loss
from textgen_bench.toolkit.vae._options import VaeOptions


class JointUpdates:
    """Encoder and decoder step together. For a rule of your own, override `update`."""

    def __init__(
        self, network: Network, options: VaeOptions, train: Batcher, valid: Batcher
    ) -> None:
        self.network, self.options, self._train, self._valid = network, options, train, valid
        self.encoder = Optimiser(network.inference_parameters(), options)
        self.decoder = Optimiser(network.generative_parameters(), options)
        self.optimisers = [self.encoder, self.decoder]

    def update(self, batch: Batch, batches: list[Batch], weight: float, history: History) -> None:
        """Learn from one of this epoch's `batches`, at this KL `weight`."""
        self.step(batch, weight, self.encoder, self.decoder)

    def step(self, batch: Batch, weight: float, first: Optimiser, *others: Optimiser) -> Tensor:
        """Move these parts alone down the objective, and return its value."""
        loss = objective(self.network.losses(batch), self.options, weight)
        resting = [each for each in self.optimisers if each not in (first, *others)]
        idle = resting[0].parameters if resting and self.options.exact_steps else []
        first.descend(loss, *others, idle=idle)
        return loss.detach()

    def train_epoch(self, history: History) -> Iterator[float]:
        options = self.options
        batches = self._train.for_training(options.batch_size, options.unknown_rate)
        if rise := options.word_dropout_epochs:
            self.network.decoder.word_dropout = options.word_dropout * min(1, len(history) / rise)
        for index, batch in enumerate(batches):
            weight = kl_weight(options, len(history) + index / len(batches))
            self.update(batch, batches, weight, history)
            yield (index + 1) / len(batches)

    def validate(self, history: History) -> dict[str, float]:
        def figures(batch: Batch) -> Tensor:
            losses = self.network.losses(batch)
            words = word_loss(losses, self.options)
            return torch.stack([losses.reconstruction, losses.kl.sum(1), words], 1)

        reconstruction, kl, words = self._valid.per_sentence(figures).mean(0).tolist()
        posterior = Posterior(*self._valid.per_sentence(self.network.encoder).swapaxes(0, 1))
        with np.errstate(all="ignore"):  # The loop reports a diverged network in one line.
            information = posterior.mutual_information(np.random.default_rng(0))
        return {
            "loss": words + final_kl_weight(self.options) * kl,
            "reconstruction": reconstruction,
            "kl": kl,
            "mutual-information": information,
        }


class AggressiveUpdates(JointUpdates):
    """The encoder learns alone before each step of the decoder (He et al. 2019)."""

    def is_aggressive(self, history: History) -> bool:
        """Whether the next epoch is: until mutual information first fails to rise."""
        information = [entry["mutual-information"] for entry in history]
        rising = all(later > earlier for earlier, later in pairwise(information))
        return rising and len(history) < (self.options.aggressive_epochs or math.inf)

    def update(self, batch: Batch, batches: list[Batch], weight: float, history: History) -> None:
        if self.is_aggressive(history):
            self._fit_encoder(batch, batches, weight)
            self.step(batch, weight, self.decoder)
        else:
            super().update(batch, batches, weight, history)

    def validate(self, history: History) -> dict[str, float]:
        return super().validate(history) | {"aggressive": self.is_aggressive(history)}

    def _fit_encoder(self, outer: Batch, batches: list[Batch], weight: float) -> None:
        """Encoder steps on fresh batches, until the loss per word stops falling."""
        drawn = [batches[i] for i in torch.randint(len(batches), (self.options.inner_steps,))]
        if self.options.exact_steps:
            drawn[0] = outer
        previous = math.inf
        losses, words = [], 0
        for batch in drawn:
            losses.append(self.step(batch, weight, self.encoder))
            words += batch.targets.numel()
            if len(losses) == self.options.inner_check:
                # The only point at which this loop waits for a GPU.
                per_word = float(torch.stack(losses).sum()) / words
                if not per_word < previous:
                    return
                previous, losses, words = per_word, [], 0
