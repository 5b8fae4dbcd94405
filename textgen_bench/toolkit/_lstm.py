"""The LSTM decoder. A latent, a length and a guide are optional inputs to it."""

from typing import Literal

import torch
from torch import Tensor, nn

from textgen_bench.toolkit._decoder import Decoder, Given, State
from textgen_bench.toolkit._decoder_options import DecoderOptions
from textgen_bench.toolkit._softmax import WordSoftmax

_LENGTH_EMBEDDING_SIZE = 16


class LstmDecoder(Decoder):
    """A latent sets its first state and joins each input. `longest` makes it length-aware: it
    counts down from at most that many words. A guide enters where `coupling` says.

    An `embedding` is an encoder's, to be shared. It may have more words after the decoder's.
    """

    def __init__(
        self,
        options: DecoderOptions,
        words: int,
        *,
        embedding: nn.Embedding | None = None,
        latent_size: int = 0,
        latent_sets_state: bool = True,
        longest: int | None = None,
        guide_size: int = 0,
        coupling: Literal["input", "output", "dot"] = "input",
    ) -> None:
        super().__init__()
        self.word_dropout = options.word_dropout
        self.coupling = coupling if guide_size else None
        guide_at = {"input": 0, "output": 0, "dot": 0, coupling: guide_size}
        self.embedding = embedding or nn.Embedding(words, options.embedding_size)
        self.remaining = nn.Embedding(longest + 1, _LENGTH_EMBEDDING_SIZE) if longest else None
        self.first_cell = (
            nn.Linear(latent_size, options.layers * options.hidden_size, bias=False)
            if latent_size and latent_sets_state
            else None
        )
        length_size = _LENGTH_EMBEDDING_SIZE if longest else 0
        input_size = options.embedding_size + latent_size + length_size + guide_at["input"]
        self.lstm = nn.LSTM(input_size, options.hidden_size, options.layers)
        self.dropout = nn.Dropout(options.dropout)
        self.softmax = WordSoftmax(
            options.hidden_size + guide_at["output"],
            words,
            options.shortlist,
            guide_at["dot"],
            self.embedding if options.tied else None,
        )

    def features(
        self, inputs: Tensor, given: Given, start: int, state: State
    ) -> tuple[Tensor, State]:
        steps, size = inputs.shape
        positions = torch.arange(start, start + steps, device=inputs.device).unsqueeze(1)
        parts = [self.dropout(self.embedding(inputs))]
        if given.latent is not None:
            parts.append(given.latent.expand(steps, -1, -1))
        if self.remaining is not None:
            remaining = (given.lengths - positions).clamp(0, self.remaining.num_embeddings - 1)
            parts.append(self.remaining(remaining))
        guide = []
        if given.guide is not None:
            # A sentence that overruns its length keeps the guide of its end mark.
            rows = torch.arange(size, device=inputs.device)
            guide = [given.guide[positions.minimum(given.lengths), rows]]
        if self.coupling == "input":
            parts += guide
        outputs, after = self.lstm(torch.cat(parts, dim=2), state or self._first_state(given))
        features = self.dropout(outputs)
        if self.coupling in ("output", "dot"):
            features = torch.cat([features, *guide], dim=2)
        return features.flatten(0, 1), after

    def _first_state(self, given: Given) -> State:
        if given.start is not None:
            hidden, cell = map(self._by_layer, given.start.chunk(2, dim=1))
            return hidden, cell
        if self.first_cell is None:
            return None
        cell = self._by_layer(self.first_cell(given.latent))
        return cell.tanh(), cell

    def _by_layer(self, rows: Tensor) -> Tensor:
        """Split each sentence's own vector into layers before layers become the first axis."""
        return rows.reshape(len(rows), self.lstm.num_layers, -1).transpose(0, 1).contiguous()
