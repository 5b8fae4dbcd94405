"""The metrics that take a line or two each, given an index of n-grams."""

import gzip
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from textgen_bench import Evaluation, Measurement, Metric, Options, Sentence, as_written
from textgen_bench.text import Ints, Ngrams, Numbering
from tgbench_metrics.ngrams import ORDERS
from tgbench_metrics.sides import (
    Sides,
    against_held_out,
    against_seen,
    against_training,
    numbered,
    numbering_of,
    of_samples,
)


class MsJaccard(Metric[Options]):
    """Montahaei et al. 2019."""

    def measure(self, evaluation: Evaluation) -> Measurement:
        sides, overlaps = against_held_out(evaluation), []
        for own, real in _with_real_counts(evaluation, sides):
            counts, held = np.bincount(own.words, None, len(real)), np.flatnonzero(real)
            shared = np.minimum(
                counts[held] / len(sides.samples), real[held] / len(sides.real)
            ).sum()
            both = len(own.words) / len(sides.samples) + real.sum() / len(sides.real)
            overlaps.append(shared and shared / (both - shared))
        scores = _by_order("ms-jaccard", np.cumprod(overlaps) ** (1 / np.array(ORDERS)))
        details = {"compared": f"{len(sides.samples)}x{len(sides.real)}"}
        return Measurement(scores, details, headline=[])


class Novelty(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        shares = (
            np.count_nonzero(real.take(own.words, mode="clip") == 0) / max(1, len(own.words))
            for own, real in _with_real_counts(evaluation, against_seen(evaluation))
        )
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
    """The scores of four metrics, which count the same n-grams."""
    scores: dict[str, dict[str, float]] = {"distinct": {}, "unique": {}, "rep": {}}
    samples = numbered(evaluation)
    for order in ORDERS:
        counts = (ngrams := samples.ngrams(order)).counts()
        kinds = int(np.count_nonzero(counts))
        scores["distinct"][f"distinct-{order}"] = kinds / max(1, len(ngrams.words))
        scores["unique"][f"unique-{order}"] = kinds / len(evaluation.samples)
        if order == 1:
            scores["entropy"] = {"entropy": entropy(counts[counts > 0])}
        else:
            scores["rep"][f"rep-{order}"] = _rep(ngrams)
    return scores


def _rep(ngrams: Ngrams) -> float:
    """Welleck et al. 2020. A sample too short for an n-gram is left out, so it hides no loop."""
    shares = ngrams.sum(ngrams.earlier > 0) / np.maximum(ngrams.lengths, 1)
    return float(shares.sum() / max(1, np.count_nonzero(ngrams.lengths)))


def _with_real_counts(evaluation: Evaluation, sides: Sides) -> Iterator[tuple[Ngrams, Ints]]:
    """Per order, the samples' n-grams, and how often real text has each."""
    samples = (numbering := numbering_of(evaluation)).samples(sides.samples)
    return zip(map(samples.ngrams, ORDERS), sides.prepared(_counts, numbering), strict=True)


def _counts(real: Sequence[Sentence], numbering: Numbering) -> list[Ints]:
    return [ngrams.counts() for ngrams in map(numbering.real(real).ngrams, ORDERS)]


def _by_order(name: str, values: Iterable[float]) -> dict[str, float]:
    return {f"{name}-{order}": float(value) for order, value in zip(ORDERS, values, strict=True)}
