"""Sentences of mixed lengths as one tensor: time by sentence, filled up with end marks.

A sentence that reaches the last row may have no end mark. Real and written ones are cut alike.
"""

import numpy as np
import torch
from torch import Tensor

from textgen_bench import Split
from textgen_bench.toolkit import BOUNDARY, Decoder, Given, Vocabulary

# The longest sentences would set the cost of every step.
_UNCUT_SHARE = 0.99
# Roll-outs cost the square of the length, so of paragraphs the game sees only the start.
_MOST_WORDS = 60


def steps_for(split: Split, fixed_length: bool = False) -> int:
    """The rows of every tensor of sentences. At a fixed length, none is needed for an end mark."""
    lengths = list(map(len, split.sentences))
    are_paragraphs = np.median(lengths) > _MOST_WORDS
    words = _MOST_WORDS if are_paragraphs else int(np.quantile(lengths, _UNCUT_SHARE))
    return words + (not fixed_length)


class RealSentences:
    def __init__(
        self, split: Split, vocabulary: Vocabulary, steps: int, unknown_rate: float, device: str
    ) -> None:
        self.steps = steps
        rows = [
            (vocabulary.encode(s)[1:] + [BOUNDARY] * self.steps)[: self.steps]
            for s in split.sentences
        ]
        self._words = torch.tensor(rows, device=device).T
        self._vocabulary, self._unknown_rate = vocabulary, unknown_rate

    def draw(self, count: int) -> Tensor:
        """With unknown words as in pre-training, or they would give the generator away."""
        chosen = self._words[:, torch.randint(self._words.shape[1], (count,))]
        return self._vocabulary.hide_once_seen(chosen, self._unknown_rate)

    def some(self, most: int) -> Tensor:
        """Each at most once."""
        chosen = self._words[:, torch.randperm(self._words.shape[1])[:most]]
        return self._vocabulary.hide_once_seen(chosen, self._unknown_rate)


def spoken(words: Tensor) -> Tensor:
    """True for each word, and for a sentence's first end mark."""
    return inputs_for(words != BOUNDARY, True)


def inputs_for(words: Tensor, first: int = BOUNDARY) -> Tensor:
    return torch.cat([torch.full_like(words[:1], first), words[:-1]])


def nothing_given(words: Tensor) -> Given:
    return Given(words.new_zeros(words.shape[-1]))


def word_losses(generator: Decoder, words: Tensor) -> Tensor:
    features, _ = generator.features(inputs_for(words), nothing_given(words), 0, None)
    return losses_from(generator, features, words)


def losses_from(generator: Decoder, features: Tensor, words: Tensor) -> Tensor:
    """Nats, in the shape of `words`, and 0 after the end."""
    kept = spoken(words).flatten()
    losses = generator.softmax.loss(features[kept], words.flatten()[kept])
    return losses.new_zeros(len(kept)).masked_scatter(kept, losses).view_as(words)


@torch.no_grad()
def write(generator: Decoder, count: int, steps: int) -> Tensor:
    lengths = torch.full((count,), steps, device=next(generator.parameters()).device)
    return generator.write(Given(lengths), steps, generator.softmax.draw)


@torch.no_grad()
def roll_out(generator: Decoder, words: Tensor, count: int) -> Tensor:
    """`count` completions of each prefix that ends in a word: time by prefix by completion.

    Prefixes are in the order of `words != BOUNDARY`, flattened. All run as one batch: the
    sentences are read once, a prefix's completions branch off its state, and a finished one leaves.
    """
    steps, size = words.shape
    ends, sentences = (words != BOUNDARY).nonzero().repeat_interleave(count, 0).T
    positions = torch.arange(steps, device=words.device).unsqueeze(1)
    completed = words[:, sentences].masked_fill(positions > ends, BOUNDARY)
    # The batch holds the sentences themselves, and after them the completions under way.
    rows, previous = ends[:0], words.new_full((size,), BOUNDARY)
    state = None
    for position in range(steps):
        features, state = generator.features(
            previous[None], nothing_given(previous), position, state
        )
        branching = (ends == position - 1).nonzero().squeeze(1)
        sources = torch.cat(
            [size + torch.arange(len(rows), device=words.device), sentences[branching]]
        )
        rows = torch.cat([rows, branching])
        completed[position, rows] = drawn = generator.softmax.draw(features[sources])
        going = drawn != BOUNDARY
        rows, previous = rows[going], torch.cat([words[position], drawn[going]])
        state = generator.select(
            state, torch.cat([torch.arange(size, device=words.device), sources[going]])
        )
    return completed.view(steps, -1, count)
