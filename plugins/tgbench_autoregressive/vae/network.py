"""One encoder and one decoder, with a bag-of-words head and a grammar branch as optional parts."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence

from textgen_bench.toolkit import BOUNDARY, Batch
from tgbench_autoregressive.parts.decoder import Coupling, Decoder, Given, State, flattened
from tgbench_autoregressive.parts.gaussian import draw, kl_from_standard
from tgbench_autoregressive.vae.latent_model import EncoderDecoder
from tgbench_autoregressive.vae.options import AutoencoderOptions, VaeOptions


class Encoder(nn.Module):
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

    def with_state(self, batch: Batch) -> tuple[Tensor, State]:
        inputs = self.embedding(batch.targets)
        if batch.padded:
            inputs = pack_padded_sequence(inputs, batch.lengths.cpu() + 1, enforce_sorted=False)
        outputs, (hidden, cell) = self.lstm(inputs)
        if self.lstm.bidirectional:
            hidden, cell = (torch.cat([both[::2], both[1::2]], dim=2) for both in (hidden, cell))
        last = hidden[-1] if batch.padded or self.lstm.bidirectional else outputs[-1]
        return self._gaussian(last), (hidden, cell)

    def _gaussian(self, last: Tensor) -> Tensor:
        gaussian: Tensor = self.gaussian(last)
        return gaussian.view(len(last), 2, -1)


class BagOfWords(nn.Module):
    def __init__(self, latent_size: int, words: int) -> None:
        super().__init__()
        self.linear = nn.Linear(latent_size, words)

    def forward(self, batch: Batch, latent: Tensor) -> Tensor:
        """Nats per sentence, summed over its distinct words."""
        words = batch.ids[1:-1].T.sort(dim=1).values
        # Padding sorts first, and so is never a first use.
        first_use = words.diff(dim=1, prepend=words.new_full((batch.size, 1), BOUNDARY)) != 0
        log_probabilities: Tensor = self.linear(latent).log_softmax(1)
        return -(log_probabilities.gather(1, words) * first_use).sum(1)


@dataclass(frozen=True)
class Losses:
    """Nats per sentence. `kl` has a column for each latent unit."""

    reconstruction: Tensor
    kl: Tensor
    bag_of_words: Tensor
    steps: int | Tensor
    """The words of each sentence, and its end mark."""
    tags: float | Tensor = 0
    """The weighted loss of a grammar branch that learns beside the words."""


class VaeNetwork(EncoderDecoder):
    def __init__(
        self,
        options: VaeOptions,
        words: int,
        *,
        longest: int | None = None,
        grammar: "VaeNetwork | None" = None,
        coupling: Coupling = "input",
    ) -> None:
        super().__init__()
        self.bypass = options.bypass
        self.encoder = Encoder(options, words)
        self.decoder = Decoder(
            options,
            words,
            embedding=self.encoder.embedding if options.tied else None,
            latent_size=options.latent_size,
            latent_sets_state=not options.bypass,
            longest=longest,
            guide_size=0 if grammar is None else grammar.decoder.embedding.num_embeddings,
            coupling=coupling,
        )
        self.bag_of_words = BagOfWords(options.latent_size, words) if options.bow_weight else None
        self.grammar = grammar

    def inference_parameters(self) -> list[nn.Parameter]:
        """What an encoder step moves. A tied embedding belongs to the decoder."""
        taken = set(self.decoder.parameters())
        return [parameter for parameter in self.encoder.parameters() if parameter not in taken]

    def generative_parameters(self) -> list[nn.Parameter]:
        """What a decoder step moves. A grammar branch that was trained first stays frozen."""
        head = () if self.bag_of_words is None else self.bag_of_words.parameters()
        return [*self.decoder.parameters(), *head]

    def losses(self, batch: Batch, guide: Tensor | None) -> Losses:
        gaussian, state = (
            self.encoder.with_state(batch) if self.bypass else (self.encoder.forward(batch), None)
        )
        latent = draw(*gaussian.unbind(1))
        start = None if state is None else flattened(state)
        reconstruction = self.decoder.loss(batch, Given(batch.lengths, latent, guide, start))
        return Losses(
            reconstruction,
            kl_from_standard(*gaussian.unbind(1)),
            torch.zeros_like(reconstruction)
            if self.bag_of_words is None
            else self.bag_of_words(batch, latent),
            batch.lengths + 1 if batch.padded else len(batch.targets),
        )

    @torch.no_grad()
    def unroll(self, latent: Tensor, lengths: Tensor) -> Tensor:
        """The distribution at each step while the decoder follows its own likeliest choices.

        This is how a grammar VAE guides the content decoder, in training and generation alike.
        It depends on the latent and the length alone, so no true tag reaches the words unpaid.
        """
        given = Given(lengths, latent)
        previous = torch.full_like(lengths, BOUNDARY)
        state: State | None = None
        steps = []
        for position in range(int(lengths.max()) + 1):
            log_probabilities, state = self.decoder.step(previous, given, position, state)
            previous = log_probabilities.argmax(1)
            steps.append(log_probabilities.exp())
        return torch.stack(steps)
