"""Words as ids. Imports no torch."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from itertools import chain, takewhile
from typing import TYPE_CHECKING

from textgen_bench import Sentence, TgbenchError

if TYPE_CHECKING:
    from torch import Tensor

BOUNDARY = 0
"""The id that both starts and ends a sentence, so there is no start mark that could be sampled."""
UNKNOWN = 1
"""The id of every word that the vocabulary lacks."""
_FIRST_WORD = 2


class Vocabulary:
    """Ids follow the order of `counts`, commonest first, so the rare words are a range of ids.

    After them comes an id for each of `labels`, which can start a sentence of that class.

    >>> vocabulary = Vocabulary({"a": 3, "cat": 1})
    >>> vocabulary.encode(("a", "dog"))
    [0, 2, 1, 0]
    >>> vocabulary.text([2, 3, BOUNDARY, 2])
    'a cat'
    """

    def __init__(self, counts: Mapping[str, int], labels: Iterable[str] = ()) -> None:
        self.counts = dict(counts)
        self._words = list(counts)
        self._ids = {word: index for index, word in enumerate(counts, _FIRST_WORD)}
        once_seen = takewhile(lambda count: count == 1, reversed(self.counts.values()))
        end = _FIRST_WORD + len(counts)
        self.first_once_seen = end - len(list(once_seen))
        self.labels = {label: index for index, label in enumerate(labels, end)}
        self.writable = _FIRST_WORD + sum(map(bool, counts.values()))
        """The ids from here on are never sampled: labels, and bytes that training never saw."""

    @classmethod
    def learn(cls, word_counts: Mapping[str, int]) -> dict[str, int]:
        """The `counts` of a vocabulary for a corpus with these words."""
        return dict(word_counts)

    @classmethod
    def of(cls, sentences: Iterable[Sentence]) -> Vocabulary:
        return cls(dict(Counter(chain.from_iterable(sentences)).most_common()))

    def extended(self, counts: Mapping[str, int]) -> Vocabulary:
        """The same ids, and after them those of the words that are new."""
        return Vocabulary(self.counts | {w: n for w, n in counts.items() if w not in self.counts})

    def __len__(self) -> int:
        return _FIRST_WORD + len(self._words) + len(self.labels)

    def encode(self, sentence: Sentence) -> list[int]:
        return [BOUNDARY, *(self._ids.get(word, UNKNOWN) for word in sentence), BOUNDARY]

    def text(self, ids: Sequence[int]) -> str:
        """The words before the first end mark."""
        return " ".join(self._spoken(ids))

    def label_ids(self, labels: Sequence[str]) -> list[int]:
        if unknown := [label for label in labels if label not in self.labels]:
            raise TgbenchError(
                f"The model was trained on no text of the class {unknown[0]!r}. "
                "Train it on a corpus with that label."
            )
        return [self.labels[label] for label in labels]

    def hide_once_seen(self, ids: Tensor, rate: float) -> Tensor:
        """Make this share of the once-seen words `UNKNOWN`, so that training meets that id."""
        import torch

        chosen = torch.rand(ids.shape, device=ids.device) < rate
        return ids.masked_fill(chosen & (ids >= self.first_once_seen), UNKNOWN)

    def _spoken(self, ids: Sequence[int]) -> Iterator[str]:
        spoken = takewhile(lambda index: index != BOUNDARY, ids)
        return (self._words[index - _FIRST_WORD] for index in spoken)


def rows_by_length(sentences: Iterable[Sized]) -> list[list[int]]:
    """The places of those that are equally long, shortest first."""
    rows = defaultdict(list)
    for row, sentence in enumerate(sentences):
        rows[len(sentence)].append(row)
    return [rows[length] for length in sorted(rows)]
