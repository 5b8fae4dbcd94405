"""Corpus BLEU of responses, without the time that NLTK takes to import."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from textgen_bench import Floats, Sentence
from textgen_bench.stats import resample_counts

_SMOOTHING = 0.1


def corpus_bleu(outputs: Sequence[Sentence], targets: Sequence[Sentence], most: int) -> list[float]:
    """Of orders 1 to `most`, each output against its own target: NLTK's, with smoothing 1."""
    return _from_totals(_counts(outputs, targets, most).sum(axis=0).tolist())


def resampled_corpus_bleu(
    outputs: Sequence[Sentence], targets: Sequence[Sentence], most: int
) -> Floats:
    """The same on fixed bootstrap resamples of the pairs: a row for each order."""
    counts = _counts(outputs, targets, most)
    return np.array([_from_totals((t @ counts).tolist()) for t in resample_counts(len(counts))]).T


def _counts(outputs: Sequence[Sentence], targets: Sequence[Sentence], most: int) -> Floats:
    """For each pair: the two lengths, and then the matches and the n-grams of each order."""
    rows = []
    for output, target in zip(outputs, targets, strict=True):
        rows.append(row := [len(output), len(target)])
        for order in range(1, most + 1):
            row += [_matches(output, target, order), max(1, len(output) - order + 1)]
    return np.array(rows, dtype=np.float64)


def _from_totals(totals: list[float]) -> list[float]:
    written, wanted, matches, ngrams = totals[0], totals[1], totals[2::2], totals[3::2]
    if not matches[0]:
        return [0.0] * len(matches)
    logs = [math.log((m or _SMOOTHING) / n) for m, n in zip(matches, ngrams, strict=True)]
    brevity = min(0.0, 1 - wanted / written)
    return [math.exp(brevity + sum(logs[:order]) / order) for order in range(1, len(logs) + 1)]


def _matches(output: Sentence, target: Sentence, order: int) -> int:
    # Most pairs share nothing, which a set shows far sooner than two counters do.
    if set(_ngrams(output, order)).isdisjoint(_ngrams(target, order)):
        return 0
    return (Counter(_ngrams(output, order)) & Counter(_ngrams(target, order))).total()


def _ngrams(sentence: Sentence, order: int) -> Iterator[Sentence]:
    return zip(*[sentence[start:] for start in range(order)], strict=False)
