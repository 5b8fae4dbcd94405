"""The rule behind the flag `mode-collapse`."""

from collections.abc import Sequence

from textgen_bench import Evaluation, Sentence
from tgbench_metrics.counting import ORDERS, self_bleu

# Samples have collapsed with under half of real text's share of distinct sentences, or with under
# a quarter of the room that real text leaves between its Self-BLEU-4 and 1.
_LEAST_DISTINCT = 0.5
_LEAST_ROOM = 0.25


def is_collapsed(evaluation: Evaluation) -> bool:
    # Self-BLEU grows with the sample count, so both sides are scored at the same count.
    matched = evaluation.subsample(len(evaluation.real)).samples
    real = evaluation.real_text(len(matched)).samples
    if _distinct_share(evaluation.samples) < _LEAST_DISTINCT * _distinct_share(real):
        return True
    if len(real) < 2:
        return False
    room = _room(matched)
    # Real text's room is at most 1, so most samples pass without it being computed.
    return room < _LEAST_ROOM and room < _LEAST_ROOM * _room(real)


def _distinct_share(sentences: Sequence[Sentence]) -> float:
    return len(set(sentences)) / len(sentences)


def _room(sentences: Sequence[Sentence]) -> float:
    return 1 - float(self_bleu(sentences)[:, ORDERS.index(4)].mean())
