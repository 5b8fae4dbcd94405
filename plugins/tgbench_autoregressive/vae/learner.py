"""The updates of a VAE: joint, or aggressive (He et al. 2019)."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from textgen_bench import Posterior
from textgen_bench.toolkit import Batch, Batcher, Optimiser
from tgbench_autoregressive.parts.model import History
from tgbench_autoregressive.vae.network import VaeNetwork
from tgbench_autoregressive.vae.objective import final_kl_weight, kl_weight, objective, word_loss
from tgbench_autoregressive.vae.options import VaeOptions

Guides = Callable[[Batch], Tensor | None]


@dataclass(frozen=True)
class Examples:
    batcher: Batcher
    draw_guides: Callable[[], Guides] = lambda: lambda _: None
    """Called once an epoch, so that the frozen grammar VAE never runs inside a step."""


def is_aggressive(options: VaeOptions, history: History) -> bool:
    """Whether the next epoch is: until mutual information first fails to rise."""
    information = [entry["mutual-information"] for entry in history]
    return (
        options.aggressive
        and len(history) < (options.aggressive_epochs or math.inf)
        and all(later > earlier for earlier, later in pairwise(information))
    )


class VaeLearner:
    def __init__(
        self, network: VaeNetwork, options: VaeOptions, train: Examples, valid: Examples
    ) -> None:
        self.network = network
        self._options = options
        self._train = train
        self._valid = valid
        self._encoder = Optimiser(network.inference_parameters(), options)
        self._decoder = Optimiser(network.generative_parameters(), options)
        self.optimisers = [self._encoder, self._decoder]

    def train_epoch(self, history: History) -> Iterator[float]:
        options = self._options
        batches = self._train.batcher.for_training(options.batch_size, options.unknown_rate)
        guides = self._train.draw_guides()
        aggressive = is_aggressive(options, history)
        if rise := options.word_dropout_epochs:
            self.network.decoder.word_dropout = options.word_dropout * min(1, len(history) / rise)
        for index, batch in enumerate(batches):
            weight = kl_weight(options, len(history) + index / len(batches))
            if aggressive:
                self.fit_encoder(batch, batches, guides, weight)
                self.step(batch, guides(batch), weight, [self._decoder])
            else:
                self.step(batch, guides(batch), weight, self.optimisers)
            yield (index + 1) / len(batches)

    def fit_encoder(
        self, outer: Batch, batches: list[Batch], guides: Guides, weight: float
    ) -> None:
        """Encoder steps on fresh batches, until the loss per word stops falling."""
        drawn = [batches[i] for i in torch.randint(len(batches), (self._options.inner_steps,))]
        if self._options.exact_steps:
            drawn[0] = outer
        previous = math.inf
        losses, words = [], 0
        for batch in drawn:
            losses.append(self.step(batch, guides(batch), weight, [self._encoder]))
            words += batch.targets.numel()
            if len(losses) == self._options.inner_check:
                # The only point at which this loop waits for a GPU.
                per_word = float(torch.stack(losses).sum()) / words
                if not per_word < previous:
                    return
                previous, losses, words = per_word, [], 0

    def step(
        self, batch: Batch, guide: Tensor | None, weight: float, optimisers: list[Optimiser]
    ) -> Tensor:
        loss = objective(self.network.losses(batch, guide), self._options, weight)
        resting = [each for each in self.optimisers if each not in optimisers]
        idle = resting[0].parameters if resting and self._options.exact_steps else []
        optimisers[0].descend(loss, *optimisers[1:], idle=idle)
        return loss.detach()

    def validate(self, history: History) -> dict[str, float]:
        guides = self._valid.draw_guides()

        def figures(batch: Batch) -> Tensor:
            losses = self.network.losses(batch, guides(batch))
            words = word_loss(losses, self._options)
            return torch.stack([losses.reconstruction, losses.kl.sum(1), words], 1)

        reconstruction, kl, words = self._valid.batcher.per_sentence(figures).mean(0).tolist()
        gaussian = self._valid.batcher.per_sentence(self.network.encoder)
        with np.errstate(all="ignore"):  # The loop reports a diverged network in one line.
            information = Posterior(gaussian[:, 0], gaussian[:, 1]).mutual_information(
                np.random.default_rng(0)
            )
        return {
            "loss": words + final_kl_weight(self._options) * kl,
            "reconstruction": reconstruction,
            "kl": kl,
            "mutual-information": information,
            "aggressive": is_aggressive(self._options, history),
        }
