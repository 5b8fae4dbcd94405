"""Completing a prefix, for any model that can give the next word's distribution. Needs no torch."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from textgen_bench import Floats, Prefixes, Sentence
from textgen_bench.toolkit._vocabulary import BOUNDARY, UNKNOWN, Vocabulary, rows_by_length

Ids = NDArray[np.int64]

# Each of their beams holds a number for every word.
_ROWS_AT_ONCE = 512


class Cursor(Protocol):
    """A place in each of several sentences, all equally far from their starts."""

    def log_probabilities(self) -> Floats:
        """Sentence by next word, in an array that the caller may change."""

    def after(self, rows: Ids, words: Ids) -> "Cursor":
        """Those rows, each one word further."""


class Completing(ABC):
    """The capability `Completer`, for a model that has a vocabulary and can start a cursor."""

    vocabulary: Vocabulary

    @abstractmethod
    def start_cursors(self, prefixes: Prefixes, groups: Sequence[list[int]]) -> Iterator[Cursor]:
        """For each group of rows of `prefixes`, a cursor before their first word."""

    def complete(self, prefixes: Prefixes, count: int) -> list[list[str]]:
        found: dict[int, list[list[int]]] = {}
        for rows, cursor in self._past_known_words(prefixes, count):
            beams = _beam_search(cursor, prefixes.words, count, self.vocabulary).tolist()
            found |= dict(zip(rows, beams, strict=True))
        return [list(map(self.vocabulary.text, found[row])) for row in range(len(found))]

    def completion_loss(self, prefixes: Prefixes, hidden: Sequence[Sentence]) -> Floats:
        losses = np.zeros(len(hidden))
        for rows, cursor in self._past_known_words(prefixes, 1):
            every = np.arange(len(rows))
            for words in self._ids(hidden, rows).T:
                losses[rows] -= cursor.log_probabilities()[every, words]
                cursor = cursor.after(every, words)
        return losses

    def _past_known_words(
        self, prefixes: Prefixes, width: int
    ) -> Iterator[tuple[list[int], Cursor]]:
        alike = rows_by_length(prefixes.known.sentences)
        size = max(1, _ROWS_AT_ONCE // width)
        groups = [rows[i : i + size] for rows in alike for i in range(0, len(rows), size)]
        for rows, cursor in zip(groups, self.start_cursors(prefixes, groups), strict=True):
            for known in self._ids(prefixes.known.sentences, rows).T:
                words = known if prefixes.forced else _of_words(cursor, self.vocabulary).argmax(1)
                cursor = cursor.after(np.arange(len(rows)), words)
            yield rows, cursor

    def _ids(self, sentences: Sequence[Sentence], rows: list[int]) -> Ids:
        return np.array([self.vocabulary.encode(sentences[row]) for row in rows])[:, 1:-1]


def _of_words(cursor: Cursor, vocabulary: Vocabulary) -> Floats:
    """A word is due, so the end mark and the unknown word are ruled out."""
    scores = cursor.log_probabilities()[:, : vocabulary.writable]
    scores[:, [BOUNDARY, UNKNOWN]] = -np.inf
    return scores


def _beam_search(cursor: Cursor, steps: int, width: int, vocabulary: Vocabulary) -> Ids:
    """Sentence by continuation, best first, by word."""
    scores = _of_words(cursor, vocabulary)
    size, words = scores.shape
    sentences = np.arange(size)[:, None]
    written = np.empty((size, 1, 0), np.int64)
    for step in range(steps):
        candidates = scores.reshape(size, -1)
        kept = min(width, written.shape[1] * (words - len([BOUNDARY, UNKNOWN])))
        best = np.sort(np.argpartition(-candidates, kept - 1)[:, :kept])
        best = best[sentences, np.argsort(-candidates[sentences, best], kind="stable")]
        beams, chosen = np.divmod(best, words)
        parents = sentences * written.shape[1] + beams
        written = np.concatenate([written[sentences, beams], chosen[:, :, None]], axis=2)
        if step + 1 < steps:
            cursor = cursor.after(parents.ravel(), chosen.ravel())
            scores = candidates[sentences, best].reshape(-1, 1) + _of_words(cursor, vocabulary)
    return written
