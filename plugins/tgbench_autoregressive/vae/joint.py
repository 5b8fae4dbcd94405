"""The networks of grammar and content when both learn at once, from one objective."""

from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from textgen_bench.toolkit import BOUNDARY, Batch
from tgbench_autoregressive.parts.decoder import Given
from tgbench_autoregressive.parts.gaussian import draw, kl_from_standard
from tgbench_autoregressive.vae.network import Losses, VaeNetwork
from tgbench_autoregressive.vae.options import GrammarVaeOptions


class TagPlanner(VaeNetwork):
    """A VAE over tags whose decoder never reads a tag.

    It has only its latent to go by, so that latent needs no floor. And with no choice of tag
    between them, the loss of the words has a gradient for it.
    """

    def plan(self, latent: Tensor, lengths: Tensor, steps: int) -> Tensor:
        """Log probabilities: time by sentence by tag."""
        blanks = lengths.new_full((steps, len(lengths)), BOUNDARY)
        features, _, _ = self.decoder.features(blanks, Given(lengths, latent), 0, None)
        return self.decoder.softmax.log_probabilities(features, None).view(*blanks.shape, -1)

    @torch.no_grad()
    def unroll(self, latent: Tensor, lengths: Tensor) -> Tensor:
        return self.plan(latent, lengths, int(lengths.max()) + 1).exp()


class JointNetwork(VaeNetwork):
    grammar: TagPlanner

    def __init__(self, options: GrammarVaeOptions, words: int, tags: int, longest: int) -> None:
        # There are only a few dozen tags, so half the width is ample.
        narrow = {
            "embedding_size": -(-options.embedding_size // 2),
            "hidden_size": 2 * -(-options.hidden_size // 4),
        }
        of_tags = options.model_copy(update=narrow | {"dropout": 0, "bow_weight": 0})
        planner = TagPlanner(of_tags, tags, longest=longest)
        super().__init__(
            options, words, longest=longest, grammar=planner, coupling=options.coupling
        )
        self._tag_weight = options.tag_weight

    def inference_parameters(self) -> list[nn.Parameter]:
        return super().inference_parameters() + self.grammar.inference_parameters()

    def generative_parameters(self) -> list[nn.Parameter]:
        return super().generative_parameters() + self.grammar.generative_parameters()

    def losses(self, batch: Batch, guide: Tensor | None) -> Losses:
        """Here `guide` has the ids of the true tags, which only the grammar's encoder reads."""
        assert guide is not None
        tags = replace(batch, ids=functional.pad(guide, (0, 0, 1, 0), value=BOUNDARY))
        gaussian = self.grammar.encoder.forward(tags).unbind(1)
        plan = self.grammar.plan(draw(*gaussian), batch.lengths, len(guide))
        words = super().losses(batch, plan.exp())
        return replace(
            words,
            kl=torch.cat([words.kl, kl_from_standard(*gaussian)], dim=1),
            tags=self._tag_weight * batch.total(-plan.gather(2, guide.unsqueeze(2))),
        )
