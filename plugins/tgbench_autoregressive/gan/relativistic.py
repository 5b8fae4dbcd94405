"""How RelGAN plays (Nie et al. 2019): on soft words, each side by its lead over the other."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional

from textgen_bench.toolkit import BOUNDARY
from tgbench_autoregressive.gan.game import Game
from tgbench_autoregressive.gan.memory import RelationalMemory
from tgbench_autoregressive.gan.options import RelganOptions
from tgbench_autoregressive.gan.relaxed import gumbel_softmax
from tgbench_autoregressive.gan.sentences import nothing_given, state_of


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

    def contests(self, steps: int) -> Iterator[tuple[Tensor, Tensor]]:
        for _ in range(steps):
            with torch.no_grad():
                words, soft = self._soft_sentences()
            yield self.critic(self.real()), self._features_of(words, soft)

    def _soft_sentences(self) -> tuple[Tensor, list[tuple[Tensor, Tensor]]]:
        """The words drawn, and for each step the sentences under way with their soft words."""
        shape = self.data.real.steps, self.options.adversarial_batch
        words = torch.full(shape, BOUNDARY, device=self.critic.embedding.weight.device)
        rows, previous = torch.arange(shape[1], device=words.device), words[0].clone()
        state = None
        soft: list[tuple[Tensor, Tensor]] = []
        while len(rows) and (position := len(soft)) < len(words):
            chances, state = self.generator.step(previous, nothing_given(previous), position, state)
            soft.append((rows, gumbel_softmax(chances, 1 / self.sharpness)))
            words[position, rows] = drawn = soft[-1][1].argmax(1)
            going = drawn != BOUNDARY
            rows, previous, state = rows[going], drawn[going], state_of(state, going)
        return words[: len(soft)], soft

    def _features_of(self, words: Tensor, soft: list[tuple[Tensor, Tensor]]) -> Tensor:
        table = self.critic.embedding.weight
        blank = table.new_zeros(words.shape[1], table.shape[1])
        embedded = [blank.index_add(0, rows, chosen @ table) for rows, chosen in soft]
        return self.critic.forward(words, torch.stack(embedded))
