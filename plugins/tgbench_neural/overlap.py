"""Scores of responses. They need no NLTK, so a learning curve can use them wherever it trains."""

import math
from collections import Counter
from collections.abc import Sequence

from textgen_bench import Sentence

_SMOOTHING = 0.1


def corpus_bleu(outputs: Sequence[Sentence], targets: Sequence[Sentence], most: int) -> list[float]:
    """Of orders 1 to `most`, each output against its own target: NLTK's, with smoothing 1."""
    logs = []
    for order in range(1, most + 1):
        matches = sum(
            (_ngrams(output, order) & _ngrams(target, order)).total()
            for output, target in zip(outputs, targets, strict=True)
        )
        if order == 1 and not matches:
            return [0.0] * most
        total = sum(max(1, len(output) - order + 1) for output in outputs)
        logs.append(math.log((matches or _SMOOTHING) / total))
    brevity = min(0.0, 1 - sum(map(len, targets)) / sum(map(len, outputs)))
    return [math.exp(brevity + sum(logs[:order]) / order) for order in range(1, most + 1)]


def distinct(outputs: Sequence[Sentence], order: int) -> float:
    """The share of their n-grams that differ. None spans two outputs."""
    counts = sum((_ngrams(output, order) for output in outputs), Counter[Sentence]())
    return len(counts) / max(1, counts.total())


def _ngrams(sentence: Sentence, order: int) -> Counter[Sentence]:
    return Counter(sentence[start : start + order] for start in range(len(sentence) - order + 1))
