"""Multiplicative attention, whose context may be a Gaussian with a prior."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from textgen_bench.toolkit.vae import draw_gaussian, kl_from_standard
from tgbench_seq2seq.encoder import Memory
from tgbench_seq2seq.options import AttentionOptions, VariationalAttentionOptions


class Attended(NamedTuple):
    """Each is by source and then by step of the decoder."""

    features: Tensor
    weights: Tensor
    kl: Tensor


class Attention(nn.Module):
    def __init__(self, options: AttentionOptions) -> None:
        super().__init__()
        width = options.hidden_size
        self.query = nn.Linear(width, width, bias=False)
        self.join = nn.Linear(2 * width, width)
        self.prior, self.log_deviation = None, None
        if isinstance(options, VariationalAttentionOptions):
            self.prior = options.prior
            self.log_deviation = nn.Sequential(
                nn.Linear(width, width), nn.Tanh(), nn.Linear(width, width)
            )
        self.is_on = True

    def forward(self, outputs: Tensor, memory: Memory, sampled: bool) -> Attended:
        scores = self.query(outputs) @ memory.states.mT
        weights = scores.masked_fill(~memory.is_word.unsqueeze(1), -torch.inf).softmax(2)
        context = weights @ memory.states
        kl = context.new_zeros(context.shape[:2])
        if self.log_deviation is not None:
            log_variance = 2 * self.log_deviation(context)
            centre = memory.mean.unsqueeze(1) if self.prior == "mean" else 0
            kl = kl_from_standard(context - centre, log_variance).sum(2)
            context = draw_gaussian(context, log_variance) if sampled else context
        # Multiplied out and not skipped, so that every parameter has a gradient in both stages.
        features = self.join(torch.cat([outputs, context * self.is_on], dim=2)).tanh()
        return Attended(features, weights, kl * self.is_on)
