"""BLEU, Self-BLEU and their distance from the dataset's own."""

from collections.abc import Mapping
from math import inf

import numpy as np

from textgen_bench import Evaluation, Floats, Measurement, Metric, NotApplicableError, Options
from textgen_bench.stats import Interval, error_interval, standard_error
from tgbench_metrics.bleu import ORDERS
from tgbench_metrics.bleu.collapse import collapse_flags, self_bleu_of
from tgbench_metrics.bleu.sentence import References
from tgbench_metrics.sides import against_held_out, numbered, numbering_of, of_samples

_DETAILS = {"smoothing": "nltk-method1"}
_TARGET_ORDERS = slice(ORDERS.index(4), None)
# A sample is also a reference, so a match counts for two samples at once.
_TWICE = 2**0.5


class Bleu(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        values: dict[str, Floats] = {}
        for place, name in enumerate(evaluation.references):
            table = _bleu(evaluation, name) if place else of_samples(evaluation, _first_bleu)
            values |= _by_order("bleu", table, name and f"/{name}")
        headline = [name for name in values if name.startswith("bleu-4")]
        return Measurement(_means(values), _DETAILS, (), headline, intervals=_intervals(values))


class SelfBleu(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        values = _by_order("self-bleu", _self_bleu(evaluation))
        flags, intervals = collapse_flags(evaluation), _intervals(values, _TWICE)
        return Measurement(_means(values), _DETAILS, flags, ["self-bleu-4"], intervals=intervals)


class BackwardBleu(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        sides, numbering = against_held_out(evaluation), numbering_of(evaluation)
        table = References(numbering.samples(sides.samples)).bleu(numbering.real(sides.real))
        values = _by_order("backward-bleu", table)
        details = {**_DETAILS, "compared": f"{len(sides.samples)}x{len(sides.real)}"}
        return Measurement(_means(values), details, headline=[])


class DatasetTarget(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        # Self-BLEU grows with the sample count, so both sides are scored at the same count.
        matched = evaluation.subsample(len(evaluation.real))
        numbered(evaluation)  # All of them first, or the next metric would have to sort them again.
        count, references = len(matched.samples), next(iter(evaluation.references.values()))
        target = evaluation.cached(
            f"{count} samples, {len(references)} references",
            lambda: _target_values(evaluation.real_text(count)).mean(axis=1).tolist(),
        )
        values = _target_values(matched)
        gaps = values.mean(axis=1) - target
        distance = float(np.sqrt(np.mean(gaps**2)))
        # By the delta method: to first order, a sample moves the distance along the gaps alone.
        slopes = (gaps / distance if distance else np.ones(len(gaps))) / len(gaps)
        error = standard_error(slopes * [1, 1, _TWICE, _TWICE] @ values)
        return Measurement(
            {"target-distance": distance},
            {**_DETAILS, "compared": str(count)},
            collapse_flags(evaluation),
            intervals={"target-distance": error_interval(distance, error, limits=(0, inf))},
        )


def _target_values(evaluation: Evaluation) -> Floats:
    """A row each for BLEU-4 and BLEU-5 against the training file, and for those of Self-BLEU."""
    among_themselves = _self_bleu(evaluation)
    tables = (of_samples(evaluation, _first_bleu), among_themselves)
    return np.vstack([table.T[_TARGET_ORDERS] for table in tables])


def _first_bleu(evaluation: Evaluation) -> Floats:
    return _bleu(evaluation, next(iter(evaluation.references)))


def _bleu(evaluation: Evaluation, name: str) -> Floats:
    references = evaluation.prepared(
        (Bleu, name), lambda: References(numbering_of(evaluation).real(evaluation.references[name]))
    )
    return references.bleu(numbered(evaluation), evaluation.own_references.get(name, ()))


def _self_bleu(evaluation: Evaluation) -> Floats:
    if len(evaluation.samples) < 2:
        raise NotApplicableError("Self-BLEU needs at least two samples.")
    return of_samples(evaluation, self_bleu_of)


def _by_order(name: str, table: Floats, suffix: str = "") -> dict[str, Floats]:
    return {f"{name}-{n}{suffix}": column for n, column in zip(ORDERS, table.T, strict=True)}


def _means(values: Mapping[str, Floats]) -> dict[str, float]:
    return {name: float(each.mean()) for name, each in values.items()}


def _intervals(values: Mapping[str, Floats], widening: float = 1) -> dict[str, Interval]:
    """One sample has no spread, and so no interval."""
    return {
        name: error_interval(each.mean(), widening * standard_error(each), limits=(0, 1))
        for name, each in values.items()
        if len(each) > 1
    }
