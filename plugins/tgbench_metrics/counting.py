"""Sentence BLEU of orders 2 to 5 for many sentences at once, equal to NLTK's with smoothing 1."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from textgen_bench import Floats, Sentence

Ints: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]

MAX_ORDER = 5
ORDERS = range(2, MAX_ORDER + 1)
_SMOOTHING = 0.1


def bleu(
    samples: Sequence[Sentence],
    references: Sequence[Sentence],
    own: Mapping[int, int] | None = None,
) -> Floats:
    """A row per sample and a column per order. Sample `i` is not held to reference `own[i]`."""
    own = own or {}
    pool = [*references, *(sample for i, sample in enumerate(samples) if i not in own)]
    appended = count(len(references))
    places: Ints = np.array([own[i] if i in own else next(appended) for i in range(len(samples))])
    return _bleu_in_pool(pool, len(references))[places]


def self_bleu(samples: Sequence[Sentence]) -> Floats:
    """The same, with all the other samples as each one's references."""
    return _bleu_in_pool(samples, len(samples))


def _bleu_in_pool(pool: Sequence[Sentence], reference_count: int) -> Floats:
    """Each sentence's BLEU against the first `reference_count` of the pool, less itself."""
    lengths = np.fromiter(map(len, pool), np.int64, len(pool))
    matches = np.stack(
        [
            _clipped_matches(*occurrences, reference_count, len(pool))
            for occurrences in _shared_ngrams(pool, lengths)
        ],
        axis=1,
    )
    orders = np.arange(1, MAX_ORDER + 1)
    totals = np.maximum(1, lengths[:, None] - orders + 1)
    precisions = np.where(matches > 0, matches, _SMOOTHING) / totals
    means = np.exp(np.log(precisions).cumsum(axis=1) / orders)[:, 1:]
    closest = _closest_reference_lengths(lengths, reference_count)
    penalty = np.exp(np.minimum(0, 1 - closest / np.maximum(1, lengths)))
    # NLTK does not smooth a sentence that shares no word at all: it scores 0.
    return np.asarray(means * (penalty * (matches[:, 0] > 0))[:, None])


def _shared_ngrams(pool: Sequence[Sentence], lengths: Ints) -> Iterator[tuple[Mask, Ints]]:
    """Per order, all occurrences sorted by n-gram: where a new n-gram starts, and the sentence."""
    words, sentence_at = word_ids(pool)
    word_count = words.max(initial=0) + 1
    is_last = np.zeros(len(words), bool)
    is_last[lengths.cumsum()[lengths > 0] - 1] = True

    keys, ends = words, np.arange(len(words))
    for _ in range(MAX_ORDER):
        keys, ends = _sort_together(keys, ends, len(words))
        is_new = _changes(keys)
        yield is_new, sentence_at[ends]
        # An n-gram that occurs once matches nothing, and neither does any that extends it.
        occurs_once = is_new & np.append(is_new[1:], True)[: len(is_new)]
        kept = np.flatnonzero(~(occurs_once | is_last[ends]))
        ends = ends[kept] + 1
        keys = is_new.cumsum()[kept] * word_count + words[ends]


def word_ids(sentences: Sequence[Sentence]) -> tuple[Ints, Ints]:
    """Each token's word, and its sentence."""
    ids: dict[str, int] = defaultdict(count().__next__)
    words = np.fromiter(map(ids.__getitem__, chain.from_iterable(sentences)), np.int64)
    return words, np.repeat(np.arange(len(sentences)), list(map(len, sentences)))


def dense_ids(keys: Ints) -> Ints:
    """Each key's rank among the distinct keys, none of which is negative."""
    ordered, positions = _sort_together(keys, np.arange(len(keys)), len(keys))
    ids = np.empty(len(keys), np.int64)
    ids[positions] = _changes(ordered).cumsum() - 1
    return ids


def _sort_together(keys: Ints, positions: Ints, position_limit: int) -> tuple[Ints, Ints]:
    """Sort by key and then by position."""
    bits = position_limit.bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = np.lexsort((positions, keys))
        return keys[order], positions[order]
    # numpy sorts plain integers with vector instructions, several times as fast as an argsort.
    packed = keys << bits | positions
    packed.sort()
    return packed >> bits, packed & ((1 << bits) - 1)


def _changes(values: Ints) -> Mask:
    changed = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changed[1:])
    return changed


def _clipped_matches(is_new: Mask, sentences: Ints, reference_count: int, size: int) -> Floats:
    """Per sentence, its n-gram counts clipped at the highest count in any other reference."""
    if not len(sentences):
        return np.zeros(size)
    runs = np.flatnonzero(is_new | _changes(sentences))
    counts = np.diff(runs, append=len(sentences))
    sentences, is_new = sentences[runs], is_new[runs]
    starts, ngrams = np.flatnonzero(is_new), is_new.cumsum() - 1

    offered = counts * (sentences < reference_count)
    highest = np.maximum.reduceat(offered, starts)[ngrams]
    is_highest = offered == highest
    tied = np.add.reduceat(is_highest, starts, dtype=np.int64) > 1
    second = np.maximum.reduceat(offered * ~is_highest, starts)
    # The sole holder of the highest count may not use its own, so it gets the second highest.
    allowed = np.where(is_highest & ~tied[ngrams], second[ngrams], highest)
    return np.asarray(np.bincount(sentences, np.minimum(counts, allowed), size), dtype=np.float64)


def _closest_reference_lengths(lengths: Ints, reference_count: int) -> Floats:
    """The nearest length among the other references, and the shorter of two as near."""
    known, counts = np.unique(lengths[:reference_count], return_counts=True)
    padded = np.concatenate([[-np.inf], known, [np.inf]])
    shorter = padded[np.searchsorted(known, lengths, "left")]
    longer = padded[np.searchsorted(known, lengths, "right") + 1]
    same = np.bincount(known, counts, lengths.max() + 1)[lengths]
    same[:reference_count] -= 1
    nearest = np.where(lengths - shorter <= longer - lengths, shorter, longer)
    return np.where(same > 0, lengths, nearest).astype(np.float64)
