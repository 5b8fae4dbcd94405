"""Words as ids."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, takewhile

from textgen_bench import Sentence

# One mark both starts and ends a sentence, so there is no start mark that could be sampled.
BOUNDARY = 0
UNKNOWN = 1
_FIRST_WORD = 2


class Vocabulary:
    """Ids follow `counts`, commonest first, so the shortlist and the rare words are id ranges."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        self.counts = dict(counts)
        self._words = list(counts)
        self._ids = {word: index for index, word in enumerate(counts, _FIRST_WORD)}
        once_seen = takewhile(lambda count: count == 1, reversed(self.counts.values()))
        self.first_once_seen = len(self) - len(list(once_seen))

    @classmethod
    def of(cls, sentences: Iterable[Sentence]) -> "Vocabulary":
        return cls(dict(Counter(chain.from_iterable(sentences)).most_common()))

    def extended(self, counts: Mapping[str, int]) -> "Vocabulary":
        """The same ids, and after them those of the words that are new."""
        return Vocabulary(self.counts | {w: n for w, n in counts.items() if w not in self.counts})

    def __len__(self) -> int:
        return _FIRST_WORD + len(self._words)

    def encode(self, sentence: Sentence) -> list[int]:
        return [BOUNDARY, *(self._ids.get(word, UNKNOWN) for word in sentence), BOUNDARY]

    def text(self, ids: Sequence[int]) -> str:
        """The words before the first end mark."""
        spoken = takewhile(lambda index: index != BOUNDARY, ids)
        return " ".join(self._words[index - _FIRST_WORD] for index in spoken)
