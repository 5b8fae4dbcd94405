"""How the KL term is weighted and bounded."""

import torch
from torch import Tensor

from textgen_bench.toolkit.vae._network import Losses
from textgen_bench.toolkit.vae._options import VaeOptions, scheduled_weight


def kl_weight(options: VaeOptions, epochs_done: float) -> float:
    if options.kl_schedule != "ramp":
        return options.kl_weight * scheduled_weight(options.kl_schedule, epochs_done)
    period = 2 * options.kl_epochs
    cycle = min(epochs_done // period, options.kl_cycles - 1)
    risen = min(1.0, (epochs_done - cycle * period) / options.kl_epochs)
    return options.kl_weight * (options.kl_start + (1 - options.kl_start) * risen)


def final_kl_weight(options: VaeOptions) -> float:
    """Validation uses it from the start, so that epochs are judged alike."""
    schedule = options.kl_schedule
    return options.kl_weight * (1 if schedule == "ramp" else scheduled_weight(schedule))


def word_loss(losses: Losses, options: VaeOptions) -> Tensor:
    """Per sentence. The weights of Bahuleyan 2018 go with a mean over words, as his code takes."""
    total = sum(losses.extra, losses.reconstruction)
    return total if options.kl_schedule == "ramp" else total / losses.steps


def objective(losses: Losses, options: VaeOptions, weight: float) -> Tensor:
    """The loss summed over the batch. No branch reads a tensor, so a GPU is never waited for."""
    per_unit = losses.kl.mean(0)
    kl = per_unit.clamp(min=options.free_bits).sum() if options.free_bits else per_unit.sum()
    if options.kl_floor:
        kl = torch.where(per_unit.sum() < options.kl_floor, 0.0, kl)
    words = word_loss(losses, options)
    return words.sum() + weight * len(words) * kl
