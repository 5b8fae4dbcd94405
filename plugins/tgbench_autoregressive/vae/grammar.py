"""The VAE with two latents: content, and grammar from a VAE over part-of-speech tags."""

from collections.abc import Callable
from typing import cast

import numpy as np
import torch
from torch import Tensor

from textgen_bench import Floats, Posterior, Split, TgbenchError, Training, TrainingData
from textgen_bench.toolkit import Batch, Batcher, Vocabulary, train
from tgbench_autoregressive.parts.decoder import Given
from tgbench_autoregressive.parts.gaussian import draw
from tgbench_autoregressive.parts.model import History
from tgbench_autoregressive.vae.joint import JointNetwork
from tgbench_autoregressive.vae.learner import Examples, Guides, VaeLearner
from tgbench_autoregressive.vae.models import LengthVae
from tgbench_autoregressive.vae.network import VaeNetwork
from tgbench_autoregressive.vae.options import GrammarVaeOptions

_GRAMMAR_SHARE_OF_TIME = 0.3


class GrammarVae(LengthVae[GrammarVaeOptions]):
    def count(self, data: TrainingData) -> dict[str, dict[str, int]]:
        return super().count(data) | {"tags": Vocabulary.of(data.train.tags or ()).counts}

    def build_network(self) -> VaeNetwork:
        tags = len(Vocabulary(self.counts["tags"]))
        if self.options.joint:
            return JointNetwork(self.options, len(self.vocabulary), tags, self.longest)
        return VaeNetwork(
            self.options,
            len(self.vocabulary),
            longest=self.longest,
            grammar=VaeNetwork(self.options, tags, longest=self.longest),
            coupling=self.options.coupling,
        )

    def draw_prior(self, count: int, rng: np.random.Generator) -> Floats:
        return rng.standard_normal((count, 2 * self.options.latent_size))

    @property
    def _grammar(self) -> VaeNetwork:
        return cast(VaeNetwork, self.network.grammar)

    def train_network(self, data: TrainingData, training: Training) -> History:
        splits = (data.train, data.valid)
        if self.options.joint:
            learner = VaeLearner(self.network, self.options, *map(self._tagged, splits))
            return train(learner, self.options, training)
        tags = (Examples(self._tag_batcher(split)) for split in splits)
        learner = VaeLearner(self._grammar, self.options, *tags)
        epochs = min(self.options.grammar_epochs, self.options.max_epochs)
        schedule = self.options.model_copy(update={"max_epochs": epochs})
        train(learner, schedule, training, "tags", (0, _GRAMMAR_SHARE_OF_TIME))
        learner = VaeLearner(self.network, self.options, *map(self._guided, splits))
        return train(learner, self.options, training, "words", (_GRAMMAR_SHARE_OF_TIME, 1))

    def given(self, latents: Tensor, lengths: Tensor) -> Given:
        content, grammar = latents.chunk(2, dim=1)
        return Given(lengths, content, self._grammar.unroll(grammar, lengths))

    def encode(self, split: Split) -> Posterior:
        content = super().encode(split)
        grammar = self._tag_batcher(split).per_sentence(self._grammar.encoder)
        size = self.options.latent_size
        return Posterior(
            np.hstack([content.mean, grammar[:, 0]]),
            np.hstack([content.log_variance, grammar[:, 1]]),
            {"content": slice(0, size), "grammar": slice(size, 2 * size)},
        )

    def _tag_batcher(self, split: Split) -> Batcher:
        if split.tags is None:
            raise TgbenchError("The grammar VAE reads part-of-speech tags. Give it a tagged split.")
        return Batcher(split.tags, Vocabulary(self.counts["tags"]), self.device)

    def _tagged(self, split: Split) -> Examples:
        true_tags = _looked_up(self._tag_batcher(split), lambda tags: tags.targets)
        return Examples(self.batcher(split), lambda: true_tags)

    def _guided(self, split: Split) -> Examples:
        tags = self._tag_batcher(split)

        def unrolled(batch: Batch) -> Tensor:
            latent = draw(*self._grammar.eval().encoder(batch).unbind(1))
            return self._grammar.unroll(latent, batch.lengths)

        return Examples(self.batcher(split), lambda: _looked_up(tags, unrolled))


@torch.no_grad()
def _looked_up(tags: Batcher, compute: Callable[[Batch], Tensor]) -> Guides:
    """Compute a value for each tag and end mark now, to be found for any batch of the words."""
    batches = tags.for_inference()
    # End to end, because a table padded to the longest sentence could fill memory.
    table = torch.cat([compute(batch).transpose(0, 1).flatten(0, 1) for batch in batches])
    steps = torch.cat([batch.lengths + 1 for batch in batches])
    starts = (steps.cumsum(0) - steps)[torch.cat([batch.rows for batch in batches]).argsort()]

    def guide(batch: Batch) -> Tensor:
        positions = torch.arange(len(batch.targets), device=table.device).unsqueeze(1)
        return table[starts[batch.rows] + positions.minimum(batch.lengths)]

    return guide
