"""The tokens of the samples and of the real texts, which every check counts alike."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from textgen_bench._core.dataset import Sentence
from textgen_bench._diagnosis.ngrams import Floats, Ints, Mask, Ngrams, holders
from textgen_bench._diagnosis.words import plain, unit_of, words_in

START, END = " start", " end"
"""They stand round each text, so that an opening is a phrase too. No token holds a space."""


class Sides(Ngrams):
    def __init__(
        self, samples: Sequence[Sentence], real: Sequence[Sentence], quote: Callable[[str], str]
    ) -> None:
        self.quote = quote
        self.texts = [*samples, *real]
        super().__init__([(START, *plain(text), END) for text in self.texts])
        self.count = len(samples)
        self.unit = unit_of(real)
        self.in_sample: Mask = self.owners < self.count
        self.is_token: Mask = self.by_word([w not in ("", START, END) for w in self.vocabulary])
        self.is_word = self.is_token & self.by_word([bool(words_in(w)) for w in self.vocabulary])
        self.explained: Mask = np.zeros(len(self.ids), bool)
        """Places in samples that a finding has reported, and later checks should not again."""

    def by_word(self, values: Sequence[bool]) -> Mask:
        return np.array(values)[self.ids]

    def tokens(self, start: int, stop: int) -> list[str]:
        return [self.vocabulary[i] for i in self.ids[start:stop][self.is_token[start:stop]]]

    @cached_property
    def sizes(self) -> Floats:
        """Each text's words."""
        return self.per_text(self.is_word)

    @property
    def unexplained_sizes(self) -> Floats:
        return self.per_text(self.is_word & ~self.explained)

    def elsewhere_in_real(self, numbers: Ints, owners: Ints) -> Ints:
        """For each number, how many real texts hold it, apart from its own."""
        is_real = owners >= self.count
        held, _ = holders(numbers[is_real], owners[is_real])
        return np.bincount(held, minlength=numbers.max(initial=0) + 1)[numbers] - is_real


def covered(starts: Mask, size: int) -> Mask:
    """The places within `size` of a start."""
    total = np.cumsum(starts)
    return total > np.concatenate([np.zeros(size, np.int64), total])[: len(total)]
