"""The VAE with two latents: content, and grammar from a VAE over part-of-speech tags."""

from typing import Any

import numpy as np

from textgen_bench import Floats, Posterior, Split, TgbenchError, Training, TrainingData
from textgen_bench.toolkit import Batcher, History, Vocabulary, train, vae
from tgbench_vae.guided import GuidedBatcher, GuidedNetwork, JointNetwork
from tgbench_vae.models import LengthVae, parts
from tgbench_vae.options import GrammarVaeOptions

_GRAMMAR_SHARE_OF_TIME = 0.3


class GrammarVae(LengthVae[GrammarVaeOptions]):
    network: GuidedNetwork

    def count(self, data: TrainingData) -> dict[str, dict[str, int]]:
        return super().count(data) | {"tags": Vocabulary.of(data.train.tags or ()).counts}

    def build_network(self, **told: Any) -> vae.Network:
        options, tags = self.options, len(Vocabulary(self.counts["tags"]))
        of_tags = _narrowed(options) if options.joint else options
        grammar = vae.Network(**parts(of_tags, tags, longest=self.longest))
        told |= {"longest": self.longest, "guide_size": tags, "coupling": options.coupling}
        content = parts(options, len(self.vocabulary), **told)
        if options.joint:
            return JointNetwork(grammar, options.tag_weight, **content)
        return GuidedNetwork(grammar, **content)

    def train_network(self, data: TrainingData, training: Training) -> History:
        options, splits = self.options, (data.train, data.valid)
        if share := 0 if options.joint else _GRAMMAR_SHARE_OF_TIME:
            epochs = min(options.grammar_epochs, options.max_epochs)
            schedule = options.model_copy(update={"max_epochs": epochs})
            updates = self.update_rule(self.network.grammar, options, *map(self._tags, splits))
            train(updates, schedule, training, "tags", (0, share))
        updates = self.update_rule(self.network, options, *map(self._guided, splits))
        return train(updates, options, training, span=(share, 1))

    def draw_latents(self, count: int, rng: np.random.Generator) -> Floats:
        return rng.standard_normal((count, 2 * self.options.latent_size))

    def encode(self, split: Split) -> Posterior:
        content, size = super().encode(split), self.options.latent_size
        grammar = self._tags(split).per_sentence(self.network.grammar.encoder)
        return Posterior(
            np.hstack([content.mean, grammar[:, 0]]),
            np.hstack([content.log_variance, grammar[:, 1]]),
            {"content": slice(0, size), "grammar": slice(size, 2 * size)},
        )

    def _tags(self, split: Split) -> Batcher:
        if split.tags is None:
            raise TgbenchError("The grammar VAE reads part-of-speech tags. Give it a tagged split.")
        return Batcher(split.tags, Vocabulary(self.counts["tags"]), self.device)

    def _guided(self, split: Split) -> Batcher:
        words = split.sentences, self.vocabulary, self.device, split.labels
        return GuidedBatcher(self._tags(split), self.network.guide, *words)


def _narrowed(options: GrammarVaeOptions) -> GrammarVaeOptions:
    """There are only a few dozen tags, so half the width is ample."""
    sizes = {
        "embedding_size": -(-options.embedding_size // 2),
        "hidden_size": 2 * -(-options.hidden_size // 4),
    }
    return options.model_copy(update=sizes | {"dropout": 0, "bow_weight": 0})
