"""Samples that repeat themselves, or each other."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from textgen_bench._core.dataset import Sentence
from textgen_bench._core.metric import fixed_order
from textgen_bench._diagnosis.faults import (
    EXAMPLES,
    FLAW_GAP,
    STYLE_GAP,
    Example,
    Fault,
    fault,
    most,
    percent,
)
from textgen_bench._diagnosis.pool import Pool, covered
from textgen_bench._diagnosis.words import spelled
from textgen_bench.stats._shares import RISK, best_cut
from textgen_bench.text import Ints, Mask
from textgen_bench.text._runs import repeated_runs

_LONGEST_STUTTER = 4
_TIMES = np.array([2, 3, 4, 6, 10])
_HALVES_OF_A_RUN = np.array([1, 1.5, 2, 3, 4, 6, 8, 12, 16])


def loops(pool: Pool) -> Iterator[Fault]:
    """One finding at most, since a long stutter is a repeated passage too."""
    found = [*_stutters(pool), *_repeated_passages(pool)]
    if found:
        yield max(found, key=lambda each: each.gravity)


def duplicates(pool: Pool) -> Iterator[Fault]:
    """A larger set has more repeats by luck, so the test takes equally many of each side."""
    samples, real = pool.sentences[: pool.count], pool.sentences[pool.count :]
    count = min(len(samples), len(real))
    drawn = [
        _seen_before([side[i] for i in fixed_order(len(side))[:count]]) for side in (samples, real)
    ]
    if best_cut(drawn[0] * 1, drawn[1] * 1, np.array([1]), STYLE_GAP, RISK):
        repeats = _seen_before(samples)
        commonest = Counter(filter(None, samples)).most_common(EXAMPLES)
        top, uses = commonest[0]
        theirs = f"{percent(drawn[1].mean())} do" if drawn[1].any() else "none does"
        yield Fault(
            kind="repetition",
            summary=f"{percent(repeats.mean())} of samples repeat an earlier sample exactly; of "
            f"{count:,} real texts, {theirs}. The commonest, {pool.quote(spelled(top, top))}, "
            f"comes {uses:,} times.",
            samples=repeats,
            real_share=drawn[1].mean(),
            examples=[
                Example(samples.index(text), note=f"{n:,} times") for text, n in commonest if n > 1
            ],
        )


def _seen_before(texts: Sequence[Sentence]) -> Mask:
    first: dict[Sentence, int] = {}
    return np.array([bool(text) and first.setdefault(text, i) < i for i, text in enumerate(texts)])


def _stutters(pool: Pool) -> Iterator[Fault]:
    times, ends, sizes = (np.zeros(len(pool.sentences), np.int64) for _ in range(3))
    repeated = np.zeros(len(pool.words), bool)
    for size in range(1, _LONGEST_STUTTER + 1):
        is_echo = (pool.words == np.roll(pool.words, size)) & pool.is_token
        is_echo &= pool.texts == np.roll(pool.texts, size)
        # What is repeated must hold a word: a row of signs is no stutter.
        stretch = _stretches(is_echo) * covered(pool.is_word, size)
        repeated |= stretch >= size
        longest, places = _highest(pool, stretch)
        better = (found := 1 + longest // size) > times
        times[better], ends[better], sizes[better] = (
            found[better],
            places[better],
            found[better] * size,
        )
    if cut := best_cut(times[: pool.count], times[pool.count :], _TIMES, FLAW_GAP, RISK / 2):
        has = times >= cut
        pool.explained |= repeated & pool.in_sample & has[pool.texts]
        examples = [
            Example(
                text,
                pool.tokens(ends[text] + 1 - sizes[text], ends[text] + 1),
                note=f"{times[text]} times",
            )
            for text in most(times, has[: pool.count], pool.sentences)
        ]
        often = "twice or more" if cut == 2 else f"{cut:.0f} or more times"
        yield fault(
            "repetition", f"say a word or phrase {often} in a row", has, pool.count, examples
        )


def _repeated_passages(pool: Pool) -> Iterator[Fault]:
    size = pool.unit.long_run // 2
    places, ids = next(islice(repeated_runs(pool, within_a_text=True), size - 1, None))
    is_later = np.zeros(len(pool.words), bool)
    is_later[np.delete(places, np.unique(ids, return_index=True)[1])] = True
    repeated = covered(is_later, size)
    words, ends = _highest(pool, _stretches(repeated, pool.is_word))
    cuts = size * _HALVES_OF_A_RUN
    if cut := best_cut(words[: pool.count], words[pool.count :], cuts, FLAW_GAP, RISK / 2):
        has, tokens = words >= cut, _stretches(repeated)
        pool.explained |= repeated & pool.in_sample & has[pool.texts]
        examples = [
            Example(
                text,
                pool.tokens(ends[text] + 1 - tokens[ends[text]], ends[text] + 1),
                at_end=True,
                note=f"{words[text]} {pool.unit.name} repeated",
            )
            for text in most(words, has[: pool.count], pool.sentences)
        ]
        does = f"repeat themselves for {cut:.0f} or more {pool.unit.name} at a stretch"
        yield fault("repetition", does, has, pool.count, examples)


def _stretches(inside: Mask, counted: Mask | None = None) -> Ints:
    """At each place, how many `counted` places its unbroken stretch has had so far."""
    total = np.cumsum(inside if counted is None else inside & counted)
    return np.asarray(total - np.maximum.accumulate(total * ~inside))


def _highest(pool: Pool, values: Ints) -> tuple[Ints, Ints]:
    """Each text's highest value, and the last place that has it."""
    found = np.maximum.reduceat(values << 32 | np.arange(len(values)), pool.starts)
    return found >> 32, found & 0xFFFFFFFF
