"""One numbering of n-grams for real text and samples, so that no metric sorts them again."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

from textgen_bench._core.dataset import Sentence
from textgen_bench.text._arrays import Ints, changes, ranges, run_lengths, sort_together
from textgen_bench.text._ngrams import NgramIndex
from textgen_bench.text._tokens import Tokens

Small = NDArray[np.unsignedinteger]


@dataclass(frozen=True, eq=False)
class Ngrams(Tokens):
    """Texts as the ids of their n-grams of one order. At order 1, those are the words' own."""

    earlier: Small
    """For each n-gram, how often its text has had it already."""

    def counts(self) -> Ints:
        """By id. The last is a 0, which `take(ids, mode="clip")` gives to all higher ids."""
        return np.bincount(self.words, None, self.words.max(initial=-1) + 2)

    def holders(self) -> Ints:
        """The same, with each text counted once."""
        counts = self.counts()
        np.subtract.at(counts, self.words.compress(self.earlier), 1)
        return counts


class _Block:
    """Distinct texts, with end marks, that were sorted together."""

    def __init__(self, texts: Iterable[Sentence], base: NgramIndex | None = None) -> None:
        self._rows = dict(zip(dict.fromkeys(texts), count()))
        tokens = Tokens.of(self._rows, base.tokens.vocabulary if base else ())
        tokens = tokens.with_end_marks()
        self.index = base._beside(tokens) if base else NgramIndex(tokens, padded=True)
        self._earlier: list[Small] = []
        self._repeated: Ints | None = None

    def numbered(self, texts: Sequence[Sentence]) -> "Numbered":
        return Numbered(self, np.fromiter(map(self._rows.__getitem__, texts), np.int64, len(texts)))

    def earlier(self, order: int) -> Small:
        """Only where a text repeats an n-gram can it repeat the longer one that ends there."""
        tokens, size = self.index.tokens, len(self.index.tokens.words)
        while len(self._earlier) < order:
            places = np.arange(size) if self._repeated is None else self._repeated
            ids = self.index.ids(len(self._earlier) + 1, places)
            ids, places = sort_together(ids, places, size)
            texts = np.arange(len(tokens.lengths), dtype=np.int32).repeat(tokens.lengths)[places]
            follows = ~(changes(ids) | changes(texts))
            kept = np.flatnonzero(follows | np.roll(follows, -1))
            self._repeated, firsts = places[kept], np.flatnonzero(~follows[kept])
            earlier = np.zeros(size, np.min_scalar_type(tokens.lengths.max(initial=0)))
            sizes = run_lengths(firsts, len(kept))
            earlier[self._repeated] = ranges(np.zeros_like(sizes), sizes)
            self._earlier.append(earlier)
        return self._earlier[order - 1]


@dataclass(frozen=True, eq=False)
class Numbered:
    """Some texts from a `Numbering`."""

    _block: _Block
    identities: Ints
    """A number for each text, which its equals here share."""

    @cached_property
    def lengths(self) -> Ints:
        return self._block.index.tokens.lengths[self.identities] - 1

    def select(self, texts: Ints | slice) -> "Numbered":
        return replace(self, identities=self.identities[texts])

    def ngrams(self, order: int, *, padded: bool = False) -> Ngrams:
        """If `padded`, one ends at each word and at an end mark, as in a padded `NgramIndex`."""
        index, skipped = self._block.index, 0 if padded else order - 1
        earlier = self._block.earlier(order)
        sizes = np.maximum(self.lengths + padded - skipped, 0)
        places = ranges(index.tokens.starts[self.identities] + skipped, sizes)
        vocabulary = index.tokens.vocabulary if order == 1 else ()
        return Ngrams(index.ids(order, places), sizes, vocabulary, earlier[places])


class Numbering:
    """An n-gram has one id in all the real texts and in a set of samples.

    The real texts are sorted once, and so are the samples, which are kept until others come. Any
    part of either, in any order, then costs only a look-up.

    >>> from textgen_bench.text import Numbering
    >>> numbering = Numbering([("a", "cat", "ran"), ("a", "cat")])
    >>> known = numbering.real([("a", "cat", "ran")]).ngrams(2).counts()
    >>> pairs = numbering.samples([("a", "cat", "a", "cat")]).ngrams(2)
    >>> known.take(pairs.words, mode="clip").tolist(), pairs.earlier.tolist()
    ([1, 0, 1], [0, 0, 1])
    """

    def __init__(self, real: Iterable[Sentence]) -> None:
        self._real = self._latest = _Block(real)

    def real(self, texts: Sequence[Sentence]) -> Numbered:
        """They must be among those that it was made with."""
        return self._real.numbered(texts)

    def samples(self, texts: Sequence[Sentence]) -> Numbered:
        """Any texts. What real text lacks may have other ids in the next set of samples."""
        for block in (self._latest, self._real):
            with suppress(KeyError):
                return block.numbered(texts)
        self._latest = _Block(texts, self._real.index)
        return self._latest.numbered(texts)
