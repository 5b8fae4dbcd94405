"""The search of the protocol `tuned` for the temperature at which a model scores best."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from textgen_bench._core.capabilities import Decoding
from textgen_bench._core.errors import NotApplicableError
from textgen_bench._core.specs import MetricSpec, cost
from textgen_bench._data.samples import tokenise_sample
from textgen_bench._plugins.choices import Choice
from textgen_bench._scoring.real_text import RealText
from textgen_bench._scoring.scorer import TaskScorer
from textgen_bench._store.documents import Tuned, Tuning

# The search moves in the logarithm of the temperature.
_FIRST_STEP, _REACH = 0.1, math.log(4)
_FINEST, _FINEST_AT_QUICK = 0.03, 0.06
_MOST_SAMPLES = 5000
# No cell has a seed this large, so the draw that is scored is never one that was searched.
_SEED_OFFSET = 1_000_000


def tune(scorer: TaskScorer, metric: Choice[MetricSpec], model: Any) -> Tuned:
    """All draws share one seed, so that they differ by their temperatures and little by chance."""
    search, name = _without_test_text(scorer), metric.spec.roles["rank"]
    better = metric.spec.better(name)

    @cache
    def drawn(temperature: float) -> list[str]:
        return search.draw(model, Decoding(temperature=temperature))

    @cache
    def score(temperature: float) -> float:
        outputs = [tokenise_sample(text, search.real.tokeniser) for text in drawn(temperature)]
        evaluation = search.evaluation(outputs, Decoding(temperature=temperature))
        curve[temperature] = _score_of(search.measure(metric, evaluation).scores, name)
        return curve[temperature]

    curve: dict[float, float] = {}
    if all(drawn(_temperature(step)) == drawn(1.0) for step in (_FIRST_STEP, _REACH)):
        return Tuned(decoding=Decoding(), tuning=Tuning(skipped="ignores-temperature"))
    try:
        real = search.measure(metric, search.real_text()) if better == "real" else None
        target = _score_of(real.scores, name) if real else 0.0
        finest = _FINEST_AT_QUICK if scorer.preset == "quick" else _FINEST
        best = best_temperature(lambda t: -cost(score(t), better, target), finest)
    except NotApplicableError:
        return Tuned(decoding=Decoding(), tuning=Tuning(skipped="no-score"))
    found = Tuning(score=name, samples=len(search.requests), curve=sorted(curve.items()))
    return Tuned(decoding=Decoding(temperature=best), tuning=found)


def best_temperature(merit: Callable[[float], float], finest: float) -> float:
    """Walk uphill from 1 until the merit falls, and then halve the gaps beside the best point."""
    tried = {x: merit(_temperature(x)) for x in (0.0, _FIRST_STEP, -_FIRST_STEP)}
    if len(set(tried.values())) == 1:  # A score can be at its floor for a long way.
        tried |= {x: merit(_temperature(x)) for x in np.linspace(-_REACH, _REACH, 8).tolist()}
    while len(set(tried.values())) > 1:
        points = sorted(tried)
        best = max(points, key=lambda x: (tried[x], -abs(x)))
        around = points[max(0, points.index(best) - 1) : points.index(best) + 2]
        farthest = max(around, key=lambda x: (abs(x - best), tried[x]))
        if len(around) == 2 and abs(best) < _REACH:
            x = max(-_REACH, min(_REACH, best + 2 * (best - farthest)))
        elif abs(farthest - best) > finest:
            x = (best + farthest) / 2
        else:
            return _temperature(_peak(around, tried) if len(around) == 3 else best)
        tried[x] = merit(_temperature(x))
    return 1.0


def _peak(points: list[float], merits: dict[float, float]) -> float:
    """Of the parabola through three points, of which the middle one is the best."""
    if len({merits[x] for x in points}) == 1:
        return points[1]
    curvature, slope, _ = np.polyfit(points, [merits[x] for x in points], 2)
    return float(-slope / (2 * curvature))


def _temperature(logarithm: float) -> float:
    return round(math.exp(logarithm), 3)


def _score_of(scores: dict[str, float], name: str) -> float:
    if name not in scores:
        raise NotApplicableError(f"it gave no {name}")
    return scores[name]


def _without_test_text(scorer: TaskScorer) -> TaskScorer:
    corpus = replace(scorer.corpus, test=scorer.corpus.valid)
    real = scorer.real
    return replace(
        scorer,
        real=RealText(data=real.data, tokeniser=real.tokeniser, corpus=corpus, oracle=real.oracle),
        seed=scorer.seed + _SEED_OFFSET,
        count=min(scorer.task.count, _MOST_SAMPLES),
        cache=None,
    )
