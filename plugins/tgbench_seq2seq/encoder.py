"""Sources as padded ids, and the bidirectional LSTM that reads them."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from textgen_bench import Sentence
from textgen_bench.toolkit import BOUNDARY, Vocabulary
from tgbench_seq2seq.options import VedOptions


def padded(sources: Sequence[Sentence], vocabulary: Vocabulary, most: int, device: str) -> Tensor:
    """Time by source. The boundary mark is the padding, and is used for nothing else."""
    rows = [vocabulary.encode(source[:most])[1:-1] for source in sources]
    width = max(map(len, rows))
    return torch.tensor([row + [BOUNDARY] * (width - len(row)) for row in rows], device=device).T


@dataclass(frozen=True)
class Memory:
    states: Tensor
    """Source by position by feature."""
    is_word: Tensor
    """Source by position: false for padding."""
    last: Tensor
    """Each direction's state once it has read the whole source, side by side."""

    @property
    def mean(self) -> Tensor:
        is_word = self.is_word.unsqueeze(2)
        return (self.states * is_word).sum(1) / is_word.sum(1)

    @property
    def as_decoder_state(self) -> Tensor:
        """The fused LSTM gives cells only after the padding, so the outputs stand in for them."""
        return torch.cat([self.last, self.last], dim=1)

    def select(self, rows: Tensor) -> "Memory":
        return Memory(self.states[rows], self.is_word[rows], self.last[rows])


class SourceEncoder(nn.Module):
    """One LSTM each way, as torch's own skips padding only on a path that is slow on a CPU."""

    def __init__(self, options: VedOptions, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, options.embedding_size)
        self.dropout = nn.Dropout(options.dropout)
        self.rightward = nn.LSTM(options.embedding_size, options.hidden_size // 2)
        self.leftward = nn.LSTM(options.embedding_size, options.hidden_size // 2)

    def forward(self, ids: Tensor) -> Memory:
        is_word = ids != BOUNDARY
        ends, rows = is_word.sum(0) - 1, torch.arange(ids.shape[1], device=ids.device)
        # Each source turned round, with its padding still behind it.
        turned = (ends - torch.arange(len(ids), device=ids.device).unsqueeze(1)) % len(ids)
        inputs = self.dropout(self.embedding(ids))
        rightward = self.rightward(inputs)[0]
        leftward = self.leftward(inputs[turned, rows])[0][turned, rows]
        return Memory(
            torch.cat([rightward, leftward], dim=2).transpose(0, 1),
            is_word.T,
            torch.cat([rightward[ends, rows], leftward[0]], dim=1),
        )
