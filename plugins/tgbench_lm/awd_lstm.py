"""A regularised LSTM with tied embeddings and averaged weights, after Merity et al. 2018."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from textgen_bench.toolkit import Completing, Decoder, Given, LanguageModel, State, WordSoftmax
from tgbench_lm import AwdOptions

_EMBEDDING_RANGE = 0.1


class TiedLstm(Decoder):
    def __init__(self, options: AwdOptions, frequencies: Tensor) -> None:
        super().__init__()
        size, width = options.embedding_size, options.hidden_size
        self.word_dropout, self._dropout = options.word_dropout, options.dropout
        self.embedding = nn.Embedding(len(frequencies), size)
        nn.init.uniform_(self.embedding.weight, -_EMBEDDING_RANGE, _EMBEDDING_RANGE)
        self.lstm = nn.LSTM(size, width, options.layers)
        self.narrow = nn.Identity() if size == width else nn.Linear(width, size)
        self.softmax = WordSoftmax.wholly_tied(self.embedding, options.shortlist, frequencies)

    def features(
        self, inputs: Tensor, given: Given, start: int, state: State
    ) -> tuple[Tensor, State]:
        outputs, state = self.lstm(self._dropped(self.embedding(inputs)), state)
        return self.narrow(self._dropped(outputs)).flatten(0, 1), state

    def _dropped(self, steps: Tensor) -> Tensor:
        """One mask for all the steps of a sentence (Gal and Ghahramani 2016)."""
        return steps * functional.dropout(torch.ones_like(steps[0]), self._dropout, self.training)


class AwdLstm(LanguageModel[AwdOptions, TiedLstm], Completing):
    def build_network(self) -> TiedLstm:
        words = list(self.vocabulary.counts.values())
        ends, unknown = sum(self.lengths.values()), 1 + words.count(1) * self.options.unknown_rate
        labels = [0.001] * len(self.vocabulary.labels)
        return TiedLstm(self.options, torch.tensor([ends, unknown, *words, *labels]))
