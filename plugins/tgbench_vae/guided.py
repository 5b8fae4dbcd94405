"""A decoder of words that a VAE over tags guides: trained after it, or together with it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from textgen_bench.toolkit import BOUNDARY, Batch, Batcher, Given, vae


@dataclass(frozen=True, kw_only=True)
class GuidedBatch(Batch):
    guide: Tensor


class GuidedBatcher(Batcher):
    """`compute` runs on all the `tags` once an epoch, and so never inside a step."""

    def __init__(self, tags: Batcher, compute: Callable[[Batch], Tensor], *words: Any) -> None:
        super().__init__(*words)
        self._tags, self._compute = tags, compute

    def for_training(self, batch_size: int, unknown_rate: float) -> list[Batch]:
        return self._guided(super().for_training(batch_size, unknown_rate))

    def for_inference(self) -> list[Batch]:
        return self._guided(super().for_inference())

    @torch.no_grad()
    def _guided(self, batches: list[Batch]) -> list[Batch]:
        # By sentence, because a table padded to the longest one could fill memory.
        guides = {
            row: guide
            for tags in self._tags.for_inference()
            for row, guide in zip(tags.rows.tolist(), self._compute(tags).unbind(1), strict=True)
        }
        padded = (nn.utils.rnn.pad_sequence([guides[r] for r in b.rows.tolist()]) for b in batches)
        return [GuidedBatch(**vars(b), guide=g) for b, g in zip(batches, padded, strict=True)]


class GuidedNetwork(vae.Network):
    """Its `grammar` is trained first and then frozen. A batch's guide is what that plans."""

    def __init__(self, grammar: vae.Network, **parts: Any) -> None:
        super().__init__(**parts)
        self.grammar = grammar

    def infer(self, batch: Batch) -> tuple[Given, Tensor]:
        given, kl = super().infer(batch)
        return replace(given, guide=cast(GuidedBatch, batch).guide), kl

    def given(self, latents: Tensor, lengths: Tensor) -> Given:
        content, grammar = latents.chunk(2, dim=1)
        with torch.no_grad():
            return Given(lengths, content, self.plan(grammar, lengths).exp())

    def guide(self, tags: Batch) -> Tensor:
        latent = vae.draw_gaussian(*self.grammar.eval().encoder(tags).unbind(1))
        return self.plan(latent, tags.lengths).exp()

    def plan(self, latent: Tensor, lengths: Tensor) -> Tensor:
        """Each step's log probabilities while the grammar's decoder follows its likeliest tags.

        They depend on the latent and the length alone, so no true tag reaches the words unpaid.
        """
        decoder, given = self.grammar.decoder, Given(lengths, latent)
        previous, state, steps = torch.full_like(lengths, BOUNDARY), None, []
        for position in range(int(lengths.max()) + 1):
            features, state = decoder.features(previous[None], given, position, state)
            steps.append(decoder.softmax.log_probabilities(features))
            previous = steps[-1].argmax(1)
        return torch.stack(steps)


class JointNetwork(GuidedNetwork):
    """Both learn at once. A batch's guide is its true tags, which the grammar's encoder reads."""

    def __init__(self, grammar: vae.Network, tag_weight: float, **parts: Any) -> None:
        super().__init__(grammar, **parts)
        self._tag_weight = tag_weight

    def inference_parameters(self) -> list[nn.Parameter]:
        return super().inference_parameters() + self.grammar.inference_parameters()

    def generative_parameters(self) -> list[nn.Parameter]:
        return super().generative_parameters() + self.grammar.generative_parameters()

    def guide(self, tags: Batch) -> Tensor:
        return tags.targets

    def plan(self, latent: Tensor, lengths: Tensor) -> Tensor:
        """This decoder never reads a tag. It has only its latent to go by, so that needs no floor.

        And with no choice of tag between them, the loss of the words has a gradient for it.
        """
        decoder = self.grammar.decoder
        blanks = lengths.new_full((int(lengths.max()) + 1, len(lengths)), BOUNDARY)
        features, _ = decoder.features(blanks, Given(lengths, latent), 0, None)
        return decoder.softmax.log_probabilities(features).view(*blanks.shape, -1)

    def losses(self, batch: Batch) -> vae.Losses:
        assert isinstance(batch, GuidedBatch)
        tags = replace(batch, ids=functional.pad(batch.guide, (0, 0, 1, 0), value=BOUNDARY))
        gaussian = self.grammar.encoder(tags).unbind(1)
        plan = self.plan(vae.draw_gaussian(*gaussian), batch.lengths)
        words = super().losses(replace(batch, guide=plan.exp()))
        kl = torch.cat([words.kl, vae.kl_from_standard(*gaussian)], dim=1)
        of_tags = self._tag_weight * batch.total(-plan.gather(2, batch.guide.unsqueeze(2)))
        return replace(words, kl=kl, extra=[*words.extra, of_tags])
