"""Vocabularies that can spell any word. Imports no torch."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, pairwise

from textgen_bench import Sentence
from textgen_bench.toolkit._vocabulary import Vocabulary


class Characters(Vocabulary):
    """Each word's characters, and then a space. One that training lacks is spelled in bytes.

    For pieces of your own, override `pieces`. A word is cut into the longest that fit, from the
    left.

    >>> vocabulary = Characters(Characters.learn({"a": 3, "cat": 1}))
    >>> vocabulary.text(vocabulary.encode(("naïve", "cat"))[1:])
    'naïve cat'
    """

    def __init__(self, counts: Mapping[str, int], labels: Iterable[str] = ()) -> None:
        super().__init__(counts, labels)
        self._longest, self._cut = max(map(len, counts)), cache(self._cut_anew)
        self.first_once_seen = len(self)

    @classmethod
    def pieces(cls, words: Mapping[str, int]) -> Iterable[str]:
        """From the training words, each with its space, and their counts."""
        characters = Counter[str]()
        for word, count in words.items():
            characters.update(dict.fromkeys(word, count))
        # Those seen once stay bytes, so that training meets those too.
        return (character for character, count in characters.items() if count > 1)

    @classmethod
    def learn(cls, word_counts: Mapping[str, int]) -> dict[str, int]:
        pieces = cls.pieces({f"{word} ": count for word, count in word_counts.items()})
        counts = dict.fromkeys(chain(map(chr, range(256)), map(_bytes, filter(None, pieces))), 0)
        every = cls(counts)
        for word, count in word_counts.items():
            for piece in every._cut(word):
                counts[piece] += count
        return {piece: n for piece, n in Counter(counts).most_common() if n or len(piece) == 1}

    def encode(self, sentence: Sentence) -> list[int]:
        return super().encode(tuple(chain.from_iterable(map(self._cut, sentence))))

    def text(self, ids: Sequence[int]) -> str:
        spelled = "".join(self._spoken(ids)).encode("latin-1").decode(errors="replace")
        return " ".join(spelled.split())

    def _cut_anew(self, word: str) -> list[str]:
        spelled, start, pieces = _bytes(f"{word} "), 0, []
        while start < len(spelled):
            tried = (spelled[start : start + size] for size in range(self._longest, 0, -1))
            pieces.append(next(piece for piece in tried if piece in self.counts))
            start += len(pieces[-1])
        return pieces


class Subwords(Characters):
    """Characters, and the pieces that byte-pair encoding finds (Sennrich et al. 2016)."""

    merges = 1000
    """The most pieces to add. Subclass it for another number."""

    @classmethod
    def pieces(cls, words: Mapping[str, int]) -> Iterator[str]:
        yield from super().pieces(words)
        cuts = {word: list(word) for word in words}
        counts = Counter[tuple[str, str]]()
        holders = defaultdict[tuple[str, str], dict[str, None]](dict)

        def tally(word: str, sign: int) -> None:
            for pair in pairwise(cuts[word]):
                counts[pair] += sign * words[word]
                holders[pair][word] = None

        for word in words:
            tally(word, 1)
        for _ in range(cls.merges):
            if not counts or counts[best := max(counts, key=counts.__getitem__)] < 2:
                return
            yield "".join(best)
            for word in holders.pop(best):
                tally(word, -1)
                cut = cuts[word]
                for place in range(len(cut) - 1):
                    if tuple(cut[place : place + 2]) == best:
                        cut[place : place + 2] = ["".join(best)]
                tally(word, 1)


def _bytes(text: str) -> str:
    """A character for each byte of its UTF-8, so that a part of a character fits in JSON too."""
    return text.encode(errors="surrogatepass").decode("latin-1")
