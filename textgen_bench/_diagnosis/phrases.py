"""Words, phrases, openings and endings that one side has far more often than the other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from textgen_bench._core.posterior import Floats
from textgen_bench._diagnosis.faults import (
    EXAMPLES,
    STYLE_GAP,
    Example,
    Fault,
    Kind,
    fault,
    first_few,
    how_many,
    listed,
    percent,
)
from textgen_bench._diagnosis.pool import END, START, Pool
from textgen_bench._diagnosis.words import spelled
from textgen_bench.stats._shares import RISK, Counts, strengths
from textgen_bench.text import Ints, Mask, holders, pair_ids

_LONGEST_SEARCHED = 5
_MOST_TRIED = 400
_TOKENS_AT_ONCE = 2_000_000
_MOST_OVERUSED, _MOST_MISSING = 9, 6
_ON_THEIR_OWN = 3
_MARKUP = re.compile(r"[*#@|\\^~_=<>{}\[\]`]")
# A phrase grows by a word that this share of its texts have next to it.
_KEPT_IN_GROWING = 0.9


class _Place(NamedTuple):
    verb: str
    after: str


# By whether a phrase starts its text, and whether it ends it.
_PLACES = {
    (False, False): _Place("contain", ""),
    (True, False): _Place("start with", " at the start"),
    (False, True): _Place("end with", " at the end"),
    (True, True): _Place("consist of", " as a whole text"),
}
_AFTER_A_STOP = _Place("open a later sentence with", " opening a later sentence")


@dataclass(frozen=True)
class Phrase:
    places: Ints
    """Where it starts, on both sides."""
    size: int
    strength: float

    @property
    def extent(self) -> Ints:
        """A row of places for each use."""
        return self.places[:, None] + np.arange(self.size)


def overused(pool: Pool) -> Iterator[Fault]:
    """The clearest few get a finding each, and the rest share one."""
    phrases = _distinct(pool, _MOST_OVERUSED, in_samples=True)
    faults = [_overuse(pool, phrase) for phrase in phrases]
    for phrase, found in zip(phrases, faults, strict=True):
        # A lone word may yet be one of many unknown ones.
        if phrase.size > 1 or found.kind != "overused":
            pool.explained[phrase.extent[pool.in_sample[phrase.places]]] = True
    yield from faults[:_ON_THEIR_OWN]
    if len(rest := faults[_ON_THEIR_OWN:]) == 1:
        yield from rest
    elif rest:
        phrases = phrases[_ON_THEIR_OWN:]
        has = np.any([_holding(pool, phrase) for phrase in phrases], axis=0)
        yield Fault(
            kind="overused",
            summary=f"Also overused, in samples against real texts: {_table(pool, phrases)}.",
            samples=has[: pool.count],
            real_share=has[pool.count :].mean(),
            examples=[found.examples[0] for found in rest[:EXAMPLES]],
            gap=min(found.samples.mean() - found.real_share for found in faults),
        )


def missing(pool: Pool) -> Iterator[Fault]:
    """One finding, about the clearest lack, which lists the next ones."""
    found = _distinct(pool, _MOST_MISSING, in_samples=False)
    if found:
        has = _holding(pool, found[0])
        also = f" Also rare, in samples against real texts: {_table(pool, found[1:])}."
        examples = _examples(pool, found[0], in_samples=False)
        lack = _lack(pool, _verb(pool, found[0]), has, examples)
        yield replace(lack, summary=lack.summary + also * (len(found) > 1))
    # No one number need be common for their absence to show.
    is_number = pool.where(lambda word: any(map(str.isdigit, word)))
    has = pool.sum(is_number) > 0
    counts = (np.array([side.sum()]) for side in np.split(has, [pool.count]))
    if _strengths(pool, next(counts), next(counts), False, True, RISK).any():
        texts = np.flatnonzero(has & (np.arange(len(has)) >= pool.count))[:EXAMPLES]
        places = (np.flatnonzero(is_number & (pool.texts == text))[0] for text in texts)
        examples = [Example(pool.texts[at], pool.tokens(at, at + 1)) for at in places]
        yield _lack(pool, "have a number in digits", has, examples)


def _candidates(pool: Pool, in_samples: bool) -> list[Phrase]:
    """Each length has its own part of the risk, since long phrases are seldom common by luck."""
    found, least = [], max(2, STYLE_GAP * (pool.count if in_samples else _real_count(pool)))
    places, numbers = np.arange(len(pool.words)), pool.words
    for size in range(1, _LONGEST_SEARCHED + 1):
        if size > 1:
            inside = ~pool.is_last[size - 2 :][places]
            places, numbers = places[inside], numbers[inside]
            numbers = pair_ids(numbers, pool.words[size - 1 :][places])
        samples, real = _holder_counts(pool, numbers, places)
        first = np.zeros(len(samples), np.int64)
        first[numbers] = places
        is_free = pool.is_token[first] & pool.is_token[first + size - 1]
        is_edge = ~is_free & (pool.is_token[first] | pool.is_token[first + min(size - 1, 1)])
        for family, free in ((is_free, True), (is_edge, False)):
            chosen, risk = np.flatnonzero(family), RISK / (2 * _LONGEST_SEARCHED)
            strength = _strengths(pool, samples[chosen], real[chosen], in_samples, free, risk)
            best = np.argsort(-strength, kind="stable")[:_MOST_TRIED]
            best = best[strength[best] > 0]
            uses = np.flatnonzero(np.isin(numbers, chosen[best]))
            found += [
                Phrase(places[uses[numbers[uses] == chosen[i]]], size, strength[i]) for i in best
            ]
        # Both sides count, so that which phrases are searched says nothing of who has them.
        is_common = (samples + real >= least)[numbers]
        places, numbers = places[is_common], numbers[is_common]
    return sorted(found, key=lambda phrase: (-phrase.strength, -phrase.size))


def _holder_counts(pool: Pool, numbers: Ints, places: Ints) -> Ints:
    """By number, the samples and the real texts that have it. Parts bound the memory."""
    counts = np.zeros((2, numbers.max(initial=-1) + 1), np.int64)
    edges = np.searchsorted(places, pool.starts[pool.texts[::_TOKENS_AT_ONCE]])
    for part, own in zip(np.split(numbers, edges), np.split(places, edges), strict=True):
        held, texts = holders(part, pool.texts[own])
        np.add.at(counts.ravel(), held + (texts >= pool.count) * counts.shape[1], 1)
    return counts


def _strengths(
    pool: Pool, samples: Ints, real: Ints, in_samples: bool, is_free: bool, risk: float
) -> Floats:
    more, fewer = Counts(samples, pool.count), Counts(real, _real_count(pool))
    if not in_samples:
        more, fewer = fewer, more
    if is_free:
        # Short texts hold less of everything, so they count as fewer texts of the other's length.
        sizes = pool.sizes if in_samples else pool.unexplained_sizes
        ratio = (1 + sizes[: pool.count].mean()) / (1 + sizes[pool.count :].mean())
        room = min(1, 1 / ratio if in_samples else ratio)
    else:
        # A sample that is empty, or has a stock opening or ending, has no room for real text's.
        taken = pool.explained & pool.is_word
        ends = pool.starts + pool.lengths
        is_taken = taken[pool.starts + 1] | taken[ends - 2] | taken[ends - 3]
        room = 1 - _side(pool, is_taken | (pool.sizes == 0), not in_samples).mean()
    texts = max(1, round(fewer.texts * room))
    return strengths(more, Counts(fewer.having.clip(max=texts), texts), STYLE_GAP, risk)


def _distinct(pool: Pool, most: int, in_samples: bool) -> list[Phrase]:
    """A phrase that mostly overlaps or touches clearer ones is a part of them."""
    chosen: list[Phrase] = []
    taken = pool.explained & pool.is_token
    for phrase in _candidates(pool, in_samples):
        uses = phrase.places[pool.in_sample[phrase.places] == in_samples]
        around = uses[:, None] + np.arange(-1, phrase.size + 1)
        if taken.take(around, mode="clip").any(axis=1).mean() < 0.5:
            chosen.append(phrase := _grown(pool, phrase, in_samples))
            taken[phrase.extent] |= pool.is_token[phrase.extent]
        if len(chosen) == most:
            break
    return chosen


def _grown(pool: Pool, phrase: Phrase, in_samples: bool) -> Phrase:
    least = _KEPT_IN_GROWING * _side(pool, _holding(pool, phrase), in_samples).sum()
    for to_left in (True, False):
        while pool.is_token[phrase.places[0] + (0 if to_left else phrase.size - 1)]:
            beside = pool.words[phrase.places + (-1 if to_left else phrase.size)]
            commonest = np.bincount(beside[pool.in_sample[phrase.places] == in_samples]).argmax()
            places = phrase.places[beside == commonest]
            texts = np.unique(pool.texts[places[pool.in_sample[places] == in_samples]])
            if len(texts) < least:
                break
            phrase = Phrase(places - to_left, phrase.size + 1, phrase.strength)
    return phrase


def _overuse(pool: Pool, phrase: Phrase) -> Fault:
    has, kind = _holding(pool, phrase), _kind(pool, phrase)
    examples = _examples(pool, phrase, in_samples=True)
    return fault(kind, _verb(pool, phrase), has, pool.count, examples)


def _kind(pool: Pool, phrase: Phrase) -> Kind:
    """Signs with no word are stray marks, unless they are punctuation that real text has too."""
    places = phrase.extent[0][pool.is_token[phrase.extent[0]]]
    is_known = np.isin(pool.words[places], pool.words[~pool.in_sample])
    is_stray = not is_known.all() or _MARKUP.search("".join(_tokens(pool, phrase)))
    return "stray-marks" if is_stray and not pool.is_word[places].any() else "overused"


def _lack(pool: Pool, does: str, has: Mask, examples: list[Example]) -> Fault:
    samples, real = np.split(has, [pool.count])
    return Fault(
        kind="missing",
        summary=f"{percent(real.mean())} of real texts {does}; {how_many(samples, 'sample')}.",
        samples=~samples,
        real_share=1 - real.mean(),
        examples=examples,
    )


def _verb(pool: Pool, phrase: Phrase) -> str:
    place, words = _worded(pool, phrase)
    return f"{place.verb} {words}"


def _table(pool: Pool, phrases: list[Phrase]) -> str:
    items = []
    for phrase in phrases:
        (place, words), has = _worded(pool, phrase), _holding(pool, phrase)
        samples, real = (percent(side.mean()) for side in np.split(has, [pool.count]))
        items.append(f"{words}{place.after} ({samples} against {real})")
    return listed(items, "and") if items else ""


def _worded(pool: Pool, phrase: Phrase) -> tuple[_Place, str]:
    first, last = pool.words[phrase.extent[0][[0, -1]]]
    tokens, place = _tokens(pool, phrase), _PLACES[first == START, last == END]
    is_free = place == _PLACES[False, False] and len(tokens) > 1
    if is_free and tokens[0] == "." and pool.is_word[phrase.places[0] + 1]:
        tokens, place = tokens[1:], _AFTER_A_STOP
    return place, pool.quote(spelled(tokens, pool.sentences[pool.texts[phrase.places[0]]]))


def _tokens(pool: Pool, phrase: Phrase) -> list[str]:
    return pool.tokens(phrase.places[0], phrase.places[0] + phrase.size)


def _holding(pool: Pool, phrase: Phrase) -> Mask:
    return np.bincount(pool.texts[phrase.places], minlength=len(pool.sentences)) > 0


def _examples(pool: Pool, phrase: Phrase, in_samples: bool) -> list[Example]:
    texts = np.unique(pool.texts[phrase.places[pool.in_sample[phrase.places] == in_samples]])
    at_end = _worded(pool, phrase)[0] == _PLACES[False, True]
    return [
        Example(text, _tokens(pool, phrase), at_end) for text in first_few(texts, pool.sentences)
    ]


def _side(pool: Pool, has: Mask, in_samples: bool) -> Mask:
    return has[: pool.count] if in_samples else has[pool.count :]


def _real_count(pool: Pool) -> int:
    return len(pool.sentences) - pool.count
