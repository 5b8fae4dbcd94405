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
    indexed,
    of_samples,
)


class MsJaccard(Metric[Options]):
    """Montahaei et al. 2019."""

    def measure(self, evaluation: Evaluation) -> Measurement:
        sides, overlaps = against_held_out(evaluation), []
        for own, other in _counts(sides):
            own_rates, other_rates = own / len(sides.samples), other / len(sides.real)
            shared = np.minimum(own_rates[: len(other)], other_rates).sum()
            overlaps.append(shared and shared / (own_rates.sum() + other_rates.sum() - shared))
        scores = _by_order("ms-jaccard", np.cumprod(overlaps) ** (1 / np.array(ORDERS)))
        details = {"compared": f"{len(sides.samples)}x{len(sides.real)}"}
        return Measurement(scores, details, headline=[])


class Novelty(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        counts = _counts(against_seen(evaluation))
        shares = (own[len(other) :].sum() / max(1, own.sum()) for own, other in counts)
        return Measurement(_by_order("novelty", shares), headline=[])


class Distinct(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        index = of_samples(evaluation, _index)
        return Measurement(_by_order("distinct", map(index.distinct, ORDERS)), headline=[])


class UniqueNgrams(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        index = of_samples(evaluation, _index)
        rates = (len(index.counts(order)) / len(evaluation.samples) for order in ORDERS)
        return Measurement(_by_order("unique", rates), headline=["unique-3"])


class Entropy(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        scores = {"entropy": entropy(of_samples(evaluation, _index).counts(1))}
        return Measurement(scores, {"unit": "nats"}, headline=[])


class Rep(Metric[Options]):
    """Welleck et al. 2020. A sample too short for an n-gram is left out, so it hides no loop."""

    def measure(self, evaluation: Evaluation) -> Measurement:
        index, scores = of_samples(evaluation, _index), {}
        for order in ORDERS[1:]:
            ids, sizes = index.ids(order), index.tokens.lengths - order + 1
            _, texts = holders(ids[ids >= 0], index.tokens.texts[ids >= 0])
            shares = 1 - np.bincount(texts, None, len(sizes))[sizes > 0] / sizes[sizes > 0]
            scores[f"rep-{order}"] = float(shares.sum() / max(1, len(shares)))
        return Measurement(scores, headline=[])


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


def _index(evaluation: Evaluation) -> NgramIndex:
    return indexed(evaluation.samples)


def _counts(sides: Sides) -> Iterator[tuple[Ints, Ints]]:
    """Per order, each n-gram's count in the samples and in real text, which lacks the last ones."""
    index = sides.prepared(indexed)
    for order, ids in enumerate(index.find(index.encode(sides.samples), max(ORDERS)), 1):
        yield np.bincount(ids[ids >= 0], None, len(index.counts(order))), index.counts(order)


def _by_order(name: str, values: Iterable[float]) -> dict[str, float]:
    return {f"{name}-{order}": float(value) for order, value in zip(ORDERS, values, strict=True)}
