"""RelGAN's generator: a relational memory (Santoro et al. 2018) in the place of an LSTM."""

import torch
from torch import Tensor, nn

from textgen_bench.toolkit import Decoder, Given, State, WordSoftmax
from tgbench_gan.options import RelganOptions


class RelationalMemory(Decoder):
    """Each slot attends to every slot and to the new word, and gates mix the result into it."""

    def __init__(self, options: RelganOptions, words: int) -> None:
        super().__init__()
        width = options.hidden_size
        self.word_dropout, self.forget_bias = options.word_dropout, options.forget_bias
        self.slots, self.heads = options.slots, options.heads
        self.embedding = nn.Embedding(words, options.embedding_size)
        self.widen = nn.Linear(options.embedding_size, width)
        self.roles = nn.Sequential(nn.Linear(width, 3 * width, bias=False), nn.LayerNorm(3 * width))
        self.feed_forward = nn.Sequential(
            nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.after_attention, self.after_feed_forward = nn.LayerNorm(width), nn.LayerNorm(width)
        self.word_gates = nn.Linear(width, 2 * width, bias=False)
        self.memory_gates = nn.Linear(width, 2 * width, bias=False)
        self.dropout = nn.Dropout(options.dropout)
        tied_to = self.embedding if options.tied else None
        self.softmax = WordSoftmax(self.slots * width, words, options.shortlist, tied_to=tied_to)

    def features(
        self, inputs: Tensor, given: Given, start: int, state: State
    ) -> tuple[Tensor, State]:
        """The state is slot by sentence by feature."""
        words = self.widen(self.dropout(self.embedding(inputs)))
        # Slots that began alike would stay alike.
        first = torch.eye(self.slots, words.shape[2], device=words.device)
        memory = first[:, None].expand(-1, words.shape[1], -1) if state is None else state
        memories = []
        for roles, gates in zip(self.roles(words), self.word_gates(words), strict=True):
            admit, keep = (gates + self.memory_gates(memory.tanh())).chunk(2, dim=2)
            proposed = self._attended(memory, roles).tanh()
            memory = admit.sigmoid() * proposed + (keep + self.forget_bias).sigmoid() * memory
            memories.append(memory)
        rows = torch.stack(memories).transpose(1, 2).flatten(2).flatten(0, 1)
        return self.dropout(rows), memory

    def _attended(self, memory: Tensor, word_roles: Tensor) -> Tensor:
        roles = torch.cat([self.roles(memory), word_roles[None]])
        queries, keys, values = roles.view(*roles.shape[:2], 3, self.heads, -1).unbind(2)
        # With so few rows, products of elements are faster than a matrix for each sentence.
        scores = (queries[:-1, None] * keys).sum(4, keepdim=True) * keys.shape[3] ** -0.5
        memory = self.after_attention(memory + (scores.softmax(1) * values).sum(1).flatten(2))
        result: Tensor = self.after_feed_forward(memory + self.feed_forward(memory))
        return result
