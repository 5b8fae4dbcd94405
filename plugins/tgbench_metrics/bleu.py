"""BLEU, Self-BLEU and their distance from the dataset's own."""

from collections.abc import Mapping, Sequence
from statistics import NormalDist

import numpy as np

from textgen_bench import (
    Evaluation,
    Flag,
    Floats,
    Measurement,
    Metric,
    NotApplicableError,
    Options,
    Sentence,
)
from tgbench_metrics.collapse import is_collapsed, remembered_self_bleu
from tgbench_metrics.counting import ORDERS, bleu

_DETAILS = {"smoothing": "nltk-method1"}
_TARGET_SCORES = ("bleu-4/train", "bleu-5/train", "self-bleu-4", "self-bleu-5")
_ERRORS = NormalDist().inv_cdf(0.975)
# A sample is also a reference, so a match counts for two samples at once.
_SELF_BLEU_ERRORS = _ERRORS * 2**0.5


class Bleu(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        values: dict[str, Floats] = {}
        for name in evaluation.references:
            values |= _bleu(evaluation, name)
        headline = [name for name in values if name.startswith("bleu-4")]
        return Measurement(
            _means(values), _DETAILS, headline=headline, intervals=_intervals(values, _ERRORS)
        )


class SelfBleu(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        values = _self_bleu(evaluation.samples)
        return Measurement(
            _means(values),
            _DETAILS,
            _flags(evaluation),
            headline=["self-bleu-4"],
            intervals=_intervals(values, _SELF_BLEU_ERRORS),
        )


class DatasetTarget(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        # Self-BLEU grows with the sample count, so both sides are scored at the same count.
        matched = evaluation.subsample(len(evaluation.real))
        count = len(matched.samples)
        target = evaluation.cached(
            f"{count} samples, {len(evaluation.references['train'])} references",
            lambda: list(_means(_target_values(evaluation.real_text(count))).values()),
        )
        values = _target_values(matched)
        gaps = np.subtract(list(_means(values).values()), target)
        distance = float(np.sqrt(np.mean(gaps**2)))
        return Measurement(
            {"target-distance": distance},
            {**_DETAILS, "compared": str(count)},
            _flags(evaluation),
            intervals={"target-distance": _around(distance, gaps, values)},
        )


def _target_values(evaluation: Evaluation) -> dict[str, Floats]:
    values = _self_bleu(evaluation.samples) | _bleu(evaluation, "train")
    return {name: values[name] for name in _TARGET_SCORES}


def _around(distance: float, gaps: Floats, values: Mapping[str, Floats]) -> tuple[float, float]:
    """By the delta method: to first order, a sample moves the distance along the gaps alone."""
    slopes = (gaps / distance if distance else np.ones(len(gaps))) / len(gaps)
    errors = [_SELF_BLEU_ERRORS if name.startswith("self") else _ERRORS for name in values]
    pulls = (slopes * errors) @ np.array(list(values.values()))
    reach = float(pulls.std(ddof=1) / np.sqrt(len(pulls)))
    return max(0.0, distance - reach), distance + reach


def _bleu(evaluation: Evaluation, name: str) -> dict[str, Floats]:
    own = evaluation.own_references.get(name)
    columns = bleu(evaluation.samples, evaluation.references[name], own).T
    suffix = f"/{name}" if name else ""
    return {f"bleu-{n}{suffix}": column for n, column in zip(ORDERS, columns, strict=True)}


def _self_bleu(samples: Sequence[Sentence]) -> dict[str, Floats]:
    if len(samples) < 2:
        raise NotApplicableError("Self-BLEU needs at least two samples.")
    columns = remembered_self_bleu(tuple(samples)).T
    return {f"self-bleu-{n}": column for n, column in zip(ORDERS, columns, strict=True)}


def _means(values: Mapping[str, Floats]) -> dict[str, float]:
    return {name: float(each.mean()) for name, each in values.items()}


def _intervals(values: Mapping[str, Floats], errors: float) -> dict[str, tuple[float, float]]:
    """One sample has no spread, and so no interval."""
    return {
        name: (max(0.0, float(each.mean() - reach)), min(1.0, float(each.mean() + reach)))
        for name, each in values.items()
        if len(each) > 1
        for reach in [errors * each.std(ddof=1) / np.sqrt(len(each))]
    }


def _flags(evaluation: Evaluation) -> list[Flag]:
    return ["mode-collapse"] if is_collapsed(evaluation) else []
