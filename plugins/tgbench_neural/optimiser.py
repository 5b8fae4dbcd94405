"""Initial weights, and one clipped update of a group of parameters."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from tgbench_neural.options import NeuralOptions

_EMBEDDING_RANGE = 0.1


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
    def __init__(self, parameters: Iterable[nn.Parameter], options: NeuralOptions) -> None:
        self.parameters = list(parameters)
        self._rate = options.learning_rate
        kind = torch.optim.AdamW if options.optimiser == "adam" else torch.optim.SGD
        fused = self.parameters[0].device.type in ("cpu", "cuda")
        self._torch = kind(
            self.parameters, lr=self._rate, weight_decay=options.weight_decay, fused=fused
        )

    def step(self) -> None:
        self._torch.step()
        self._torch.zero_grad()

    def set_pace(self, share: float) -> None:
        """Go on at this share of the first rate."""
        self._torch.param_groups[0]["lr"] = self._rate * share

    def forget(self) -> None:
        """Drop the moments, which describe weights that have been abandoned."""
        self._torch.state.clear()

    def state(self) -> dict[str, Tensor]:
        return {
            f"{index}.{name}": value
            for index, values in self._torch.state_dict()["state"].items()
            for name, value in values.items()
            if value is not None
        }

    def load_state(self, tensors: dict[str, Tensor]) -> None:
        state: dict[int, dict[str, Any]] = {}
        for key, value in tensors.items():
            index, name = key.split(".")
            state.setdefault(int(index), {})[name] = value
        self._torch.load_state_dict({**self._torch.state_dict(), "state": state})


def update(loss: Tensor, optimisers: Iterable[Optimiser], options: NeuralOptions) -> None:
    """Step `optimisers` down a batch's summed `loss`. No other parameter's gradient is computed."""
    optimisers = list(optimisers)
    parameters = [parameter for optimiser in optimisers for parameter in optimiser.parameters]
    # Dividing by the nominal size keeps a sentence of a rare length from counting for more.
    torch.autograd.backward(loss / options.batch_size, inputs=parameters)
    nn.utils.clip_grad_norm_(parameters, options.clip_norm)
    for optimiser in optimisers:
        optimiser.step()
