"""How the KL term is weighted and bounded."""

import torch
from torch import Tensor

from tgbench_vae.network import Losses
from tgbench_vae.options import VaeOptions


def kl_weight(options: VaeOptions, epochs_done: float) -> float:
    period = 2 * options.kl_epochs
    cycle = min(epochs_done // period, options.kl_cycles - 1)
    risen = min(1.0, (epochs_done - cycle * period) / options.kl_epochs)
    return options.kl_start + (1 - options.kl_start) * risen


def objective(losses: Losses, options: VaeOptions, weight: float) -> Tensor:
    """The loss summed over the batch. No branch reads a tensor, so a GPU is never waited for."""
    per_unit = losses.kl.mean(0)
    kl = per_unit.clamp(min=options.free_bits).sum() if options.free_bits else per_unit.sum()
    if options.kl_floor:
        kl = torch.where(per_unit.sum() < options.kl_floor, 0.0, kl)
    words = losses.reconstruction + options.bow_weight * losses.bag_of_words
    return words.sum() + weight * len(words) * kl
