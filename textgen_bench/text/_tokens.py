"""Many texts as one array of integers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from textgen_bench.text._arrays import Floats, Ints, Mask, ranges

ArrayT = TypeVar("ArrayT", bound=NDArray[Any])
_END = ""


@dataclass(frozen=True, eq=False)
class Tokens:
    """Many texts laid end to end.

    >>> from textgen_bench.text import Tokens
    >>> tokens = Tokens.of([("a", "cat"), ("a", "dog", "ran")])
    >>> tokens.words.tolist(), tokens.texts.tolist()
    ([0, 1, 0, 2, 3], [0, 0, 1, 1, 1])
    """

    words: Ints
    """Each token's place in `vocabulary`."""
    lengths: Ints
    vocabulary: Sequence[str]

    @classmethod
    def of(cls, texts: Iterable[Sequence[str]], vocabulary: Sequence[str] = ()) -> "Tokens":
        """The words of `vocabulary` keep their places, and new words follow them."""
        ids = defaultdict(count(len(vocabulary)).__next__, zip(vocabulary, count()))
        lengths: list[int] = []

        def measured(text: Sequence[str]) -> Sequence[str]:
            lengths.append(len(text))
            return text

        words = np.fromiter(
            map(ids.__getitem__, chain.from_iterable(map(measured, texts))), np.int64
        )
        return cls(words, np.array(lengths, np.int64), list(ids))

    @cached_property
    def texts(self) -> Ints:
        """Each token's text."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def starts(self) -> Ints:
        """Each text's first token."""
        return np.asarray(self.lengths.cumsum() - self.lengths)

    @cached_property
    def is_last(self) -> Mask:
        is_last = np.zeros(len(self.words), bool)
        is_last[self.lengths.cumsum()[self.lengths > 0] - 1] = True
        return is_last

    @cached_property
    def remaining(self) -> Ints:
        """For each token, the tokens from it to the end of its text."""
        return np.asarray(self.lengths.cumsum()[self.texts] - np.arange(len(self.words)))

    def places(self, texts: Ints) -> Ints:
        """Where the tokens of these texts are."""
        return ranges(self.starts[texts], self.lengths[texts])

    def select(self, texts: Ints) -> "Tokens":
        return Tokens(self.words[self.places(texts)], self.lengths[texts], self.vocabulary)

    def previous(self, values: ArrayT, at_start: Ints | int) -> ArrayT:
        """For each token, the value of the one before it in its text."""
        shifted = np.concatenate([np.zeros(1, values.dtype), values])
        shifted[self.starts] = at_start
        return shifted[:-1]  # type: ignore[return-value]

    def with_end_marks(self) -> "Tokens":
        """The mark is one more word, with an empty spelling."""
        vocabulary = self.vocabulary if _END in self.vocabulary else [*self.vocabulary, _END]
        words = np.insert(self.words, self.lengths.cumsum(), vocabulary.index(_END))
        return Tokens(words, self.lengths + 1, vocabulary)

    def respelled(self, parts: Callable[[str], Sequence[str]]) -> "Tokens":
        """With each token replaced by its `parts`: none, one or several."""
        table = Tokens.of(map(parts, self.vocabulary))
        lengths = self.sum(table.lengths[self.words]).astype(np.int64)
        return Tokens(table.words[table.places(self.words)], lengths, table.vocabulary)

    def where(self, test: Callable[[str], object]) -> Mask:
        """For each token, whether its word passes. Each word is tested once."""
        return np.array([bool(test(word)) for word in self.vocabulary], bool)[self.words]

    def sum(self, values: Floats | Ints | Mask) -> Floats:
        """For each text, the sum of its tokens' values."""
        sums, filled = np.zeros(len(self.lengths)), np.flatnonzero(self.lengths)
        sums[filled] = np.add.reduceat(values, self.starts[filled], dtype=np.float64)
        return sums
