"""A causal Transformer. torch's own layers keep no keys and values between steps."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from textgen_bench.toolkit import Completing, Decoder, Given, LanguageModel, State, WordSoftmax
from tgbench_lm import TransformerOptions

_LONGEST_WAVE = 1000


class Block(nn.Module):
    def __init__(self, options: TransformerOptions) -> None:
        super().__init__()
        width, self.heads = options.hidden_size, options.heads
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )
        self.dropout = nn.Dropout(options.dropout)

    def forward(self, stream: Tensor, past: State) -> tuple[Tensor, Tensor, Tensor]:
        """From sentence by time by width to the same, with all keys and values so far."""
        by_head = self.project(stream).unflatten(2, (3, self.heads, -1))
        queries, keys, values = by_head.permute(2, 0, 3, 1, 4)
        if past is not None:
            keys, values = torch.cat([past[0], keys], 2), torch.cat([past[1], values], 2)
        new, known = queries.shape[2], keys.shape[2]
        visible = stream.new_ones(new, known, dtype=torch.bool).tril(known - new)
        read = functional.scaled_dot_product_attention(queries, keys, values, visible)
        stream = stream + self.dropout(self.merge(read.transpose(1, 2).flatten(2)))
        return stream + self.dropout(self.feed_forward(stream)), keys, values


class Transformer(Decoder):
    def __init__(self, options: TransformerOptions, words: int) -> None:
        super().__init__()
        width = options.hidden_size
        self.word_dropout = options.word_dropout
        self.embedding = nn.Embedding(words, options.embedding_size)
        self.widen = nn.Linear(options.embedding_size, width)
        self.blocks = nn.ModuleList(Block(options) for _ in range(options.layers))
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(options.dropout)
        tied_to = self.embedding if options.tied else None
        self.softmax = WordSoftmax(width, words, options.shortlist, tied_to=tied_to)

    def features(
        self, inputs: Tensor, given: Given, start: int, state: State
    ) -> tuple[Tensor, State]:
        stream = self.widen(self.dropout(self.embedding(inputs.T)))
        stream = stream + _positions(start, stream)
        keys, values = [], []
        for layer, block in enumerate(self.blocks):
            stream, key, value = block(stream, state and (state[0][layer], state[1][layer]))
            keys.append(key)
            values.append(value)
        features = self.dropout(self.norm(stream)).transpose(0, 1).flatten(0, 1)
        return features, (torch.stack(keys), torch.stack(values))


def _positions(start: int, stream: Tensor) -> Tensor:
    """Sinusoids, so that a sentence may be longer than any in training."""
    _, steps, width = stream.shape
    rates = _LONGEST_WAVE ** -(torch.arange(0, width, 2, device=stream.device) / width)
    angles = torch.arange(start, start + steps, device=stream.device).unsqueeze(1) * rates
    return torch.cat([angles.sin(), angles.cos()], 1)[:, :width]


class TransformerModel(LanguageModel[TransformerOptions, Transformer], Completing):
    def build_network(self) -> Transformer:
        return Transformer(self.options, len(self.vocabulary))
