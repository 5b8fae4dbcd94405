"""The output layer."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from textgen_bench.toolkit._sampling import draw_from, running_sum
from textgen_bench.toolkit._vocabulary import BOUNDARY

_BLOCK = 64
# They stay in a processor's cache. A GPU is slow with so few.
_LOGITS_ON_A_CPU = 2**18
_LOGITS_ON_A_GPU = 2**25


class WordSoftmax(nn.Module):
    """A softmax in two levels: the common words and "other", then the rare words.

    Most targets are common, so most steps never touch the large matrix. torch's own adaptive
    softmax hides its logits, which the `dot` coupling has to multiply.

    `gate_size` more features after the first `width` are such a gate. With no `width`, the features
    are the logits already.
    """

    is_endless = False
    """If so, the end mark is never written, and costs nothing where the caller puts one."""

    def __init__(
        self,
        width: int | None,
        words: int,
        shortlist: int | None = None,
        gate_size: int = 0,
        tied_to: nn.Embedding | None = None,
    ) -> None:
        super().__init__()
        self.common = min(words, shortlist or words)
        rare, self.width = words - self.common, width or words
        self.head = (
            _Logits(nn.Linear(width, self.common + bool(rare)), gate_size) if width else None
        )
        self.narrow: nn.Module | None = None
        self.tail = None
        if width and rare:
            narrowed = width // 2 if tied_to is None else tied_to.embedding_dim
            self.narrow = nn.Linear(width, narrowed, bias=False)
            linear = _Rows(tied_to, self.common, words) if tied_to else nn.Linear(narrowed, rare)
            self.tail = _Logits(linear, gate_size)

    @classmethod
    def wholly_tied(
        cls, embedding: nn.Embedding, shortlist: int | None, frequencies: Tensor
    ) -> "WordSoftmax":
        """`embedding` writes every word, and each starts as likely as its frequency says."""
        softmax, words = cls(None, len(frequencies)), len(frequencies)
        softmax.common = common = min(words, shortlist or words)
        softmax.width, first = embedding.embedding_dim, frequencies[:common]
        if rare := common < words:
            first = torch.cat([first, frequencies[common:].sum(0, keepdim=True)])
            softmax.narrow, softmax.tail = (
                nn.Identity(),
                _Logits(_Rows(embedding, common, words), 0),
            )
            softmax.tail.linear.bias.data = frequencies[common:].log().log_softmax(0)
        softmax.head = _Logits(_Rows(embedding, 0, common, other=rare), 0)
        softmax.head.linear.bias.data = first.log().log_softmax(0)
        return softmax

    def loss(self, features: Tensor, targets: Tensor) -> Tensor:
        """Nats for each row of `features`."""
        loss = functional.cross_entropy(
            self.first_level(features),
            targets.clamp(max=self.common),
            ignore_index=BOUNDARY if self.is_endless else -1,
            reduction="none",
        )
        if self.tail is None:
            return loss
        is_rare, within = targets >= self.common, (targets - self.common).clamp(min=0)
        # Choosing rows would make a GPU report how many there are, so there all pass the tail.
        if not targets.is_cpu:
            logits = self._second_level(features)
            return loss + is_rare * functional.cross_entropy(logits, within, reduction="none")
        rare = is_rare.nonzero().squeeze(1)
        logits = self._second_level(features[rare])
        tail_loss = functional.cross_entropy(logits, within[rare], reduction="none")
        return loss.index_add(0, rare, tail_loss)

    def log_probabilities(self, features: Tensor) -> Tensor:
        head = self.first_level(features).log_softmax(-1)
        if self.tail is None:
            return head
        tail = self._second_level(features).log_softmax(-1)
        return torch.cat([head[:, :-1], tail + head[:, -1:]], dim=1)

    def draw(self, features: Tensor) -> Tensor:
        """A word for each row. Only those that draw "other" pay for the rare words."""
        words = _draw(self.first_level, features, self.common)
        if self.tail is None:
            return words
        rare = (words == self.common).nonzero().squeeze(1)
        within = _draw(self._second_level, features[rare], self.tail.linear.out_features)
        return words.index_add(0, rare, within)

    def first_level(self, features: Tensor) -> Tensor:
        """The logits of the common words, and last that of "other" if there are rare ones."""
        logits: Tensor = self.head(*self._parted(features)) if self.head else features.clone()
        if self.is_endless:
            logits[:, BOUNDARY] = -torch.inf
        return logits

    def _second_level(self, features: Tensor) -> Tensor:
        assert self.narrow is not None and self.tail is not None
        features, gate = self._parted(features)
        return self.tail.forward(self.narrow(features), gate)

    def _parted(self, features: Tensor) -> tuple[Tensor, Tensor | None]:
        if features.shape[1] == self.width:
            return features, None
        return features[:, : self.width].contiguous(), features[:, self.width :].contiguous()


def _draw(logits_of: Callable[[Tensor], Tensor], features: Tensor, words: int) -> Tensor:
    at_once = _LOGITS_ON_A_CPU if features.is_cpu else _LOGITS_ON_A_GPU
    parts = torch.split(features, max(_BLOCK, at_once // words))
    return torch.cat([draw_in_blocks(logits_of(part).softmax(-1)) for part in parts])


def draw_in_blocks(weights: Tensor) -> Tensor:
    """What `draw_from` draws. It finds the block first, since a running sum over all is slow."""
    rows, words = weights.shape
    if words < 4 * _BLOCK:
        return draw_from(weights)
    whole = words - words % _BLOCK
    sums = weights[:, :whole].view(rows, whole // _BLOCK, _BLOCK).sum(2)
    sums = torch.cat([sums, weights[:, whole:].sum(1, keepdim=True)], dim=1)
    ends = running_sum(sums)
    points = (1 - torch.rand(rows, 1).to(ends.device)) * ends[:, -1:]
    blocks = torch.searchsorted(ends, points)
    columns = _BLOCK * blocks + torch.arange(_BLOCK, device=ends.device)
    within = running_sum(weights.gather(1, columns.clamp(max=words - 1)) * (columns < words))
    # Rounding must not take a point out of its block, or to a word that has no chance.
    rest = (points - (ends - sums).gather(1, blocks)).clamp(min=torch.finfo(ends.dtype).tiny)
    return columns.gather(1, torch.searchsorted(within, rest.minimum(within[:, -1:]))).squeeze(1)


class _Rows(nn.Module):
    """A part of an embedding as a linear map (Press and Wolf 2017).

    Copying a rare word is then one skill for all of them, which a small corpus can teach.
    """

    def __init__(self, embedding: nn.Embedding, start: int, stop: int, other: bool = False) -> None:
        super().__init__()
        self.embedding, self.rows, self.out_features = embedding, slice(start, stop), stop - start
        self.bias = nn.Parameter(torch.zeros(self.out_features + other))
        self.other = nn.Parameter(torch.zeros(1, embedding.embedding_dim)) if other else None

    def forward(self, features: Tensor) -> Tensor:
        weight = self.embedding.weight[self.rows]
        if self.other is not None:
            weight = torch.cat([weight, self.other])
        return functional.linear(features, weight, self.bias)


class _Logits(nn.Module):
    def __init__(self, linear: nn.Linear | _Rows, gate_size: int) -> None:
        super().__init__()
        self.linear = linear
        self.gate = nn.Linear(gate_size, linear.out_features, bias=False) if gate_size else None

    def forward(self, features: Tensor, gate: Tensor | None) -> Tensor:
        logits: Tensor = self.linear(features)
        # A gate sums to 1, so adding 1 only starts the map's weights at 1 where 0 would stall them.
        return logits if self.gate is None else logits * (1 + self.gate(gate))
