"""A moving average of a network's weights."""

import torch
from torch import nn

# Until the decay takes over, step t has the share 4 / (t + 3), so that a short training does not
# keep its random first weights (Shamir and Zhang 2013).
_EARLY = 4


class Average:
    """With a `decay` of 0 it holds nothing, and does nothing."""

    def __init__(self, network: nn.Module, decay: float) -> None:
        self._decay = decay
        self._parameters = dict(network.named_parameters()) if decay else {}
        self.weights = {name: each.detach().clone() for name, each in self._parameters.items()}

    @torch.no_grad()
    def update(self, step: int) -> None:
        share = max(1 - self._decay, _EARLY / (step + _EARLY - 1))
        for name, parameter in self._parameters.items():
            self.weights[name].lerp_(parameter, share)

    @torch.no_grad()
    def swap(self) -> None:
        """Exchange the network's weights and the average. A second call undoes it."""
        for name, parameter in self._parameters.items():
            held, self.weights[name] = self.weights[name], parameter.clone()
            parameter.copy_(held)
