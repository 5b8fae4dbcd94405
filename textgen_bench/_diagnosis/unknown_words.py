"""Words that no real text has. Each real text has some that the others lack, too."""

from collections.abc import Iterator

import numpy as np

from textgen_bench._diagnosis.chance import RISK, best_cut
from textgen_bench._diagnosis.faults import STYLE_GAP, Fault, Shown, fault, listed, most
from textgen_bench._diagnosis.ngrams import Floats, Ints, Mask, Ngrams, holders, numbered
from textgen_bench._diagnosis.sides import Sides

_SHARES = np.array([0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.75])
_COUNTS = np.array([1, 2, 3, 5, 10])
_TRIPLES = np.array([3, 4, 5, 6, 8])
# A short text reaches any share more easily, so all the words together must have more too.
_LEAST_RATIO = 1.2
_ODD_TRIPLES, _ODD_SHARE = 2, 0.4
_NAMED = 4


def unknown_words(sides: Sides) -> Iterator[Fault]:
    """One finding at most. Odd spelling shows a few words of nonsense among many new names."""
    count, is_word = sides.count, sides.is_word & ~sides.explained
    unknown = is_word & (sides.elsewhere_in_real(sides.ids, sides.owners) == 0)
    oddness = _oddness(sides, unknown)
    odd = unknown & (oddness > 0)[sides.ids]
    clumping, found = _clumping(sides), []

    def look(values: Floats, cuts: Floats | Ints) -> float | None:
        return best_cut(values[:count], values[count:], cuts, STYLE_GAP, RISK / 3, clumping)

    shares = sides.per_text(unknown) / sides.sizes.clip(min=1)
    if (cut := look(shares, _SHARES)) and _is_commoner(sides, unknown):
        does = f"have at least {cut:.0%} unknown {sides.unit.name}, which no real text has"
        found.append(_fault(sides, does, shares, cut, unknown, 1 + oddness))
    if (cut := look(counts := sides.per_text(odd), _COUNTS)) and _is_commoner(sides, odd):
        words = "a word" if cut == 1 else f"{cut:.0f} or more words"
        does = f"have {words} with a spelling unlike any in real text"
        found.append(_fault(sides, does, counts, cut, odd, oddness))
    cut = look(oddest := np.maximum.reduceat(oddness[sides.ids] * odd, sides.starts), _TRIPLES)
    if cut and _is_commoner(sides, very_odd := odd & (oddness >= cut)[sides.ids]):
        does = f"have a word with {cut:.0f} or more triples of letters that no real text has"
        found.append(_fault(sides, does, oddest, cut, very_odd, oddness))
    if found:
        yield max(found, key=lambda each: each.gravity)


def _clumping(sides: Sides) -> float:
    """One word that the real texts lack by luck is unknown in every sample that has it.

    Good and Turing's estimate gives how many more such samples to expect beside any one.
    """
    real = np.flatnonzero(~sides.in_sample & sides.is_word)
    words, _ = holders(sides.ids[real], sides.owners[real])
    once, twice = np.bincount(np.bincount(words), minlength=3)[1:3]
    return float(1 + 2 * (twice + 1) / (once + 1) * sides.count / (len(sides.texts) - sides.count))


def _is_commoner(sides: Sides, marked: Mask) -> bool:
    samples, real = (
        marked[side].sum() / max(1, sides.is_word[side].sum())
        for side in (sides.in_sample, ~sides.in_sample)
    )
    return bool(samples >= _LEAST_RATIO * real)


def _oddness(sides: Sides, unknown: Mask) -> Floats:
    """By word, its triples of letters that no other real text has, or 0 if those are few."""
    # One user stands for each real word. A word that has two is marked as nobody's own.
    users = np.zeros(len(sides.vocabulary), np.int64)
    real = np.flatnonzero(~sides.in_sample & sides.is_word)
    users[sides.ids[real]] = np.where(unknown[real], sides.owners[real], len(sides.texts))
    letters = Ngrams([f" {word} " if word.isalpha() else "" for word in sides.vocabulary])
    triples, owners = numbered(letters.keys(3)), users[letters.owners]
    is_triple = (letters.ids > 0) & (np.roll(letters.ids, -1) > 0) & (np.roll(letters.ids, -2) > 0)
    is_new = sides.elsewhere_in_real(triples, owners) == 0
    new = letters.per_text(is_new & is_triple)
    return np.where(
        (new >= _ODD_TRIPLES) & (new >= _ODD_SHARE * letters.per_text(is_triple)), new, 0
    )


def _fault(
    sides: Sides, does: str, values: Floats, cut: float, marked: Mask, weights: Floats
) -> Fault:
    """It names the words that the most samples have, and the oddest first."""
    has = values >= cut
    places = np.flatnonzero(marked & sides.in_sample & has[sides.owners])
    words, texts = holders(sides.ids[places], sides.owners[places])
    weights = weights * np.bincount(words, minlength=len(weights))
    examples = []
    for text in most(values, has[: sides.count], sides.texts):
        own = words[texts == text]
        examples.append(Shown(text, [sides.vocabulary[own[weights[own].argmax()]]]))
    named = [i for i in np.argsort(-weights, kind="stable")[:_NAMED] if weights[i]]
    names = listed([sides.quote(sides.vocabulary[i]) for i in named], "and")
    return fault("unknown-words", does, has, sides.count, examples, f"For example: {names}.")
