"""Runs of words that texts share. No step pairs up a run's holders, so boilerplate is cheap."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from textgen_bench.text._arrays import Ints, Mask, changes, pair_ids
from textgen_bench.text._tokens import Tokens


def repeated_runs(tokens: Tokens, *, within_a_text: bool = False) -> Iterator[tuple[Ints, Ints]]:
    """For each length from 1, the starts of the runs that come more than once, and their ids."""
    places = np.arange(len(tokens.words))
    ids = pair_ids(tokens.texts, tokens.words) if within_a_text else tokens.words
    for length in count(1):
        repeats = (np.bincount(ids) > 1)[ids]
        places, ids = places[repeats], ids[repeats]
        yield places, ids
        goes_on = ~tokens.is_last[length - 1 :][places]
        places, ids = places[goes_on], ids[goes_on]
        ids = pair_ids(ids, tokens.words[length:][places])


def longest_runs(tokens: Tokens, first_record: int) -> tuple[Ints, Ints]:
    """For each token, the longest run from it that another text has, and where that starts there.

    Only texts from `first_record` on count as the other. Among sorted suffixes, the best of them
    is the next above or below.
    """
    levels = _ranks(tokens)
    # The ranks are of tokens with a mark after each text.
    marked = np.arange(len(tokens.words)) + tokens.texts
    order = np.argsort(levels[-1][marked])
    lengths, sources = np.zeros_like(order), np.zeros_like(order)
    for places in (order, order[::-1]):
        here, there = _record_before(places, tokens.texts[places], first_record)
        first = marked[here]
        gap, last = marked[there] - first, first.copy()
        for level, ranks in reversed(list(enumerate(levels))):
            last += (ranks[last] == ranks[last + gap]) * 2**level
        longer = last - first > lengths[here]
        lengths[here[longer]], sources[here[longer]] = (last - first)[longer], there[longer]
    return lengths, sources


def _ranks(tokens: Tokens) -> list[Ints]:
    """By prefix doubling. Item k has, for each run of 2 ** k words, how many sort before it."""
    tokens = tokens.with_end_marks()
    words = np.where(tokens.is_last, len(tokens.vocabulary) + tokens.texts, tokens.words)
    counts = np.bincount(words)
    levels = [(counts.cumsum() - counts)[words].astype(np.int32)]
    # Only the places that may share their last rank are sorted again.
    tied = np.flatnonzero(~tokens.is_last)
    while len(tied):
        ranks = levels[-1].copy()
        pairs = ranks[tied].astype(np.int64) << 32 | ranks[tied + 2 ** (len(levels) - 1)]
        order = np.argsort(pairs)
        pairs, tied = pairs[order], tied[order]
        is_new = changes(pairs)
        ranks[tied] = (pairs >> 32) + _run_starts(is_new) - _run_starts(changes(pairs >> 32))
        levels.append(ranks)
        tied = tied[~(is_new & np.append(is_new[1:], True))]
    return levels


def _record_before(places: Ints, texts: Ints, first_record: int) -> tuple[Ints, Ints]:
    """The places that follow one of another text that is a record, each with the last such."""
    of_records = np.flatnonzero(texts >= first_record)
    before = np.cumsum(texts >= first_record) - 1
    before[of_records] = _run_starts(changes(texts[of_records])) - 1
    return places[before >= 0], places[of_records[before[before >= 0]]]


def _run_starts(is_new: Mask) -> Ints:
    return np.maximum.accumulate(np.arange(len(is_new)) * is_new)
