"""Words, phrases, openings and endings that one side has far more often than the other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from textgen_bench._diagnosis.chance import RISK, Counts, strengths
from textgen_bench._diagnosis.faults import (
    EXAMPLES,
    STYLE_GAP,
    Fault,
    Kind,
    Shown,
    fault,
    first_few,
    how_many,
    listed,
    percent,
)
from textgen_bench._diagnosis.ngrams import Floats, Ints, Mask, holders, numbered
from textgen_bench._diagnosis.sides import END, START, Sides
from textgen_bench._diagnosis.words import spelled

_LONGEST_SEARCHED = 5
_MOST_TRIED = 400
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


def overused(sides: Sides) -> Iterator[Fault]:
    """The clearest few get a finding each, and the rest share one."""
    phrases = _distinct(sides, _MOST_OVERUSED, in_samples=True)
    faults = [_overuse(sides, phrase) for phrase in phrases]
    for phrase, found in zip(phrases, faults, strict=True):
        # A lone word may yet be one of many unknown ones.
        if phrase.size > 1 or found.kind != "overused":
            sides.explained[phrase.extent[sides.in_sample[phrase.places]]] = True
    yield from faults[:_ON_THEIR_OWN]
    if len(rest := faults[_ON_THEIR_OWN:]) == 1:
        yield from rest
    elif rest:
        phrases = phrases[_ON_THEIR_OWN:]
        has = np.any([_holding(sides, phrase) for phrase in phrases], axis=0)
        yield Fault(
            kind="overused",
            summary=f"Also overused, in samples against real texts: {_table(sides, phrases)}.",
            samples=has[: sides.count],
            real_share=has[sides.count :].mean(),
            examples=[found.examples[0] for found in rest[:EXAMPLES]],
            gap=min(found.samples.mean() - found.real_share for found in faults),
        )


def missing(sides: Sides) -> Iterator[Fault]:
    """One finding, about the clearest lack, which lists the next ones."""
    found = _distinct(sides, _MOST_MISSING, in_samples=False)
    if found:
        has = _holding(sides, found[0])
        also = f" Also rare, in samples against real texts: {_table(sides, found[1:])}."
        examples = _examples(sides, found[0], in_samples=False)
        lack = _lack(sides, _verb(sides, found[0]), has, examples)
        yield replace(lack, summary=lack.summary + also * (len(found) > 1))
    # No one number need be common for their absence to show.
    is_number = sides.by_word([any(map(str.isdigit, word)) for word in sides.vocabulary])
    has = sides.per_text(is_number) > 0
    counts = (np.array([side.sum()]) for side in np.split(has, [sides.count]))
    if _strengths(sides, next(counts), next(counts), False, True, RISK).any():
        texts = np.flatnonzero(has & (np.arange(len(has)) >= sides.count))[:EXAMPLES]
        places = (np.flatnonzero(is_number & (sides.owners == text))[0] for text in texts)
        examples = [Shown(sides.owners[at], sides.tokens(at, at + 1)) for at in places]
        yield _lack(sides, "have a number in digits", has, examples)


def _candidates(sides: Sides, in_samples: bool) -> list[Phrase]:
    """Each length has its own part of the risk, since long phrases are seldom common by luck."""
    found, least = [], max(2, STYLE_GAP * (sides.count if in_samples else _real_count(sides)))
    places = np.flatnonzero(sides.ids)
    numbers = np.zeros(len(places), np.int64)
    for size in range(1, _LONGEST_SEARCHED + 1):
        inside = sides.ids[places + size - 1] > 0
        places = places[inside]
        numbers = numbered(numbers[inside] << 32 | sides.ids[places + size - 1])
        held, texts = holders(numbers, sides.owners[places])
        samples = np.bincount(held, texts < sides.count).astype(np.int64)
        real = np.bincount(held) - samples
        first = np.zeros(len(samples), np.int64)
        first[numbers] = places
        is_free = sides.is_token[first] & sides.is_token[first + size - 1]
        is_edge = ~is_free & (sides.is_token[first] | sides.is_token[first + min(size - 1, 1)])
        for family, free in ((is_free, True), (is_edge, False)):
            chosen, risk = np.flatnonzero(family), RISK / (2 * _LONGEST_SEARCHED)
            strength = _strengths(sides, samples[chosen], real[chosen], in_samples, free, risk)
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


def _strengths(
    sides: Sides, samples: Ints, real: Ints, in_samples: bool, is_free: bool, risk: float
) -> Floats:
    more, fewer = Counts(samples, sides.count), Counts(real, _real_count(sides))
    if not in_samples:
        more, fewer = fewer, more
    if is_free:
        # Short texts hold less of everything, so they count as fewer texts of the other's length.
        sizes = sides.sizes if in_samples else sides.unexplained_sizes
        ratio = (1 + sizes[: sides.count].mean()) / (1 + sizes[sides.count :].mean())
        room = min(1, 1 / ratio if in_samples else ratio)
    else:
        # A sample that is empty, or has a stock opening or ending, has no room for real text's.
        taken = sides.explained & sides.is_word
        is_taken = taken[sides.starts + 1] | taken[sides.ends - 2] | taken[sides.ends - 3]
        room = 1 - _side(sides, is_taken | (sides.sizes == 0), not in_samples).mean()
    texts = max(1, round(fewer.texts * room))
    return strengths(more, Counts(fewer.having.clip(max=texts), texts), STYLE_GAP, risk)


def _distinct(sides: Sides, most: int, in_samples: bool) -> list[Phrase]:
    """A phrase that mostly overlaps or touches clearer ones is a part of them."""
    chosen: list[Phrase] = []
    taken = sides.explained.copy()
    for phrase in _candidates(sides, in_samples):
        uses = phrase.places[sides.in_sample[phrase.places] == in_samples]
        around = uses[:, None] + np.arange(-1, phrase.size + 1)
        if taken[around].any(axis=1).mean() < 0.5:
            chosen.append(phrase := _grown(sides, phrase, in_samples))
            taken[phrase.extent] |= sides.is_token[phrase.extent]
        if len(chosen) == most:
            break
    return chosen


def _grown(sides: Sides, phrase: Phrase, in_samples: bool) -> Phrase:
    least = _KEPT_IN_GROWING * _side(sides, _holding(sides, phrase), in_samples).sum()
    for to_left in (True, False):
        while True:
            beside = sides.ids[phrase.places + (-1 if to_left else phrase.size)]
            commonest = np.bincount(beside[sides.in_sample[phrase.places] == in_samples]).argmax()
            places = phrase.places[beside == commonest]
            texts = np.unique(sides.owners[places[sides.in_sample[places] == in_samples]])
            if commonest == 0 or len(texts) < least:
                break
            phrase = Phrase(places - to_left, phrase.size + 1, phrase.strength)
    return phrase


def _overuse(sides: Sides, phrase: Phrase) -> Fault:
    has, kind = _holding(sides, phrase), _kind(sides, phrase)
    examples = _examples(sides, phrase, in_samples=True)
    return fault(kind, _verb(sides, phrase), has, sides.count, examples)


def _kind(sides: Sides, phrase: Phrase) -> Kind:
    """Signs with no word are stray marks, unless they are punctuation that real text has too."""
    places = phrase.extent[0][sides.is_token[phrase.extent[0]]]
    is_known = np.isin(sides.ids[places], sides.ids[~sides.in_sample])
    is_stray = not is_known.all() or _MARKUP.search("".join(_tokens(sides, phrase)))
    return "stray-marks" if is_stray and not sides.is_word[places].any() else "overused"


def _lack(sides: Sides, does: str, has: Mask, examples: list[Shown]) -> Fault:
    samples, real = np.split(has, [sides.count])
    return Fault(
        kind="missing",
        summary=f"{percent(real.mean())} of real texts {does}; {how_many(samples, 'sample')}.",
        samples=~samples,
        real_share=1 - real.mean(),
        examples=examples,
    )


def _verb(sides: Sides, phrase: Phrase) -> str:
    place, words = _worded(sides, phrase)
    return f"{place.verb} {words}"


def _table(sides: Sides, phrases: list[Phrase]) -> str:
    items = []
    for phrase in phrases:
        (place, words), has = _worded(sides, phrase), _holding(sides, phrase)
        samples, real = (percent(side.mean()) for side in np.split(has, [sides.count]))
        items.append(f"{words}{place.after} ({samples} against {real})")
    return listed(items, "and") if items else ""


def _worded(sides: Sides, phrase: Phrase) -> tuple[_Place, str]:
    first, last = (sides.vocabulary[i] for i in sides.ids[phrase.extent[0][[0, -1]]])
    tokens, place = _tokens(sides, phrase), _PLACES[first == START, last == END]
    if first == "." and last != END and sides.is_word[phrase.places[0] + 1] and len(tokens) > 1:
        tokens, place = tokens[1:], _AFTER_A_STOP
    return place, sides.quote(spelled(tokens, sides.texts[sides.owners[phrase.places[0]]]))


def _tokens(sides: Sides, phrase: Phrase) -> list[str]:
    return sides.tokens(phrase.places[0], phrase.places[0] + phrase.size)


def _holding(sides: Sides, phrase: Phrase) -> Mask:
    return np.bincount(sides.owners[phrase.places], minlength=len(sides.texts)) > 0


def _examples(sides: Sides, phrase: Phrase, in_samples: bool) -> list[Shown]:
    texts = np.unique(sides.owners[phrase.places[sides.in_sample[phrase.places] == in_samples]])
    at_end = _worded(sides, phrase)[0] == _PLACES[False, True]
    return [Shown(text, _tokens(sides, phrase), at_end) for text in first_few(texts, sides.texts)]


def _side(sides: Sides, has: Mask, in_samples: bool) -> Mask:
    return has[: sides.count] if in_samples else has[sides.count :]


def _real_count(sides: Sides) -> int:
    return len(sides.texts) - sides.count
