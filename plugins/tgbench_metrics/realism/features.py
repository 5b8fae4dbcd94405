"""Describe each text by how it reads to count models of real text.

No feature may hang on a count that includes the text itself, or the detector learns which side a
text came from.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from textgen_bench import Floats, Sentence
from textgen_bench.text import (
    CountModel,
    Ints,
    Mask,
    Tokens,
    changes,
    pair_ids,
    run_lengths,
    sort_together,
)

# Words that real text has fewer times are all alike to the word models. Real text keeps bringing
# new words and most generators cannot, so otherwise made-up words would look more real.
_LEAST_COUNT = 3
# Words this far apart lie outside a trigram, so only a model with a memory keeps them on one topic.
_DISTANCES = range(3, 9)
# Each feature is given in steps of the least difference that matters. A feature that hardly varies,
# as the last token's loss where all texts end in a full stop, would otherwise betray the side by
# its third decimal.
_NATS_A_TOKEN, _NATS, _SHARE, _LOG_LENGTH = 0.05, 0.5, 0.025, 0.1
# On each side. It bounds time and memory, however long the texts are.
_MOST_TOKENS, _LEAST_TEXTS = 200_000, 150


class Description(NamedTuple):
    """A row for each text, in those steps."""

    length: Floats
    loss: Floats
    unknown: Floats
    """The share of words that no other real text has."""
    misspelling: Floats
    features: Floats


def within_budget(lengths: Ints) -> int:
    """How many texts to read, from the first."""
    return max(int(np.count_nonzero((lengths + 1).cumsum() <= _MOST_TOKENS)), _LEAST_TEXTS)


class Describer:
    def __init__(self, texts: Sequence[Sentence]) -> None:
        # The end mark comes first, so that it keeps its number whatever words the samples add.
        self._real = Tokens.of(texts, [""])
        real = self._real.with_end_marks()
        self.model, self._size = CountModel(real, highest_order=4), len(real.words)
        self._spelling = _Spelling(real)
        left, right = _distant(real)
        self._pairs = _PairCounts(real.words[left], real.words[right], real.texts[left])
        self._placed = [_PairCounts(zones, real.words, real.texts) for zones in _zones(real)]

    def describe(
        self, samples: Sequence[Sentence] | None, quoted: Mask | None = None
    ) -> Description:
        """Of the samples or the real texts. Quoted words are not the writer's, and do not count."""
        tokens = self._real if samples is None else self.model.index.encode(samples)
        judged = np.ones(len(tokens.words), bool) if quoted is None else ~quoted
        judged = np.insert(judged, tokens.lengths.cumsum(), True)
        tokens = tokens.with_end_marks()
        sizes, is_real = tokens.sum(judged), samples is None

        def mean(values: Floats | Mask) -> Floats:
            return tokens.sum(values * judged) / sizes

        def highest(values: Floats) -> Floats:
            return np.maximum.reduceat(np.maximum(values, 0) * judged, tokens.starts)

        readings = list(self.model.read(None if is_real else tokens))
        word_counts = readings[0].elsewhere
        known = word_counts >= _LEAST_COUNT
        # An n-gram with a rare word in it gives way to the next shorter one.
        usable, losses, unseen = known, [], []
        loss = np.full(len(known), np.log(self._size / _LEAST_COUNT))
        for reading in readings:
            losses.append(loss := np.where(usable, -np.log(reading.chance), loss))
            unseen.append(usable & (reading.elsewhere == 0))
            usable = known & tokens.previous(usable, True)
        unigram, _, trigram, _ = losses
        in_text = (pair_ids(reading.ngrams, tokens.texts) for reading in readings[:3])
        repeated = [np.bincount(ids)[ids] > 1 for ids in in_text]
        mean_losses = list(map(mean, losses))
        oddity = self._spelling.oddity(tokens) * ~known
        cohesion, discord, strangers = self._cohesion(tokens, is_real, word_counts, known & judged)

        shares = [*map(mean, [~known, *unseen[1:], *repeated]), strangers]
        nats_a_token = [
            mean_losses[0],
            *np.diff(mean_losses, axis=0),
            mean(repeated[0] * unigram),
            misspelling := mean(oddity),
            cohesion,
            discord,
            *(mean(fit * known) for fit in self._placement(tokens, is_real, word_counts)),
        ]
        nats = [*map(highest, [trigram, trigram - unigram, oddity])]
        nats += [trigram[tokens.starts], trigram[tokens.is_last]]
        length = np.log(tokens.lengths) / _LOG_LENGTH
        scaled = [(shares, _SHARE), (nats_a_token, _NATS_A_TOKEN), (nats, _NATS)]
        return Description(
            length,
            mean_losses[2] / _NATS_A_TOKEN,
            mean(word_counts == 0) / _SHARE,
            misspelling / _NATS_A_TOKEN,
            np.column_stack([length, *(column / step for kind, step in scaled for column in kind)]),
        )

    def _cohesion(self, tokens: Tokens, is_real: bool, counts: Ints, judged: Mask) -> list[Floats]:
        """How much more often than by chance a text's distant words meet in other real texts.

        It gives the mean, the mean of the shortfalls alone, and the share of pairs that never meet.
        """
        left, right = _distant(tokens)
        kept = np.flatnonzero(judged[left] & judged[right])
        left, right, pairs = left[kept], right[kept], self._pairs
        met = (
            pairs.elsewhere[kept] if is_real else pairs.of(tokens.words[left], tokens.words[right])
        )
        expected = counts[left] * counts[right] * (len(pairs.elsewhere) / self._size**2)
        association = _association(met, expected)
        texts, size = tokens.texts[left], len(tokens.lengths)
        return [
            np.bincount(texts, values, size) / np.maximum(np.bincount(texts, None, size), 1)
            for values in (association, np.minimum(association, 0), met == 0)
        ]

    def _placement(self, tokens: Tokens, is_real: bool, counts: Ints) -> Iterator[Floats]:
        """How well each word suits its distance from the start, and from the end."""
        for zones, placed in zip(_zones(tokens), self._placed, strict=True):
            shares = np.append(placed.firsts, 0)[np.minimum(zones, len(placed.firsts))] / self._size
            met = placed.elsewhere if is_real else placed.of(zones, tokens.words)
            yield _association(met, counts * shares)


