"""The tokens of the samples and then of the real texts, which every check counts alike."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from textgen_bench._core.dataset import Sentence
from textgen_bench._core.posterior import Floats
from textgen_bench._diagnosis.words import plain, unit_of, words_in
from textgen_bench.text import Ints, Mask, Tokens, holders

START, END = 0, 1
"""Words that stand round each text, so that an opening is a phrase too."""


class Pool(Tokens):
    def __init__(
        self, samples: Sequence[Sentence], real: Sequence[Sentence], quote: Callable[[str], str]
    ) -> None:
        self.sentences, self.count, self.quote = [*samples, *real], len(samples), quote
        # No token holds a space.
        bare = Tokens.of(self.sentences, [" start", " end"]).respelled(lambda t: [*plain([t])])
        edges = np.column_stack([bare.starts, bare.starts + bare.lengths]).ravel()
        words = np.insert(bare.words, edges, np.tile([START, END], len(self.sentences)))
        super().__init__(words, bare.lengths + 2, bare.vocabulary)
        self.unit = unit_of(real)
        self.in_sample: Mask = self.texts < self.count
        self.is_token: Mask = words > END
        self.is_word = self.is_token & self.where(words_in)
        self.explained: Mask = np.zeros(len(words), bool)
        """Places in samples that a finding has reported, and later checks should not again."""

    def tokens(self, start: int, stop: int) -> list[str]:
        return [self.vocabulary[i] for i in self.words[start:stop][self.is_token[start:stop]]]

    @cached_property
    def sizes(self) -> Floats:
        """Each text's words."""
        return self.sum(self.is_word)

    @property
    def unexplained_sizes(self) -> Floats:
        return self.sum(self.is_word & ~self.explained)

    def elsewhere_in_real(self, ids: Ints, texts: Ints) -> Ints:
        """For each id, how many real texts hold it, apart from its own."""
        is_real = texts >= self.count
        held, _ = holders(ids[is_real], texts[is_real])
        return np.bincount(held, minlength=ids.max(initial=0) + 1)[ids] - is_real


def covered(starts: Mask, size: int) -> Mask:
    """The places within `size` of a start."""
    inside = starts.copy()
    for step in range(1, size):
        inside[step:] |= starts[:-step]
    return inside
