"""Sentence BLEU of orders 2 to 5 for many sentences at once, equal to NLTK's with smoothing 1."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from textgen_bench import Floats
from textgen_bench.text import Ints, Mask, Ngrams, Numbered
from tgbench_metrics.bleu import ORDERS

_ORDERS = range(1, max(ORDERS) + 1)
_SMOOTHING = 0.1


class References:
    def __init__(self, texts: Numbered) -> None:
        self._lengths = texts.lengths
        self._clips = [_Clip.of(texts.ngrams(order)) for order in _ORDERS]

    def bleu(self, samples: Numbered, own: Collection[int] = ()) -> Floats:
        """A row per sample and a column per order.

        The samples at the places `own` are references too, and are not held to themselves.
        """
        is_own = np.zeros(len(samples.lengths), bool)
        is_own[list(own)] = True
        matches = (
            clip.matches(samples.ngrams(order), is_own)
            for order, clip in zip(_ORDERS, self._clips, strict=True)
        )
        return _scores(matches, samples.lengths, _closest(samples.lengths, is_own, self._lengths))


def self_bleu(samples: Numbered) -> Floats:
    """The same, with all the other samples as each one's references."""
    lengths, is_own = samples.lengths, np.ones(len(samples.lengths), bool)
    matches = (_Clip.of(each).matches(each, is_own) for each in map(samples.ngrams, _ORDERS))
    return _scores(matches, lengths, _closest(lengths, is_own, lengths))


class _Clip(NamedTuple):
    """By n-gram, how many of a text's uses can match."""

    highest: NDArray[np.unsignedinteger]
    """Its highest count in a reference."""
    second: NDArray[np.unsignedinteger]
    """The highest that two references reach, which is the limit for a text that is one of them."""

    @classmethod
    def of(cls, ngrams: Ngrams) -> "_Clip":
        holders, later = ngrams.holders(), np.flatnonzero(ngrams.earlier)
        # Few uses are not their text's first, so only those are sorted.
        uses, times = np.unique(
            ngrams.words[later] << 32 | ngrams.earlier[later], return_counts=True
        )
        tables = [(holders > least).astype(ngrams.earlier.dtype) for least in (0, 1)]
        for least, table in enumerate(tables):
            np.add.at(table, uses[times > least] >> 32, table.dtype.type(1))
        return cls(*tables)

    def matches(self, ngrams: Ngrams, is_own: Mask) -> Floats:
        found = np.zeros(len(is_own))
        for table, texts in ((self.highest, ~is_own), (self.second, is_own)):
            if texts.any():
                found += texts * ngrams.sum(ngrams.earlier < table.take(ngrams.words, mode="clip"))
        return found


def _scores(by_order: Iterable[Floats], lengths: Ints, closest: Floats) -> Floats:
    matches, orders = np.stack(list(by_order)), np.array(_ORDERS)[:, None]
    precisions = np.maximum(matches, _SMOOTHING) / np.maximum(1, lengths - orders + 1)
    brevity = np.minimum(0, 1 - closest / np.maximum(1, lengths))
    scores = np.exp((np.log(precisions).cumsum(axis=0) / orders)[1:] + brevity)
    # NLTK does not smooth a sentence that shares no word at all: it scores 0.
    return np.asarray(scores * (matches[0] > 0)).T


def _closest(lengths: Ints, is_own: Mask, references: Ints) -> Floats:
    """The nearest length among the other references, and the shorter of two as near."""
    counts = np.bincount(references, None, lengths.max(initial=0) + 1)
    known, every = np.flatnonzero(counts), np.arange(len(counts))
    padded = np.concatenate([[-np.inf], known, [np.inf]])
    shorter = padded[np.searchsorted(known, every, "left")]
    longer = padded[np.searchsorted(known, every, "right") + 1]
    nearest = np.where(every - shorter <= longer - every, shorter, longer)
    return np.where(counts[lengths] > is_own, lengths, nearest[lengths]).astype(np.float64)
