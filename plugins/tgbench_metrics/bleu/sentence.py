"""Sentence BLEU of orders 2 to 5 for many sentences at once, equal to NLTK's with smoothing 1."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count

import numpy as np

from textgen_bench import Floats, Sentence
from textgen_bench.text import Ints, Tokens, changes, ranges, run_lengths, sort_together
from tgbench_metrics.bleu import ORDERS
from tgbench_metrics.sides import batches, joined

MAX_ORDER = max(ORDERS)
_SMOOTHING = 0.1


def bleu(
    samples: Sequence[Sentence],
    references: Tokens,
    own: Mapping[int, int] | None = None,
) -> Floats:
    """A row per sample and a column per order. Sample `i` is not held to reference `own[i]`."""
    size = len(references.lengths)

    def in_pool(texts: Sequence[Sentence], first_scored: int) -> Floats:
        pool = joined(references, Tokens.of(texts, references.vocabulary))
        return _bleu_in_pool(pool, size, first_scored)

    if not own:
        return np.vstack([in_pool(part, size) for part in batches(samples, len(references.words))])
    appended = count(size)
    places = [own[i] if i in own else next(appended) for i in range(len(samples))]
    return in_pool([sample for i, sample in enumerate(samples) if i not in own], 0)[places]


def self_bleu(samples: Sequence[Sentence]) -> Floats:
    """The same, with all the other samples as each one's references."""
    return _bleu_in_pool(Tokens.of(samples), len(samples), 0)


def _bleu_in_pool(tokens: Tokens, references: int, first_scored: int) -> Floats:
    """The texts from `first_scored` on, against the first `references`, each less itself."""
    matches = np.stack(
        [
            _matches(ngrams, texts, references, len(tokens.lengths))[first_scored:]
            for ngrams, texts in _shared_ngrams(tokens, references, first_scored)
        ]
    )
    lengths, orders = tokens.lengths[first_scored:], np.arange(1, MAX_ORDER + 1)[:, None]
    precisions = np.maximum(matches, _SMOOTHING) / np.maximum(1, lengths - orders + 1)
    closest = _closest_reference_lengths(tokens.lengths, references)[first_scored:]
    brevity = np.minimum(0, 1 - closest / np.maximum(1, lengths))
    scores = np.exp((np.log(precisions).cumsum(axis=0) / orders)[1:] + brevity)
    # NLTK does not smooth a sentence that shares no word at all: it scores 0.
    return np.asarray(scores * (matches[0] > 0)).T


def _shared_ngrams(
    tokens: Tokens, references: int, first_scored: int
) -> Iterator[tuple[Ints, Ints]]:
    """Per order, the n-gram and the text of each occurrence that can match, sorted by both."""
    size, width = len(tokens.words), len(tokens.vocabulary).bit_length()
    # Past a text's end comes a word of all ones, which is no real word's number.
    past_end = (1 << width) - 1
    following = np.roll(tokens.words, -1)
    following[tokens.is_last] = past_end
    keys, places = tokens.words, np.arange(size)
    for order in range(1, MAX_ORDER + 1):
        keys, places = sort_together(keys, places, size)
        # Each run of two or more equal keys starts and stops at a change in `repeats`.
        repeats = np.zeros(len(keys) + 1, bool)
        np.equal(keys[1:], keys[:-1], out=repeats[1:-1])
        edges = np.flatnonzero(repeats[1:] != repeats[:-1])
        starts, stops = edges[::2], edges[1::2]
        first, last = tokens.texts[places[starts]], tokens.texts[places[stops]]
        # An n-gram that a reference and a scored text do not share matches nothing, and neither
        # does any that extends it.
        shared = (first < references) & (last >= first_scored) & (first != last)
        kept = np.flatnonzero(shared & (keys[starts] & past_end != past_end))
        sizes = stops[kept] - starts[kept] + 1
        ngrams, places = np.repeat(np.arange(len(kept)), sizes), places[ranges(starts[kept], sizes)]
        yield ngrams, tokens.texts[places]
        if order < MAX_ORDER:
            keys = ngrams << width
            keys |= following[order - 1 :][places]


def _matches(ngrams: Ints, texts: Ints, references: int, size: int) -> Floats:
    """Per text, its n-gram counts clipped at the highest count in any other reference."""
    is_new = changes(ngrams)
    repeats = np.flatnonzero(~(is_new | changes(texts)))
    # A text's first use of a shared n-gram matches, unless the text is its only reference.
    matches = np.bincount(texts, None, size) - np.bincount(texts[repeats], None, size)
    if references < size:
        starts = np.flatnonzero(is_new)
        first_repeats = ngrams[repeats][texts[repeats] == texts[starts[ngrams[repeats]]]]
        second = texts[starts + 1 + np.bincount(first_repeats, None, len(starts))]
        matches -= np.bincount(texts[starts[second >= references]], None, size)
    return matches + _clipped(ngrams[repeats], texts[repeats], references, size)


def _clipped(ngrams: Ints, texts: Ints, references: int, size: int) -> Floats:
    """The same by the definition, which is slower, for the few uses after the first."""
    if not len(texts):
        return np.zeros(size)
    is_new = changes(ngrams)
    runs = np.flatnonzero(is_new | changes(texts))
    counts = run_lengths(runs, len(texts))
    texts, is_new = texts[runs], is_new[runs]
    starts, ngrams = np.flatnonzero(is_new), is_new.cumsum() - 1

    offered = counts * (texts < references)
    highest = np.maximum.reduceat(offered, starts)[ngrams]
    is_highest = offered == highest
    tied = np.add.reduceat(is_highest, starts, dtype=np.int64) > 1
    second = np.maximum.reduceat(offered * ~is_highest, starts)
    # The sole holder of the highest count may not use its own, so it gets the second highest.
    allowed = np.where(is_highest & ~tied[ngrams], second[ngrams], highest)
    return np.asarray(np.bincount(texts, np.minimum(counts, allowed), size), dtype=np.float64)


def _closest_reference_lengths(lengths: Ints, references: int) -> Floats:
    """The nearest length among the other references, and the shorter of two as near."""
    counts = np.bincount(lengths[:references], None, lengths.max() + 1)
    known, every = np.flatnonzero(counts), np.arange(len(counts))
    padded = np.concatenate([[-np.inf], known, [np.inf]])
    shorter = padded[np.searchsorted(known, every, "left")]
    longer = padded[np.searchsorted(known, every, "right") + 1]
    nearest = np.where(every - shorter <= longer - every, shorter, longer)
    same = counts[lengths]
    same[:references] -= 1
    return np.where(same > 0, lengths, nearest[lengths]).astype(np.float64)
