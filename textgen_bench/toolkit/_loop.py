"""The training loop: epochs, rate halving with restore, and a checkpoint after each epoch."""

import hashlib
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Protocol, TypeAlias

import safetensors.torch
import torch
from torch import Tensor, nn

from textgen_bench import TgbenchError, Training
from textgen_bench.toolkit._averaging import Average
from textgen_bench.toolkit._optimiser import Optimiser
from textgen_bench.toolkit._options import TrainingOptions

History: TypeAlias = list[dict[str, float]]


class Learner(Protocol):
    """A network and its updates. All that it remembers between epochs is in `history`."""

    @property
    def network(self) -> nn.Module: ...

    @property
    def optimisers(self) -> Sequence[Optimiser]: ...

    def train_epoch(self, history: History) -> Iterator[float]:
        """Yield the share of the epoch that is done, after each step."""

    def validate(self, history: History) -> dict[str, float]:
        """The next entry of `history`. Its `loss` decides on halving and on the best weights."""


@dataclass
class _Progress:
    history: History = field(default_factory=list)
    best_loss: float = math.inf
    stalled_epochs: int = 0
    halvings: int = 0
    steps: int = 0


def seed_torch(seed: int, *purpose: object) -> None:
    """Seed torch's global generator, with another stream for each `purpose`."""
    digest = hashlib.sha256(repr((seed, *purpose)).encode()).digest()
    torch.manual_seed(int.from_bytes(digest[:7]))


def train(
    learner: Learner,
    options: TrainingOptions,
    training: Training,
    stage: str = "words",
    span: tuple[float, float] = (0, 1),
    *,
    keep_last: bool = False,
) -> History:
    """Run epochs, and return the figures of each. The network is left at its best weights.

    A checkpoint follows each epoch, and a killed run goes on from it to the same weights. When the
    validation loss stalls, the best weights are restored and the rate is halved. With `keep_last`,
    validation decides nothing. With `options.averaging`, the weights that are validated and kept
    are a moving average. A model that trains in several stages gives each its own `stage` name,
    and its `span` of the progress bar.
    """
    progress, best = _Progress(), copy_weights(learner.network)
    average = Average(learner.network, options.averaging)
    if (checkpoint := training.load_checkpoint(stage)) is not None:
        progress, best = _unpack(checkpoint, learner, average)
        training.report(span[0], f"{stage}: resuming after epoch {len(progress.history)}")

    while len(progress.history) < options.max_epochs and progress.halvings < options.halvings:
        epoch = len(progress.history)
        # A seed per epoch lets a resumed run repeat an unbroken one with no generator state saved.
        seed_torch(training.seed, stage, epoch)
        for optimiser in learner.optimisers:
            optimiser._set_pace(options.decay**epoch / 2**progress.halvings)
        learner.network.train()
        done = span[0]
        for share in learner.train_epoch(progress.history):
            progress.steps += 1
            average.update(progress.steps)
            done = span[0] + (span[1] - span[0]) * (epoch + share) / options.max_epochs
            training.report(done)
        learner.network.eval()
        # The same noise in every validation, so that epochs differ by their weights alone.
        seed_torch(training.seed, stage, "validation")
        average.swap()
        figures = learner.validate(progress.history)
        if not all(map(math.isfinite, figures.values())):
            raise TgbenchError(
                f"The loss became NaN or infinite in epoch {epoch + 1}. Set a lower learning_rate."
            )
        progress.history.append({**figures, "halvings": progress.halvings})
        prefix = "" if stage == "words" else f"{stage}/"
        training.track(epoch + 1, {prefix + name: value for name, value in figures.items()})

        if keep_last or figures["loss"] < progress.best_loss:
            progress.best_loss, progress.stalled_epochs = figures["loss"], 0
            best = copy_weights(learner.network)
        elif epoch >= options.halve_after:
            progress.stalled_epochs += 1
        average.swap()
        if progress.stalled_epochs == options.patience:
            progress.stalled_epochs = 0
            progress.halvings += 1
            learner.network.load_state_dict(best)
            average = Average(learner.network, options.averaging)
            for optimiser in learner.optimisers:
                optimiser._forget()

        training.save_checkpoint(stage, _pack(progress, best, learner, average))
        summary = ", ".join(f"{name} {value:.4g}" for name, value in figures.items())
        training.report(done, f"{stage}: epoch {epoch + 1}, {summary}")

    learner.network.load_state_dict(best)
    learner.network.eval()
    return progress.history


def copy_weights(network: nn.Module) -> dict[str, Tensor]:
    return {name: value.to("cpu", copy=True) for name, value in network.state_dict().items()}


def _pack(
    progress: _Progress, best: Mapping[str, Tensor], learner: Learner, average: Average
) -> bytes:
    groups = {"best": best, "now": copy_weights(learner.network), "average": average.weights}
    groups |= {f"optimiser{i}": each._state() for i, each in enumerate(learner.optimisers)}
    tensors = {
        f"{group}/{name}": value for group, part in groups.items() for name, value in part.items()
    }
    # safetensors reads metadata from files only, so the counters travel as a tensor of bytes.
    counters = bytearray(json.dumps(asdict(progress)).encode())
    tensors["progress"] = torch.frombuffer(counters, dtype=torch.uint8)
    return safetensors.torch.save(tensors)


def _unpack(
    checkpoint: bytes, learner: Learner, average: Average
) -> tuple[_Progress, dict[str, Tensor]]:
    tensors = safetensors.torch.load(checkpoint)

    def group(prefix: str) -> dict[str, Tensor]:
        return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}

    learner.network.load_state_dict(group("now/"))
    for name, value in group("average/").items():
        average.weights[name].copy_(value)
    for index, optimiser in enumerate(learner.optimisers):
        optimiser._load_state(group(f"optimiser{index}/"))
    return _Progress(**json.loads(bytes(tensors["progress"].tolist()))), group("best/")
