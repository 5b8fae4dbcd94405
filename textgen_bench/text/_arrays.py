"""The sorting that brings equal integers together. None of them may be negative."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`range(start, start + length)` for each, joined."""
    offsets = np.repeat(starts + lengths - lengths.cumsum(), lengths)
    offsets += np.arange(len(offsets))
    return offsets


def sort_together(keys: Ints, places: Ints, place_limit: int) -> tuple[Ints, Ints]:
    """Sort by key and then by place."""
    return sort_over(keys.astype(np.int64), places, place_limit)


def sort_over(keys: Ints, places: Ints | None, place_limit: int) -> tuple[Ints, Ints]:
    """The same, in the memory of `keys`. With no `places`, each key's is its position."""
    bits = place_limit.bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        # Too wide to pack, so one stable sort for each part, the least significant first.
        size = len(keys)
        order = np.arange(size) if places is None else sort_over(places.copy(), None, size)[1]
        for shift in (0, 32):
            order = order[sort_over(keys[order] >> shift & 0xFFFFFFFF, None, size)[1]]
        return keys[order], order if places is None else places[order]
    # numpy sorts plain integers with vector instructions, several times as fast as an argsort.
    keys <<= bits
    keys |= np.arange(len(keys)) if places is None else places
    keys.sort()
    places = keys & ((1 << bits) - 1)
    keys >>= bits
    return keys, places


def changes(values: NDArray[np.integer]) -> Mask:
    """Where a run of equal values starts."""
    changed = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changed[1:])
    return changed


def run_lengths(starts: Ints, size: int) -> Ints:
    """The lengths of the runs that begin at `starts`, in an array of this size."""
    return np.diff(starts, append=size)


def pair_ids(first: Ints, second: Ints) -> Ints:
    """Each pair's rank among the distinct pairs."""
    keys, places = sort_over(first * (second.max(initial=0) + 1) + second, None, len(first))
    ranks = changes(keys).cumsum()
    ranks -= 1
    keys[places] = ranks
    return keys


def holders(ids: Ints, texts: Ints) -> tuple[Ints, Ints]:
    """Each distinct pair of an id and a text that holds it, sorted."""
    ids, texts = sort_together(ids, texts, int(texts.max(initial=0)))
    once = changes(ids) | changes(texts)
    return ids[once], texts[once]
