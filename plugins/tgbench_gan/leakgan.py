"""How LeakGAN's manager and worker learn (Guo et al. 2018)."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from textgen_bench.toolkit import BOUNDARY, History, Optimiser
from tgbench_gan.game import Game
from tgbench_gan.hierarchy import Hierarchy
from tgbench_gan.options import LeakganOptions
from tgbench_gan.reinforced import action_values, centred, handed_out
from tgbench_gan.sentences import losses_from, spoken

_RESCALING = 12


class Signals(NamedTuple):
    """Each is time by sentence."""

    word_losses: Tensor
    foresight: Tensor
    """The cosine of each goal with the way that the features then went."""
    obedience: Tensor
    """The worker's intrinsic reward: how well each word followed the goals that held."""


def signals(generator: Hierarchy, words: Tensor) -> Signals:
    steps, horizon, live = len(words), generator.horizon, spoken(words)
    plan = generator.plan(torch.cat([torch.full_like(words[:1], BOUNDARY), words]))
    before, goals = plan.leaked[:-1], plan.goals[:-1]
    # Features stand still after a sentence's end.
    ahead = (torch.arange(steps, device=words.device)[:, None] + horizon).minimum(live.sum(0))
    reached = plan.leaked[ahead, torch.arange(words.shape[1], device=words.device)]
    foresight = (functional.normalize(reached - before, dim=2) * goals).sum(2) * live
    obedience = torch.zeros_like(foresight)
    for age in range(min(horizon, steps)):
        moved = functional.normalize(plan.leaked[age + 1 :] - before[: steps - age], dim=2)
        obedience[age:] += (moved * goals[: steps - age].detach()).sum(2) / horizon
    return Signals(
        losses_from(generator, plan.features[: words.numel()], words), foresight, obedience
    )


def rescaled(values: Tensor, words: Tensor) -> Tensor:
    """Rewards by their rank at each step, so that a sure critic still tells sentences apart."""
    live = spoken(words)
    # Ties share their middle rank. At their best one, a better rarity would gain nothing.
    lead = ((values[:, :, None] - values[:, None, :]).sign() * live[:, None, :]).sum(2)
    return (_RESCALING * lead / (2 * live.sum(1, keepdim=True).clamp(min=1))).sigmoid()


class LeakganGame(Game[LeakganOptions, Hierarchy]):
    def generator_loss(self, done: float) -> Tensor:
        words = self.fake()
        values = action_values(self.generator, words, self.options.rollouts, self.critic.belief)
        rewards = rescaled(handed_out(values, words, self.options), words)
        found = signals(self.generator, words)
        worker = centred(rewards + found.obedience, words) * found.word_losses
        return (worker - rewards * found.foresight).sum()

    def play_round(self, number: int) -> None:
        if (every := self.options.interleave) and number and number % every == 0:
            for _ in range(self.options.interleaved_epochs):
                for loss, _ in self.supervised_losses():
                    self.step_generator(loss)
        super().play_round(number)

    def supervised_losses(self) -> Iterator[tuple[Tensor, float]]:
        """An epoch on real text: each batch's loss, and the share that is then done."""
        self.generator.train()
        batches = self.data.train.for_training(self.options.batch_size, self.options.unknown_rate)
        for done, batch in enumerate(batches, 1):
            found = signals(self.generator, batch.targets)
            yield (found.word_losses - found.foresight).sum(), done / len(batches)


class LeakganPretraining:
    """The critic learns beside the generator, because its features are an input."""

    def __init__(self, game: LeakganGame) -> None:
        self._game, self.network = game, game.generator
        own = Optimiser(game.optimisers[0].parameters, game.options)
        self.optimisers = [own, game.optimisers[1]]

    def train_epoch(self, history: History) -> Iterator[float]:
        self._game.train_critic(self._game.options.critic_warmup)
        for loss, done in self._game.supervised_losses():
            self.optimisers[0].descend(loss)
            yield done

    def validate(self, history: History) -> dict[str, float]:
        return self._game.validate(history)