class _PairCounts:
    """How often real text has each pair of a number and one of its words. `texts` ascend."""

    def __init__(self, first: Ints, words: Ints, texts: Ints) -> None:
        self.firsts, self._width, size = np.bincount(first), words.max(initial=0) + 2, len(texts)
        keys, places = sort_together(first * self._width + words, np.arange(size), size)
        is_new = changes(keys)
        totals, own = (
            run_lengths(np.flatnonzero(starts), size)
            for starts in (is_new, is_new | changes(texts[places]))
        )
        self._keys, self._counts = np.append(keys[is_new], 2**62), np.append(totals, 0)
        self.elsewhere = np.empty(size, np.int64)
        """For each of its own pairs, the count in the other texts."""
        self.elsewhere[places] = np.repeat(totals, totals) - np.repeat(own, own)

    def of(self, first: Ints, words: Ints) -> Ints:
        keys = first * self._width + np.minimum(words, self._width - 1)
        # Sorted keys are found several times as fast.
        keys, order = sort_together(keys, np.arange(len(keys)), len(keys))
        places, counts = np.searchsorted(self._keys, keys), np.empty_like(keys)
        counts[order] = self._counts[places] * (self._keys[places] == keys)
        return counts


class _Spelling:
    """How far a word's letters cost more than usual, under all the other real words'."""

    def __init__(self, real: Tokens) -> None:
        self._words = np.flatnonzero(np.bincount(real.words))
        letters = Tokens.of([real.vocabulary[w] for w in self._words.tolist()]).with_end_marks()
        self._model = CountModel(letters, highest_order=3)
        *_, trigrams = self._model.read()
        self._usual = -np.log(trigrams.chance).mean()
        self._oddity = self._excess(letters, trigrams.chance)

    def oddity(self, tokens: Tokens) -> Floats:
        oddity = np.zeros(len(tokens.vocabulary))
        new = np.setdiff1d(np.flatnonzero(np.bincount(tokens.words)), self._words, True)
        oddity[self._words] = self._oddity
        if len(new):
            letters = self._model.index.encode(
                [tokens.vocabulary[w] for w in new.tolist()]
            ).with_end_marks()
            *_, trigrams = self._model.read(letters)
            oddity[new] = self._excess(letters, trigrams.chance)
        return np.asarray(oddity[tokens.words])

    def _excess(self, letters: Tokens, chances: Floats) -> Floats:
        excess = letters.sum(-np.log(chances) - self._usual)
        return np.asarray(np.maximum(excess, 0) / np.sqrt(letters.lengths))


def _association(met: Ints, expected: Floats) -> Floats:
    return np.asarray(np.log((met + 0.5) / (expected + 0.5)))


def _distant(tokens: Tokens) -> tuple[Ints, Ints]:
    left, column = np.nonzero(tokens.remaining[:, None] > np.array(_DISTANCES))
    return left, left + column + _DISTANCES.start


def _zones(tokens: Tokens) -> list[Ints]:
    """Each token's distance from its text's start, and from its end, in half octaves."""
    distances = (tokens.lengths[tokens.texts] + 1 - tokens.remaining, tokens.remaining)
    return [np.frexp(distance**2)[1].astype(np.int64) for distance in distances]
