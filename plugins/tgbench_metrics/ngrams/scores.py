"""The metrics that take a line or two each, given an index of n-grams."""

import gzip
from collections.abc import Iterable, Iterator

import numpy as np

from textgen_bench import Evaluation, Measurement, Metric, Options, as_written
from textgen_bench.text import Ints, NgramIndex, holders
from tgbench_metrics.ngrams import ORDERS
from tgbench_metrics.sides import (
    Sides,
    against_held_out,
    against_seen,
    against_training,
    batches,
    indexed,
    of_samples,
)


class MsJaccard(Metric[Options]):
    """Montahaei et al. 2019."""

    def measure(self, evaluation: Evaluation) -> Measurement:
        sides, overlaps = against_held_out(evaluation), []
        for own, other in _counts(sides):
            own_rates, other_rates = own / len(sides.samples), other / len(sides.real)
            shared = np.minimum(own_rates[:-1], other_rates).sum()
            overlaps.append(shared and shared / (own_rates.sum() + other_rates.sum() - shared))
        scores = _by_order("ms-jaccard", np.cumprod(overlaps) ** (1 / np.array(ORDERS)))
        details = {"compared": f"{len(sides.samples)}x{len(sides.real)}"}
        return Measurement(scores, details, headline=[])


class Novelty(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        counts = _counts(against_seen(evaluation))
        shares = (own[-1] / max(1, own.sum()) for own, _ in counts)
        return Measurement(_by_order("novelty", shares), headline=[])


class Distinct(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        return Measurement(of_samples(evaluation, _variety)["distinct"], headline=[])


class UniqueNgrams(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        return Measurement(of_samples(evaluation, _variety)["unique"], headline=["unique-3"])


class Entropy(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        scores = of_samples(evaluation, _variety)["entropy"]
        return Measurement(scores, {"unit": "nats"}, headline=[])


class Rep(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        return Measurement(of_samples(evaluation, _variety)["rep"], headline=[])


class CompressionRatio(Metric[Options]):
    """Shaib et al. 2024."""

    def measure(self, evaluation: Evaluation) -> Measurement:
        joined = " ".join(map(as_written, evaluation.samples)).encode()
        ratio = len(joined) / len(gzip.compress(joined, compresslevel=9))
        return Measurement({"compression-ratio": ratio}, {"compressor": "gzip-9"}, headline=[])


class LengthDivergence(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        sides = against_training(evaluation)
        lengths = [list(map(len, side)) for side in (sides.samples, sides.real)]
        size = max(map(max, lengths)) + 1
        own, other = (np.bincount(side, minlength=size).cumsum() / len(side) for side in lengths)
        scores = {"length-divergence": float(np.abs(own - other).sum())}
        return Measurement(scores, {"distance": "earth-movers"}, headline=[])


def entropy(counts: Ints) -> float:
    shares = counts / max(counts.sum(), 1)
    return float((shares * np.log(1 / shares)).sum())


def _variety(evaluation: Evaluation) -> dict[str, dict[str, float]]:
    """The scores of four metrics, so that one index serves them all and need not be kept."""
    index = indexed(evaluation.samples)
    rates = (len(index.counts(order)) / len(evaluation.samples) for order in ORDERS)
    return {
        "distinct": _by_order("distinct", map(index.distinct, ORDERS)),
        "unique": _by_order("unique", rates),
        "entropy": {"entropy": entropy(index.counts(1))},
        "rep": {f"rep-{order}": _rep(index, order) for order in ORDERS[1:]},
    }


def _rep(index: NgramIndex, order: int) -> float:
    """Welleck et al. 2020. A sample too short for an n-gram is left out, so it hides no loop."""
    ids, sizes = index.ids(order), index.tokens.lengths - order + 1
    _, texts = holders(ids[ids >= 0], index.tokens.texts[ids >= 0])
    shares = 1 - np.bincount(texts, None, len(sizes))[sizes > 0] / sizes[sizes > 0]
    return float(shares.sum() / max(1, len(shares)))


def _counts(sides: Sides) -> Iterator[tuple[Ints, Ints]]:
    """Per order, the samples' counts and real text's. The samples' last is of all new n-grams."""
    index = sides.prepared(indexed)
    real = [index.counts(order) for order in ORDERS]
    own = [np.zeros(len(counts) + 1, np.int64) for counts in real]
    for batch in batches(sides.samples):
        for counts, ids in zip(own, index.find(index.encode(batch), max(ORDERS)), strict=True):
            counts += np.bincount(np.minimum(ids[ids >= 0], len(counts) - 1), None, len(counts))
    return zip(own, real, strict=True)


def _by_order(name: str, values: Iterable[float]) -> dict[str, float]:
    return {f"{name}-{order}": float(value) for order, value in zip(ORDERS, values, strict=True)}
