"""Words that no real text has. Each real text has some that the others lack, too."""

from collections.abc import Iterator

import numpy as np

from textgen_bench._core.posterior import Floats
from textgen_bench._diagnosis.faults import STYLE_GAP, Example, Fault, fault, listed, most
from textgen_bench._diagnosis.pool import Pool
from textgen_bench.stats._shares import RISK, best_cut
from textgen_bench.text import Ints, Mask, NgramIndex, Tokens, holders

_SHARES = np.array([0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.75])
_COUNTS = np.array([1, 2, 3, 5, 10])
_TRIPLES = np.array([3, 4, 5, 6, 8])
# A short text reaches any share more easily, so all the words together must have more too.
_LEAST_RATIO = 1.2
_ODD_TRIPLES, _ODD_SHARE = 2, 0.4
_NAMED = 4


def unknown_words(pool: Pool) -> Iterator[Fault]:
    """One finding at most. Odd spelling shows a few words of nonsense among many new names."""
    count, is_word = pool.count, pool.is_word & ~pool.explained
    unknown = is_word & (pool.elsewhere_in_real(pool.words, pool.texts) == 0)
    oddness = _oddness(pool, unknown)
    odd = unknown & (oddness > 0)[pool.words]
    clumping, found = _clumping(pool), []

    def look(values: Floats, cuts: Floats | Ints) -> float | None:
        return best_cut(values[:count], values[count:], cuts, STYLE_GAP, RISK / 3, clumping)

    shares = pool.sum(unknown) / pool.sizes.clip(min=1)
    if (cut := look(shares, _SHARES)) and _is_commoner(pool, unknown):
        does = f"have at least {cut:.0%} unknown {pool.unit.name}, which no real text has"
        found.append(_fault(pool, does, shares, cut, unknown, 1 + oddness))
    if (cut := look(counts := pool.sum(odd), _COUNTS)) and _is_commoner(pool, odd):
        words = "a word" if cut == 1 else f"{cut:.0f} or more words"
        does = f"have {words} with a spelling unlike any in real text"
        found.append(_fault(pool, does, counts, cut, odd, oddness))
    cut = look(oddest := np.maximum.reduceat(oddness[pool.words] * odd, pool.starts), _TRIPLES)
    if cut and _is_commoner(pool, very_odd := odd & (oddness >= cut)[pool.words]):
        does = f"have a word with {cut:.0f} or more triples of letters that no real text has"
        found.append(_fault(pool, does, oddest, cut, very_odd, oddness))
    if found:
        yield max(found, key=lambda each: each.gravity)


def _clumping(pool: Pool) -> float:
    """One word that the real texts lack by luck is unknown in every sample that has it.

    Good and Turing's estimate gives how many more such samples to expect beside any one.
    """
    real = np.flatnonzero(~pool.in_sample & pool.is_word)
    words, _ = holders(pool.words[real], pool.texts[real])
    once, twice = np.bincount(np.bincount(words), minlength=3)[1:3]
    return float(1 + 2 * (twice + 1) / (once + 1) * pool.count / (len(pool.sentences) - pool.count))


def _is_commoner(pool: Pool, marked: Mask) -> bool:
    samples, real = (
        marked[side].sum() / max(1, pool.is_word[side].sum())
        for side in (pool.in_sample, ~pool.in_sample)
    )
    return bool(samples >= _LEAST_RATIO * real)


def _oddness(pool: Pool, unknown: Mask) -> Floats:
    """By word, its triples of letters that no other real text has, or 0 if those are few."""
    # One user stands for each real word. A word that has two is marked as nobody's own.
    users = np.zeros(len(pool.vocabulary), np.int64)
    real = np.flatnonzero(~pool.in_sample & pool.is_word)
    users[pool.words[real]] = np.where(unknown[real], pool.texts[real], len(pool.sentences))
    letters = Tokens.of([f" {word} " if word.isalpha() else "" for word in pool.vocabulary])
    triples = NgramIndex(letters).ids(3) + 1
    is_new = pool.elsewhere_in_real(triples, users[letters.texts]) == 0
    new = letters.sum(is_new & (triples > 0))
    return np.where((new >= _ODD_TRIPLES) & (new >= _ODD_SHARE * (letters.lengths - 2)), new, 0)


def _fault(
    pool: Pool, does: str, values: Floats, cut: float, marked: Mask, weights: Floats
) -> Fault:
    """It names the words that the most samples have, and the oddest first."""
    has = values >= cut
    places = np.flatnonzero(marked & pool.in_sample & has[pool.texts])
    words, texts = holders(pool.words[places], pool.texts[places])
    weights = weights * np.bincount(words, minlength=len(weights))
    examples = []
    for text in most(values, has[: pool.count], pool.sentences):
        own = words[texts == text]
        examples.append(Example(text, [pool.vocabulary[own[weights[own].argmax()]]]))
    named = [i for i in np.argsort(-weights, kind="stable")[:_NAMED] if weights[i]]
    names = listed([pool.quote(pool.vocabulary[i]) for i in named], "and")
    return fault("unknown-words", does, has, pool.count, examples, f"For example: {names}.")
