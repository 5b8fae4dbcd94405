"""The shared decoder, fed by a source through its first state, a latent or attention."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from textgen_bench.toolkit import Batch, Given, LstmDecoder, State
from textgen_bench.toolkit.vae import draw_gaussian, kl_from_standard
from tgbench_seq2seq.attention import Attended, Attention
from tgbench_seq2seq.encoder import Memory, SourceEncoder
from tgbench_seq2seq.options import AttentionOptions, VedOptions


@dataclass(frozen=True, kw_only=True)
class GivenSource(Given):
    memory: Memory
    sampled: bool
    """If not, each Gaussian gives its mean."""

    def select(self, rows: Tensor) -> "GivenSource":
        kept = vars(super().select(rows))
        return GivenSource(**kept, memory=self.memory.select(rows), sampled=self.sampled)


class SourceDecoder(LstmDecoder):
    def __init__(self, options: VedOptions, words: int, encoder: SourceEncoder) -> None:
        super().__init__(
            options,
            words,
            embedding=encoder.embedding if options.tied else None,
            latent_size=options.latent_size,
            latent_sets_state=False,
        )
        self.attention = Attention(options) if isinstance(options, AttentionOptions) else None

    def features(
        self, inputs: Tensor, given: Given, start: int, state: State
    ) -> tuple[Tensor, State]:
        assert isinstance(given, GivenSource)
        attended, state = self.attend(inputs, given, start, state)
        return attended.features.transpose(0, 1).flatten(0, 1), state

    def attend(
        self, inputs: Tensor, given: GivenSource, start: int, state: State
    ) -> tuple[Attended, State]:
        features, state = super().features(inputs, given, start, state)
        outputs = features.view(*inputs.shape, -1).transpose(0, 1)
        if self.attention is None:
            nothing = outputs.new_zeros(outputs.shape[:2])
            return Attended(outputs, nothing, nothing), state
        return self.attention(outputs, given.memory, given.sampled), state


class Losses(NamedTuple):
    """Nats per pair. As in the author's code, the first and the last are means over the target."""

    words: Tensor
    kl: Tensor
    attention_kl: Tensor


class VedNetwork(nn.Module):
    def __init__(self, options: VedOptions, source_words: int, target_words: int) -> None:
        super().__init__()
        size = options.latent_size
        self.encoder = SourceEncoder(options, source_words)
        self.gaussian = nn.Linear(options.hidden_size, 2 * size) if size else None
        self.decoder = SourceDecoder(options, target_words, self.encoder)

    def read(self, sources: Tensor, sampled: bool) -> tuple[GivenSource, Tensor]:
        """What the decoder is told of each source, and the KL of its latent."""
        memory = self.encoder.forward(sources)
        lengths = memory.is_word.sum(1)
        if self.gaussian is None:
            start = memory.as_decoder_state
            given = GivenSource(lengths, start=start, memory=memory, sampled=sampled)
            return given, start.new_zeros(len(start))
        mean, log_variance = self.gaussian(memory.last).chunk(2, dim=1)
        latent = draw_gaussian(mean, log_variance) if sampled else mean
        given = GivenSource(lengths, latent, memory=memory, sampled=sampled)
        return given, kl_from_standard(mean, log_variance).sum(1)

    def losses(self, batch: Batch, sources: Tensor) -> Losses:
        given, kl = self.read(sources, sampled=True)
        attended, _ = self.decoder.attend(self.decoder.inputs(batch), given, 0, None)
        features, targets = attended.features.flatten(0, 1), batch.targets.T.flatten()
        words = self.decoder.softmax.loss(features, targets).view(batch.size, -1)
        if not batch.padded:
            return Losses(words.mean(1), kl, attended.kl.mean(1))
        steps = batch.lengths + 1
        return Losses(batch.total(words.T) / steps, kl, batch.total(attended.kl.T) / steps)

    @torch.no_grad()
    def attention_weights(self, source: Tensor, inputs: Tensor) -> Tensor:
        given, _ = self.read(source, sampled=False)
        return self.decoder.attend(inputs, given, 0, None)[0].weights[0]
