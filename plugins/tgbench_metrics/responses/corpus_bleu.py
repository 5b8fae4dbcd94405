"""Corpus BLEU of responses, without the time that NLTK takes to import."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from textgen_bench import Floats, Sentence
from textgen_bench.stats import resample_counts

_SMOOTHING = 0.1
Targets = Sequence[Sequence[Sentence]]
"""One or more for each output."""


def corpus_bleu(outputs: Sequence[Sentence], targets: Targets, most: int) -> list[float]:
    """Of orders 1 to `most`, each output against its own targets: NLTK's, with smoothing 1."""
    return _from_totals(_counts(outputs, targets, most).sum(axis=0).tolist())


def resampled_corpus_bleu(outputs: Sequence[Sentence], targets: Targets, most: int) -> Floats:
    """The same on fixed bootstrap resamples of the pairs: a row for each order."""
    counts = _counts(outputs, targets, most)
    return np.array([_from_totals((t @ counts).tolist()) for t in resample_counts(len(counts))]).T


def _counts(outputs: Sequence[Sentence], targets: Targets, most: int) -> Floats:
    """For each output: the two lengths, and then the matches and the n-grams of each order."""
    rows = []
    for output, own in zip(outputs, targets, strict=True):
        _, closest = min((abs(len(target) - len(output)), len(target)) for target in own)
        rows.append(row := [len(output), closest])
        for order in range(1, most + 1):
            row += [_matches(output, own, order), max(1, len(output) - order + 1)]
    return np.array(rows, dtype=np.float64)


def _from_totals(totals: list[float]) -> list[float]:
    written, wanted, matches, ngrams = totals[0], totals[1], totals[2::2], totals[3::2]
    if not matches[0]:
        return [0.0] * len(matches)
    logs = [math.log((m or _SMOOTHING) / n) for m, n in zip(matches, ngrams, strict=True)]
    brevity = min(0.0, 1 - wanted / written)
    return [math.exp(brevity + sum(logs[:order]) / order) for order in range(1, len(logs) + 1)]


def _matches(output: Sentence, targets: Sequence[Sentence], order: int) -> int:
    # Most pairs share nothing, which a set shows far sooner than counters do.
    ngrams, allowed = set(_ngrams(output, order)), Counter[Sentence]()
    for target in targets:
        if not ngrams.isdisjoint(_ngrams(target, order)):
            allowed |= Counter(_ngrams(target, order))
    return (Counter(_ngrams(output, order)) & allowed).total() if allowed else 0


def _ngrams(sentence: Sentence, order: int) -> Iterator[Sentence]:
    return zip(*[sentence[start:] for start in range(order)], strict=False)
