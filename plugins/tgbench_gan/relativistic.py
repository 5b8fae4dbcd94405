"""How RelGAN plays (Nie et al. 2019): on soft words, each side by its lead over the other."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional

from textgen_bench.toolkit import Given
from tgbench_gan.game import Game
from tgbench_gan.memory import RelationalMemory
from tgbench_gan.options import RelganOptions
from tgbench_gan.relaxed import gumbel_softmax
from tgbench_gan.sentences import spoken


class RelganGame(Game[RelganOptions, RelationalMemory]):
    """The critic sees how soft a word is, so the generator gains by being sure of its words.

    That is how the method trades variety for quality, and a higher sharpness trades less.
    """

    sharpness = 1.0

    def play_round(self, number: int) -> None:
        self.sharpness = self.options.last_sharpness ** (number / max(1, self.options.rounds - 1))
        super().play_round(number)

    def generator_loss(self, done: float) -> Tensor:
        words, soft = self._soft_sentences()
        fake = self._features_of(words, soft)
        return self.critic_loss(fake, self.critic(self.real()).detach())

    def critic_loss(self, real: Tensor, fake: Tensor) -> Tensor:
        behind = self.critic.logits(fake) - self.critic.logits(real)
        return functional.softplus(behind).sum() / self.options.representations

    def verdicts(self, features: Tensor) -> Tensor:
        return self.critic.logits(features).view(len(features), -1).mean(1)

    def contests(self, steps: int) -> Iterator[Tensor]:
        for _ in range(steps):
            with torch.no_grad():
                words, soft = self._soft_sentences()
            yield self.critic_loss(self.critic(self.real()), self._features_of(words, soft))

    def _soft_sentences(self) -> tuple[Tensor, list[Tensor]]:
        """The words drawn, and for each step the soft words of the sentences under way."""
        soft: list[Tensor] = []

        def choose(features: Tensor) -> Tensor:
            chances = self.generator.softmax.log_probabilities(features)
            soft.append(gumbel_softmax(chances, 1 / self.sharpness))
            return soft[-1].argmax(1)

        steps, device = self.data.real.steps, self.critic.embedding.weight.device
        given = Given(torch.full((self.options.adversarial_batch,), steps, device=device))
        return self.generator.write(given, steps, choose)[: len(soft)], soft

    def _features_of(self, words: Tensor, soft: list[Tensor]) -> Tensor:
        table = self.critic.embedding.weight
        blank = table.new_zeros(words.shape[1], table.shape[1])
        embedded = [
            blank.index_add(0, live.nonzero().squeeze(1), chosen @ table)
            for live, chosen in zip(spoken(words), soft, strict=True)
        ]
        return self.critic.forward(words, torch.stack(embedded))
