"""How far samples lie from real texts, in standard deviations.

Each function takes a value or a row for each text, with the first `real` of them real. Each has a
closed form, so no optimiser or library version can move it.
"""

import numpy as np

from textgen_bench import Floats
from textgen_bench.stats import Statistic
from textgen_bench.text import Ints, Mask

# A smaller file is given no more benefit of the doubt than one of this size.
ENOUGH = 150
# A distance counts only beyond this many standard errors of that between two sets of real text.
_DOUBT = 2
# A value this many standard deviations out starts to count by its logarithm.
_OUTLYING = 3
_RIDGE = 0.1
# A word or pair that fewer texts have tells nothing about rates.
_LEAST_TEXTS = 5
# Where each side's texts all score alike, this share of the spread of both together stands in.
_LEAST_SPREAD = 0.05


def _chance(real: int, size: int) -> float:
    """The variance of the difference between the two sides' means, where each text has 1."""
    return 1 / max(size - real, min(real, ENOUGH)) + 1 / real


def _standardised(values: Floats, real: int) -> Floats:
    """`values` are in steps of the least difference that matters."""
    scores = (values - values[:real].mean(axis=0)) / np.sqrt(values[:real].var(axis=0) + 1)
    return np.asarray(_OUTLYING * np.arcsinh(scores / _OUTLYING))


def earth_movers(values: Floats, real: int) -> Statistic:
    scores = _standardised(values, real)
    order = np.argsort(scores, kind="stable")
    own, other = (order >= real).cumsum() / (len(order) - real), (order < real).cumsum() / real
    gaps = np.diff(scores[order], append=scores.max())
    # A sample raises its side's distribution function from its own value upwards.
    influences = np.empty(len(order))
    influences[order] = (np.sign(own - other) * gaps)[::-1].cumsum()[::-1]
    # Between two draws from one distribution, the distance has this mean, and under half of it
    # for its standard deviation.
    usual = np.sqrt(2 / np.pi * _chance(real, len(order)) * other * (1 - other)) @ gaps
    distance = np.abs(own - other) @ gaps
    return Statistic(
        distance, Statistic.of_mean(influences[real:]).influences, allowance=_DOUBT * usual
    )


def surplus(values: Floats, real: int) -> Statistic:
    """How far the samples' mean lies above real text's. Lying below it is no fault."""
    scores = _standardised(values, real)
    own = Statistic.of_mean(scores[real:] - scores[:real].mean())
    return Statistic(
        own.value, own.influences, allowance=_DOUBT * np.sqrt(_chance(real, len(values)))
    )


def expanded(features: Floats, real: int) -> Floats:
    """Each feature, and how far out it lies, so that too high and too low do not cancel."""
    scores = _standardised(features, real)
    scores = np.hstack([scores, np.sqrt(1 + scores**2)])
    return np.asarray(scores - scores[:real].mean(axis=0))


def whitening(rows: Floats) -> Floats:
    """The inverse of their covariance about zero, shrunk the more the fewer they are."""
    count, width = rows.shape
    return np.linalg.inv(rows.T @ rows / count + (_RIDGE + width / count) * np.eye(width))


def squared_margin(features: Floats, real: int) -> Statistic:
    """The square of the gap that the best linear detector opens: Mahalanobis's distance.

    No text is paired with itself, which takes out what a detector gains by overfitting. Only real
    text's spread is the yardstick, so that erratic samples cannot widen it.
    """
    scores = expanded(features, real)
    theirs, own = scores[:real], scores[real:]
    inverse, gap, count = whitening(theirs), own.mean(axis=0), len(own)
    spread = own - gap
    leverage = (theirs @ inverse * theirs).sum(axis=1) / real
    own_noise = inverse @ (spread.T @ spread) / (count * (count - 1))
    value = gap @ inverse @ gap - np.trace(own_noise) - np.mean(leverage / (1 - leverage))
    # A small real text can miss the outliers that the samples show, so both say what chance does.
    pooled = (inverse @ (theirs.T / (1 - leverage) @ theirs) / real + count * own_noise) / 2
    # Real texts also make up the models that read both sides, so their chance counts twice.
    chance = _chance(real, len(scores)) + 1 / real
    # A tiny file hides its faults in noise, so what it has more of than enough samples is a cost.
    unproven = 1 / count + 1 / real - _chance(real, len(scores))
    return Statistic(
        value,
        influences=2 * spread @ (inverse @ gap) / count,
        allowance=np.sqrt(2 * np.trace(pooled @ pooled)) * (_DOUBT * chance - unproven),
    )


def wording_margin(terms: Ints, texts: Ints, real: int) -> Statistic:
    """The gap that a detector opens from the terms that each text has, listed once each.

    A text is scored by its mean likeness to the other samples, less that to the other real texts.
    """
    size, holders = texts.max() + 1, np.bincount(terms)[terms]
    kept = np.flatnonzero(holders >= _LEAST_TEXTS)
    terms, texts, weights = terms[kept], texts[kept], (holders[kept] + _LEAST_TEXTS) ** -0.5
    weights /= np.sqrt(np.bincount(texts, weights**2))[texts]

    def likeness(is_member: Mask) -> Floats:
        given = weights * is_member[texts]
        sums = np.bincount(texts, weights * (np.bincount(terms, given)[terms] - given), size)
        return np.asarray(sums / (is_member.sum() - is_member))

    is_real = np.arange(size) < real
    scores = likeness(~is_real) - likeness(is_real)
    # Both sides' spread counts here. A few samples on a subject that real text hardly touches would
    # otherwise lie very many of its standard deviations away.
    within = np.sqrt((scores[:real].var() + scores[real:].var()) / 2)
    spread = max(within, _LEAST_SPREAD * scores.std(), 1e-9)
    own = Statistic.of_mean((scores[real:] - scores[:real].mean()) / spread)
    # Each text is on both ends of a comparison, which doubles the variance.
    chance = 2 * _chance(real, size)
    return Statistic(own.value, np.sqrt(2) * own.influences, allowance=_DOUBT * np.sqrt(chance))
