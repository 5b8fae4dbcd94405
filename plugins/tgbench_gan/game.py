"""The adversarial phase, as a learner for the shared training loop."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Generic, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from textgen_bench.toolkit import Batcher, Decoder, Given, History, Optimiser
from tgbench_gan.critic import Critic
from tgbench_gan.options import GanOptions
from tgbench_gan.sentences import RealSentences, write

OptionsT = TypeVar("OptionsT", bound=GanOptions)
GeneratorT = TypeVar("GeneratorT", bound=Decoder)

ROUNDS_PER_EPOCH = 10
"""Between validations and checkpoints."""
_HELD_OUT = 500
_BATCHES_AT_ONCE = 10
# Over fewer, a second pass would follow the first too closely.
_BATCHES_TO_PASS_OVER = 100


def area_under_curve(real: Tensor, fake: Tensor) -> float:
    """The chance that a real sentence has the higher verdict. A tie counts for half."""
    return float(((real[:, None] - fake).sign().mean() + 1) / 2)


@dataclass(frozen=True)
class Data:
    real: RealSentences
    held_out: RealSentences
    train: Batcher
    valid: Batcher


class Game(ABC, Generic[OptionsT, GeneratorT]):
    """A GAN is its generator's loss, and at times its critic's. Both are summed over a batch."""

    def __init__(
        self, generator: GeneratorT, critic: Critic, options: OptionsT, data: Data
    ) -> None:
        self.generator, self.critic, self.options, self.data = generator, critic, options, data
        self.network = nn.ModuleDict({"generator": generator, "critic": critic})
        stepping = options.model_copy(
            update={"optimiser": "adam", "batch_size": options.adversarial_batch, "weight_decay": 0}
        )
        critics = set(critic.parameters())
        own = [parameter for parameter in generator.parameters() if parameter not in critics]
        self.optimisers = [
            Optimiser(
                parameters, stepping.model_copy(update={"learning_rate": rate}), options.beta1
            )
            for parameters, rate in (
                (own, options.generator_rate),
                (critic.parameters(), options.critic_rate),
            )
        ]

    @abstractmethod
    def generator_loss(self, done: float) -> Tensor:
        """`done` is the share of the rounds that have passed."""

    def critic_loss(self, real: Tensor, fake: Tensor) -> Tensor:
        """From the features of as many real as written sentences."""
        wrong = torch.cat([-self.critic.logits(real), self.critic.logits(fake)])
        return functional.softplus(wrong).sum()

    def verdicts(self, features: Tensor) -> Tensor:
        """Higher for a sentence that the critic finds more real."""
        return self.critic.logits(features)

    def real(self) -> Tensor:
        return self.data.real.draw(self.options.adversarial_batch)

    def fake(self, batches: int = 1) -> Tensor:
        count = batches * self.options.adversarial_batch
        return write(self.generator, count, self.data.real.steps)

    def train_critic(self, steps: int) -> None:
        self.generator.eval()
        self.critic.train()
        for loss in self.contests(steps):
            if weight := 2 * self.options.adversarial_batch * self.options.critic_l2:
                loss = loss + weight * self.critic.penalty()
            self.optimisers[1].descend(loss)

    def contests(self, steps: int) -> Iterator[Tensor]:
        """The critic's loss at each of its steps."""
        passes = self.options.critic_passes
        # The generator stands still here, and writes faster in large batches.
        most = _BATCHES_AT_ONCE if passes == 1 else _BATCHES_TO_PASS_OVER * passes
        for left in range(steps, 0, -most):
            count = min(left, most)
            batches = math.ceil(count / passes)
            for fake in islice(cycle(self.fake(batches).chunk(batches, dim=1)), count):
                yield self.contest(self.real(), fake)

    def contest(self, real: Tensor, fake: Tensor) -> Tensor:
        """The critic's loss, from the words of both sides."""
        return self.critic_loss(*self.critic(torch.cat([real, fake], dim=1)).chunk(2))

    def step_generator(self, loss: Tensor) -> None:
        self.optimisers[0].descend(loss)

    def play_round(self, number: int) -> None:
        # No dropout, since rewards are for the policy that wrote. cuDNN needs the LSTMs' flag.
        for module in self.network.modules():
            module.training = isinstance(module, nn.LSTM)
        for _ in range(self.options.generator_steps):
            self.step_generator(self.generator_loss(number / self.options.rounds))
        self.train_critic(self.options.critic_steps)

    def train_epoch(self, history: History) -> Iterator[float]:
        if not history:
            self.train_critic(self.options.critic_warmup)
        first = len(history) * ROUNDS_PER_EPOCH
        numbers = range(first, min(first + ROUNDS_PER_EPOCH, self.options.rounds))
        for count, number in enumerate(numbers, 1):
            self.play_round(number)
            yield count / len(numbers)

    def validate(self, history: History) -> dict[str, float]:
        losses = self.data.valid.per_sentence(lambda b: self.generator.loss(b, Given.of(b)))
        return {"loss": float(losses.mean()), **self._critic_figures()}

    @torch.no_grad()
    def _critic_figures(self) -> dict[str, float]:
        """A critic that only memorises has a low loss, and an AUC of 0.5 on held-out text."""
        held_out = self.data.held_out.some(_HELD_OUT)
        count = held_out.shape[1]
        fake = write(self.generator, count, self.data.real.steps)
        features = self.critic(torch.cat([self.data.real.draw(count), fake, held_out], dim=1))
        trained, written, unseen = features.chunk(3)
        verdicts = self.verdicts(torch.cat([unseen, written])).chunk(2)
        return {
            "critic-loss": float(self.critic_loss(trained, written) / (2 * count)),
            "critic-auc": area_under_curve(*verdicts),
        }
