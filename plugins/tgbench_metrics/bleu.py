"""BLEU, Self-BLEU and their distance from the dataset's own."""

from collections.abc import Sequence

import numpy as np

from textgen_bench import (
    Evaluation,
    Flag,
    Measurement,
    Metric,
    NotApplicableError,
    Options,
    Sentence,
)
from tgbench_metrics.collapse import is_collapsed
from tgbench_metrics.counting import ORDERS, bleu, self_bleu

_DETAILS = {"smoothing": "nltk-method1"}
_TARGET_SCORES = ("bleu-4/train", "bleu-5/train", "self-bleu-4", "self-bleu-5")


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
        return Measurement(scores, _DETAILS, _flags(evaluation), headline=["self-bleu-4"])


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
        details = {**_DETAILS, "compared": str(len(real.samples))}
        return Measurement({"target-distance": float(distance)}, details, _flags(evaluation))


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


def _flags(evaluation: Evaluation) -> list[Flag]:
    return ["mode-collapse"] if is_collapsed(evaluation) else []
