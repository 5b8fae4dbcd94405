"""The output layer."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class WordSoftmax(nn.Module):
    """A softmax in two levels: the common words and "other", then the rare words.

    Most targets are common, so most steps never touch the large matrix. torch's own adaptive
    softmax hides its logits, which the `dot` coupling has to multiply.
    """

    def __init__(self, width: int, words: int, shortlist: int | None, gate_size: int = 0) -> None:
        super().__init__()
        self.common = min(words, shortlist or words)
        rare = words - self.common
        self.head = _Logits(width, self.common + bool(rare), gate_size)
        self.narrow = nn.Linear(width, width // 2, bias=False) if rare else None
        self.tail = _Logits(width // 2, rare, gate_size) if rare else None

    def loss(self, features: Tensor, targets: Tensor, gate: Tensor | None) -> Tensor:
        """Nats for each row of `features`."""
        loss = functional.cross_entropy(
            self.head(features, gate), targets.clamp(max=self.common), reduction="none"
        )
        if self.narrow is None or self.tail is None:
            return loss
        rare = (targets >= self.common).nonzero().squeeze(1)
        logits = self.tail(self.narrow(features[rare]), None if gate is None else gate[rare])
        within = functional.cross_entropy(logits, targets[rare] - self.common, reduction="none")
        return loss.index_add(0, rare, within)

    def log_probabilities(self, features: Tensor, gate: Tensor | None) -> Tensor:
        head: Tensor = self.head(features, gate).log_softmax(-1)
        if self.narrow is None or self.tail is None:
            return head
        tail = self.tail(self.narrow(features), gate).log_softmax(-1)
        return torch.cat([head[:, :-1], tail + head[:, -1:]], dim=1)


class _Logits(nn.Module):
    def __init__(self, width: int, words: int, gate_size: int) -> None:
        super().__init__()
        self.linear = nn.Linear(width, words)
        self.gate = nn.Linear(gate_size, words, bias=False) if gate_size else None

    def forward(self, features: Tensor, gate: Tensor | None) -> Tensor:
        logits: Tensor = self.linear(features)
        # A gate sums to 1, so adding 1 only starts the map's weights at 1 where 0 would stall them.
        return logits if self.gate is None else logits * (1 + self.gate(gate))
