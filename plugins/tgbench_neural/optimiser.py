"""Initial weights, and one clipped update of a group of parameters."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw
from torch.optim.sgd import sgd

from tgbench_neural.options import NeuralOptions

_EMBEDDING_RANGE = 0.1
_ADAM: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False}
_PLAIN_SGD: dict[str, Any] = {"momentum": 0, "dampening": 0, "nesterov": False}


@torch.no_grad()
def initialise(network: nn.Module, options: NeuralOptions) -> None:
    for module in network.modules():
        for name, parameter in module.named_parameters(recurse=False):
            if options.init_range is not None:
                limit = _EMBEDDING_RANGE if isinstance(module, nn.Embedding) else options.init_range
                nn.init.uniform_(parameter, -limit, limit)
            if isinstance(module, nn.LSTM) and name.startswith("bias_ih"):
                _input, forget, _cell, _output = parameter.chunk(4)
                forget += options.forget_bias


class Optimiser:
    """On torch's functions, because its classes import the compiler, which takes seconds."""

    def __init__(self, parameters: Iterable[nn.Parameter], options: NeuralOptions) -> None:
        self.parameters = list(parameters)
        self.rate = options.learning_rate
        self._options = options
        self._moments: dict[str, Tensor] = {}

    @torch.no_grad()
    def step(self) -> None:
        gradients = {
            i: each.grad for i, each in enumerate(self.parameters) if each.grad is not None
        }
        moved: list[Tensor] = [self.parameters[index] for index in gradients]
        settings: dict[str, Any] = {
            "lr": self.rate,
            "weight_decay": self._options.weight_decay,
            "fused": self.parameters[0].device.type in ("cpu", "cuda"),
            "maximize": False,
        }
        if self._options.optimiser == "sgd":
            sgd(moved, [*gradients.values()], [None] * len(moved), **settings, **_PLAIN_SGD)
        else:
            means, squares, steps = (
                [self._moment(index, name) for index in gradients]
                for name in ("exp_avg", "exp_avg_sq", "step")
            )
            adamw(moved, [*gradients.values()], means, squares, [], steps, **settings, **_ADAM)
        for parameter in moved:
            parameter.grad = None

    def set_pace(self, share: float) -> None:
        """Go on at this share of the first rate."""
        self.rate = self._options.learning_rate * share

    def forget(self) -> None:
        """Drop the moments, which describe weights that have been abandoned."""
        self._moments.clear()

    def state(self) -> dict[str, Tensor]:
        return dict(self._moments)

    def load_state(self, tensors: dict[str, Tensor]) -> None:
        device = self.parameters[0].device
        self._moments = {key: value.to(device, copy=True) for key, value in tensors.items()}

    def _moment(self, index: int, name: str) -> Tensor:
        if (key := f"{index}.{name}") not in self._moments:
            like = self.parameters[index]
            self._moments[key] = (
                like.new_zeros((), dtype=torch.float32)
                if name == "step"
                else torch.zeros_like(like)
            )
        return self._moments[key]


def update(loss: Tensor, optimisers: Iterable[Optimiser], options: NeuralOptions) -> None:
    """Step `optimisers` down a batch's summed `loss`. No other parameter's gradient is computed."""
    optimisers = list(optimisers)
    parameters = [parameter for optimiser in optimisers for parameter in optimiser.parameters]
    # Dividing by the nominal size keeps a sentence of a rare length from counting for more.
    torch.autograd.backward(loss / options.batch_size, inputs=parameters)
    nn.utils.clip_grad_norm_(parameters, options.clip_norm)
    for optimiser in optimisers:
        optimiser.step()
