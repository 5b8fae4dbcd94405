"""The GANs that learn from rewards: SeqGAN, MaliGAN and RankGAN."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from textgen_bench.toolkit import BOUNDARY, Decoder, LstmDecoder
from tgbench_gan.game import Game
from tgbench_gan.options import (
    MaliganOptions,
    RankganOptions,
    RewardOptions,
    RolloutOptions,
)
from tgbench_gan.sentences import roll_out, spoken, word_losses

_JUDGED_AT_ONCE = 256


@torch.no_grad()
def action_values(
    generator: Decoder, words: Tensor, rollouts: int, reward: Callable[[Tensor], Tensor]
) -> Tensor:
    """Each word's mean reward over completions. An end mark has its sentence's own."""
    completed = roll_out(generator, words, rollouts).flatten(1)
    # Sorted by length, most batches can leave out most of the filling.
    lengths, order = spoken(completed).sum(0).sort()
    rewards = torch.zeros(len(order), device=words.device)
    for start in range(0, len(order), _JUDGED_AT_ONCE):
        chosen = slice(start, start + _JUDGED_AT_ONCE)
        rewards[order[chosen]] = reward(completed[: int(lengths[chosen][-1]), order[chosen]])
    values = reward(words).expand(words.shape)
    return values.masked_scatter(words != BOUNDARY, rewards.view(-1, rollouts).mean(1))


def centred(values: Tensor, words: Tensor) -> Tensor:
    """Less the mean of the sentences that reach each step, which lowers the gradient's noise."""
    live = spoken(words)
    return values - (values * live).sum(1, keepdim=True) / live.sum(1, keepdim=True).clamp(min=1)


def handed_out(values: Tensor, words: Tensor, options: RewardOptions) -> Tensor:
    """The control deals each step's values at random to the sentences that reach that step."""
    if not options.shuffled_rewards:
        return values
    ended = (~spoken(words)).float()
    owners, takers = ended.argsort(dim=1), (ended + torch.rand_like(ended) / 2).argsort(dim=1)
    return values.scatter(1, takers, values.gather(1, owners))


def policy_loss(
    generator: Decoder,
    words: Tensor,
    options: RolloutOptions,
    reward: Callable[[Tensor], Tensor],
) -> Tensor:
    values = handed_out(action_values(generator, words, options.rollouts, reward), words, options)
    return (centred(values, words) * word_losses(generator, words)).sum()


class SeqganGame(Game[RolloutOptions, LstmDecoder]):
    """Yu et al. 2017."""

    def generator_loss(self, done: float) -> Tensor:
        return policy_loss(self.generator, self.fake(), self.options, self.critic.belief)


def importance_weights(logits: Tensor, baseline: float) -> Tensor:
    """D / (1 - D) is the exponential of the log odds, so normalising it is a softmax."""
    return logits.softmax(0) - baseline / len(logits)


class MaliganGame(Game[MaliganOptions, LstmDecoder]):
    """Che et al. 2017."""

    def generator_loss(self, done: float) -> Tensor:
        words = self.fake()
        logits = self.critic.logits(self.critic(words)).detach()
        logits = handed_out(logits[None], words[:1], self.options)[0]
        weights = importance_weights(logits, self.options.baseline)
        return len(weights) * weights @ word_losses(self.generator, words).sum(0)


def rank_scores(ranked: Tensor, rivals: Tensor, references: Tensor, gamma: float) -> Tensor:
    """The chance that each is picked from among the rivals as nearest to a reference."""
    towards = functional.normalize(references, dim=1).T
    own, others = (gamma * functional.normalize(side, dim=1) @ towards for side in (ranked, rivals))
    return (own - others.logsumexp(0)).sigmoid().mean(1)


class RankganGame(Game[RankganOptions, LstmDecoder]):
    """Lin et al. 2017."""

    def critic_loss(self, real: Tensor, fake: Tensor) -> Tensor:
        against = self._references(), self.options.gamma
        return (rank_scores(fake, real, *against) / rank_scores(real, fake, *against)).log().sum()

    def verdicts(self, features: Tensor) -> Tensor:
        return rank_scores(features, features, self._references(), self.options.gamma)

    def generator_loss(self, done: float) -> Tensor:
        with torch.no_grad():
            against = self.critic(self.real()), self._references(), self.options.gamma

        def reward(words: Tensor) -> Tensor:
            # Scaled so that a sentence as good as its rivals has about 1.
            return len(against[0]) * rank_scores(self.critic(words), *against)

        return policy_loss(self.generator, self.fake(), self.options, reward)

    def _references(self) -> Tensor:
        return self.critic.forward(self.data.real.draw(self.options.references))
