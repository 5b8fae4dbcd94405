"""The parts of a VAE, and the network that holds them."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence

from textgen_bench.toolkit._batching import Batch
from textgen_bench.toolkit._decoder import Decoder, Given
from textgen_bench.toolkit._vocabulary import BOUNDARY
from textgen_bench.toolkit.vae._gaussian import draw_gaussian, kl_from_standard
from textgen_bench.toolkit.vae._options import AutoencoderOptions
from textgen_bench.toolkit.vae._prior import Prior


class Encoder(nn.Module):
    """An LSTM whose last state gives a diagonal Gaussian."""

    def __init__(self, options: AutoencoderOptions, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, options.embedding_size)
        both = options.bidirectional
        width = options.hidden_size // (1 + both)
        self.lstm = nn.LSTM(options.embedding_size, width, options.layers, bidirectional=both)
        self.gaussian = nn.Linear(options.hidden_size, 2 * options.latent_size, bias=False)

    def forward(self, batch: Batch) -> Tensor:
        """Sentence by (mean, log variance) by latent unit."""
        # Packing is slow on a CPU, and a reader in one direction can simply stop at the end mark.
        if not batch.padded or self.lstm.bidirectional:
            return self.with_state(batch)[0]
        outputs = self.lstm(self.embedding(batch.targets))[0]
        return self._gaussian(outputs[batch.lengths, torch.arange(batch.size).to(batch.ids)])

    def with_state(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The same, and the last state in the form of `Given.start`."""
        inputs = self.embedding(batch.targets)
        if batch.padded:
            inputs = pack_padded_sequence(inputs, batch.lengths.cpu() + 1, enforce_sorted=False)
        outputs, (hidden, cell) = self.lstm(inputs)
        if self.lstm.bidirectional:
            hidden, cell = (torch.cat([both[::2], both[1::2]], dim=2) for both in (hidden, cell))
        last = hidden[-1] if batch.padded or self.lstm.bidirectional else outputs[-1]
        return self._gaussian(last), torch.cat([hidden, cell]).transpose(0, 1).flatten(1)

    def _gaussian(self, last: Tensor) -> Tensor:
        gaussian: Tensor = self.gaussian(last)
        return gaussian.view(len(last), 2, -1)


class BagOfWords(nn.Module):
    """An extra loss: the latent must also say which words its sentence holds."""

    def __init__(self, latent_size: int, words: int, weight: float = 1) -> None:
        super().__init__()
        self.linear, self._weight = nn.Linear(latent_size, words), weight

    def forward(self, batch: Batch, latent: Tensor) -> Tensor:
        """Nats per sentence, summed over its distinct words."""
        words = batch.ids[1:-1].T.sort(dim=1).values
        # Padding sorts first, and so is never a first use.
        first_use = words.diff(dim=1, prepend=words.new_full((batch.size, 1), BOUNDARY)) != 0
        log_probabilities: Tensor = self.linear(latent).log_softmax(1)
        return -self._weight * (log_probabilities.gather(1, words) * first_use).sum(1)


@dataclass(frozen=True)
class Losses:
    """Nats per sentence. `kl` has a column for each latent unit."""

    reconstruction: Tensor
    kl: Tensor
    extra: Sequence[Tensor]
    steps: int | Tensor
    """The words of each sentence, and its end mark."""


class Network(nn.Module):
    """An encoder, a decoder, a prior unless it is the standard normal, and any extra losses.

    `encoder(batch)` gives what `Encoder` does. Each extra loss is a module under a name of your
    choice, and `loss(batch, latent)` gives a value for each sentence. It shapes training, and is
    no part of `ppl`.
    """

    def __init__(
        self,
        encoder: Encoder,
        decoder: Decoder,
        prior: Prior | None = None,
        **extra_losses: nn.Module,
    ) -> None:
        super().__init__()
        self.encoder, self.decoder, self.prior = encoder, decoder, prior
        self._extra = [*extra_losses.values()]
        for name, loss in extra_losses.items():
            self.add_module(name, loss)

    def inference_parameters(self) -> list[nn.Parameter]:
        """What an encoder step moves. A tied embedding belongs to the decoder."""
        taken = set(self.generative_parameters())
        return [parameter for parameter in self.encoder.parameters() if parameter not in taken]

    def generative_parameters(self) -> list[nn.Parameter]:
        """What a decoder step moves."""
        parts = [part for part in (self.decoder, *self._extra, self.prior) if part is not None]
        return list(nn.ModuleList(parts).parameters())

    def losses(self, batch: Batch) -> Losses:
        given, kl = self.infer(batch)
        reconstruction = self.decoder.loss(batch, given)
        extra = [loss(batch, given.latent) for loss in self._extra]
        steps = batch.lengths + 1 if batch.padded else len(batch.targets)
        return Losses(reconstruction, kl, extra, steps)

    def infer(self, batch: Batch) -> tuple[Given, Tensor]:
        """What the decoder is told in training, and the KL that this costs."""
        return self.draw(batch, self.encoder(batch))

    def draw(self, batch: Batch, gaussian: Tensor) -> tuple[Given, Tensor]:
        """The same, from the encoder's output."""
        mean, log_variance = gaussian.unbind(1)
        latent = draw_gaussian(mean, log_variance)
        if self.prior is None:
            return Given.of(batch, latent), kl_from_standard(mean, log_variance)
        return Given.of(batch, latent), self.prior.kl(mean, log_variance, latent)

    def posterior(self, batch: Batch) -> Tensor:
        """What the metrics get, in the form of the encoder's output."""
        return self.encoder.forward(batch)

    def given(self, latents: Tensor, lengths: Tensor) -> Given:
        """What the decoder is told of rows drawn from that posterior, or from the prior."""
        return Given(lengths, latents)
