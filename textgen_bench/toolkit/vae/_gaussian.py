"""Diagonal Gaussians, each given by its mean and the logarithm of its variance."""

import torch
from torch import Tensor


def draw_gaussian(mean: Tensor, log_variance: Tensor) -> Tensor:
    return mean + (log_variance / 2).exp() * torch.randn_like(mean)


def kl_from_standard(mean: Tensor, log_variance: Tensor) -> Tensor:
    """Per unit, the divergence from N(0, 1). For a prior N(m, 1), subtract m from the mean."""
    return (mean.square() + log_variance.exp() - log_variance - 1) / 2
