"""BLEU, Self-BLEU and their distance from the dataset's own."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from textgen_bench import Evaluation, Measurement, Metric, NotApplicableError, Options, Sentence
from tgbench_metrics.counting import ORDERS, bleu, self_bleu

_DETAILS = {"smoothing": "nltk-method1"}
_TARGET_SCORES = ("bleu-4/train", "bleu-5/train", "self-bleu-4", "self-bleu-5")

# Samples have collapsed with under half of real text's share of distinct sentences, or with under
# a quarter of the room that real text leaves between its Self-BLEU-4 and 1.
_LEAST_DISTINCT = 0.5
_LEAST_ROOM = 0.25


class Bleu(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        scores: dict[str, float] = {}
        for name in evaluation.references:
            scores |= _bleu_scores(evaluation, name)
        headline = [name for name in scores if name.startswith("bleu-4")]
        return Measurement(scores, _DETAILS, headline=headline)


class SelfBleu(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        scores = _self_bleu_scores(evaluation.samples)
        matched = evaluation.subsample(len(evaluation.real))
        real = evaluation.real_text(len(matched.samples)).samples
        collapsed = _too_few_distinct(evaluation.samples, real)
        if len(real) > 1 and not collapsed:
            own = scores if matched is evaluation else _self_bleu_scores(matched.samples)
            collapsed = _too_alike(own, _self_bleu_scores(real))
        return Measurement(scores, _DETAILS, _flags(collapsed), headline=["self-bleu-4"])


class DatasetTarget(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        # Self-BLEU grows with the sample count, so both sides are scored at the same count.
        matched = evaluation.subsample(len(evaluation.real))
        real = evaluation.real_text(len(matched.samples))
        own, target = (
            _self_bleu_scores(side.samples) | _bleu_scores(side, "train")
            for side in (matched, real)
        )
        distance = np.sqrt(np.mean([(own[name] - target[name]) ** 2 for name in _TARGET_SCORES]))
        # Boards rank by this score, so it carries the flag even when Self-BLEU was not asked for.
        collapsed = _too_few_distinct(evaluation.samples, real.samples) or _too_alike(own, target)
        details = {**_DETAILS, "compared": str(len(real.samples))}
        return Measurement({"target-distance": float(distance)}, details, _flags(collapsed))


def _bleu_scores(evaluation: Evaluation, name: str) -> dict[str, float]:
    own = evaluation.own_references.get(name)
    means = bleu(evaluation.samples, evaluation.references[name], own).mean(axis=0)
    suffix = f"/{name}" if name else ""
    return {f"bleu-{n}{suffix}": float(mean) for n, mean in zip(ORDERS, means, strict=True)}


def _self_bleu_scores(samples: Sequence[Sentence]) -> dict[str, float]:
    if len(samples) < 2:
        raise NotApplicableError("Self-BLEU needs at least two samples.")
    means = self_bleu(samples).mean(axis=0)
    return {f"self-bleu-{n}": float(mean) for n, mean in zip(ORDERS, means, strict=True)}


def _too_few_distinct(samples: Sequence[Sentence], real: Sequence[Sentence]) -> bool:
    return len(set(samples)) / len(samples) < _LEAST_DISTINCT * len(set(real)) / len(real)


def _too_alike(own: dict[str, float], real: dict[str, float]) -> bool:
    return 1 - own["self-bleu-4"] < _LEAST_ROOM * (1 - real["self-bleu-4"])


def _flags(collapsed: bool) -> list[Literal["mode-collapse"]]:
    return ["mode-collapse"] if collapsed else []
