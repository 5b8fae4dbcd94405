"""A clipped update of a group of parameters."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw
from torch.optim.sgd import sgd

from textgen_bench.toolkit._options import TrainingOptions

_ADAM: dict[str, Any] = {"beta2": 0.999, "eps": 1e-8, "amsgrad": False}
_PLAIN_SGD: dict[str, Any] = {"momentum": 0, "dampening": 0, "nesterov": False}


class Optimiser:
    """AdamW or plain SGD, as `options` say, with a state that `train` keeps in its checkpoints."""

    # The arithmetic is that of torch's own functions. Its optimiser classes would import its
    # compiler, which takes each process 1.6 to 1.9 s of CPU time (torch 2.13), as long as a small
    # model takes to train. The functions' first step takes under a millisecond.

    def __init__(
        self, parameters: Iterable[nn.Parameter], options: TrainingOptions, beta1: float = 0.9
    ) -> None:
        self.parameters = list(parameters)
        self._adam: dict[str, Any] = _ADAM | {"beta1": beta1}
        self._rate = options.learning_rate
        self._options = options
        self._moments: dict[str, Tensor] = {}

    def descend(self, loss: Tensor, *others: "Optimiser", idle: Sequence[Tensor] = ()) -> None:
        """Take one step down `loss`, a sum over a batch. No other parameter gets a gradient.

        `others` step too, and all their gradients are clipped as one. Those of `idle` count in
        that clipping, and move nothing.
        """
        optimisers = [self, *others]
        parameters = [*(each for optimiser in optimisers for each in optimiser.parameters), *idle]
        # Dividing by the nominal size keeps a sentence of a rare length from counting for more.
        torch.autograd.backward(loss / self._options.batch_size, inputs=parameters)
        nn.utils.clip_grad_norm_(parameters, self._options.clip_norm)
        for optimiser in optimisers:
            optimiser._step()
        for parameter in idle:
            parameter.grad = None

    @torch.no_grad()
    def _step(self) -> None:
        gradients = {
            i: each.grad for i, each in enumerate(self.parameters) if each.grad is not None
        }
        moved: list[Tensor] = [self.parameters[index] for index in gradients]
        settings: dict[str, Any] = {
            "lr": self._rate,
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
            adamw(moved, [*gradients.values()], means, squares, [], steps, **settings, **self._adam)
        for parameter in moved:
            parameter.grad = None

    def _set_pace(self, share: float) -> None:
        """Go on at this share of the first rate."""
        self._rate = self._options.learning_rate * share

    def _forget(self) -> None:
        """Drop the moments, which describe weights that have been abandoned."""
        self._moments.clear()

    def _state(self) -> dict[str, Tensor]:
        return dict(self._moments)

    def _load_state(self, tensors: dict[str, Tensor]) -> None:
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
