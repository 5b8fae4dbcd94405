"""From a network's scores to words."""

import torch
from torch import Tensor

from textgen_bench import Decoding, TgbenchError
from textgen_bench.toolkit._truncation import truncated
from textgen_bench.toolkit._vocabulary import UNKNOWN


def choose_words(logits: Tensor, decoding: Decoding, generator: torch.Generator) -> Tensor:
    """A word's id for each row of `logits`, chosen as `decoding` says. It is never `UNKNOWN`.

    `logits` is overwritten. `generator` lives on the CPU, whatever the device of `logits`.

    >>> choose_words(torch.tensor([[0.0, 9.0, 1.0, 2.0]]), Decoding(top_k=1), torch.Generator())
    tensor([3])
    """
    if logits[:, -1].isnan().any():
        raise TgbenchError("The model's probabilities are NaN. Train it at a lower learning_rate.")
    logits[:, UNKNOWN] = -torch.inf
    if decoding.greedy:
        return logits.argmax(1)
    if decoding.temperature != 1:
        logits /= decoding.temperature
    weights = logits.softmax(1)
    if decoding.top_k or decoding.top_p:
        weights = torch.from_numpy(truncated(weights.cpu().numpy(), decoding)).to(weights.device)
    return draw_from(weights, generator)


def draw_from(weights: Tensor, generator: torch.Generator | None = None) -> Tensor:
    """A column for each row, drawn in proportion to `weights`.

    It takes one random number for a row, where `torch.multinomial` takes one for each column.
    """
    cumulative = running_sum(weights)
    points = 1 - torch.rand(len(cumulative), 1, generator=generator).to(cumulative.device)
    return torch.searchsorted(cumulative, points * cumulative[:, -1:]).squeeze(1)


def running_sum(weights: Tensor) -> Tensor:
    """Along each row, and on the CPU: a GPU adds in an order that differs from run to run."""
    return weights.cpu().cumsum(1).to(weights.device)
