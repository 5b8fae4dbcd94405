"""The networks that a generator trains against."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from textgen_bench.toolkit import BOUNDARY
from tgbench_gan.options import GanOptions
from tgbench_gan.sentences import spoken

CONTEXT = 2
"""The words before each that a filter may see."""
_DROPOUT = 0.25


class Critic(nn.Module, ABC):
    """A subclass makes its layers, and last of them `verdict`."""

    verdict: nn.Sequential
    reads_filling = False
    """Whether the end marks that fill a sentence up count as its words."""

    def __init__(self, options: GanOptions, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, options.critic_embedding_size)
        if limit := options.critic_init_range:
            nn.init.uniform_(self.embedding.weight, -limit, limit)

    @abstractmethod
    def read(self, embedded: Tensor, live: Tensor) -> Tensor:
        """Each sentence's features, from the steps that are `live`."""

    def forward(self, words: Tensor, embedded: Tensor | None = None) -> Tensor:
        """Each sentence's features. `embedded` stands in for `words` where gradients must pass."""
        live = spoken(words) | self.reads_filling
        return self.read(self.embedding(words) if embedded is None else embedded, live)

    def logits(self, features: Tensor) -> Tensor:
        """The log odds that each sentence is real."""
        odds: Tensor = self.verdict(features)
        return odds.squeeze(-1)

    def belief(self, words: Tensor) -> Tensor:
        """The probability that each sentence is real."""
        return self.logits(self(words)).sigmoid()

    def penalty(self) -> Tensor:
        """Half the squared weights of the last layer."""
        return torch.cat([each.flatten() for each in self.verdict.parameters()]).square().sum() / 2


class CnnCritic(Critic):
    """Filters over two and three words, their maxima, and a highway layer (Yu et al. 2017).

    With several `slices`, the same layers read each slice of the embedding apart, so a sentence has
    a row of features and a verdict for each (Nie et al. 2019).
    """

    def __init__(self, options: GanOptions, words: int, slices: int = 1) -> None:
        super().__init__(options, words)
        size, filters = options.critic_embedding_size // slices, options.critic_filters
        self.width, self.slices = 3 * filters, slices
        self.pairs = nn.Linear(2 * size, filters)
        self.triples = nn.Linear(3 * size, 2 * filters)
        self.highway = nn.Linear(self.width, 2 * self.width)
        self.verdict = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(self.width, 1))

    def filtered(self, embedded: Tensor) -> Tensor:
        """A row for each step after the first `CONTEXT`, which sees no later word."""
        windows = torch.cat([embedded[:-2], embedded[1:-1], embedded[2:]], dim=2)
        pairs = self.pairs(windows[:, :, embedded.shape[2] :])
        return torch.cat([pairs, self.triples(windows)], dim=2).relu()

    def read(self, embedded: Tensor, live: Tensor) -> Tensor:
        size = live.shape[1]
        start = self.embedding(torch.full((CONTEXT, size), BOUNDARY, device=live.device))
        rows = torch.cat([start, embedded]).view(CONTEXT + len(live), size * self.slices, -1)
        live = live.repeat_interleave(self.slices, 1).unsqueeze(2)
        pooled = (self.filtered(rows) * live).max(0).values
        gate, change = self.highway(pooled).chunk(2, dim=1)
        features = torch.lerp(pooled, change.relu(), gate.sigmoid())
        return features.view(size, self.slices, -1).squeeze(1)


class LstmCritic(Critic):
    """It can count brackets, where filters see three words (Kusner and Hernández-Lobato 2016)."""

    def __init__(self, options: GanOptions, words: int, width: int) -> None:
        super().__init__(options, words)
        self.lstm = nn.LSTM(options.critic_embedding_size, width)
        self.verdict = nn.Sequential(nn.Linear(width, 1))

    def read(self, embedded: Tensor, live: Tensor) -> Tensor:
        states: Tensor = self.lstm(embedded)[0]
        return states[live.sum(0) - 1, torch.arange(live.shape[1], device=live.device)]
