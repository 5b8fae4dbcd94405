"""The rule behind the flag `mode-collapse`."""

from textgen_bench import Evaluation, Flag, Floats
from tgbench_metrics.bleu import ORDERS
from tgbench_metrics.bleu.sentence import self_bleu
from tgbench_metrics.sides import numbered, of_samples

# Samples have collapsed with under half of real text's share of distinct sentences, or with under
# a quarter of the room that real text leaves between its Self-BLEU-4 and 1.
_LEAST_DISTINCT = 0.5
_LEAST_ROOM = 0.25


def collapse_flags(evaluation: Evaluation) -> list[Flag]:
    """Without real text, nothing says how varied samples should be."""
    if not evaluation.real:
        return []
    return ["mode-collapse"] if of_samples(evaluation, _is_collapsed) else []


def self_bleu_of(evaluation: Evaluation) -> Floats:
    return self_bleu(numbered(evaluation))


def _is_collapsed(evaluation: Evaluation) -> bool:
    # Self-BLEU grows with the sample count, so both sides are scored at the same count.
    matched = evaluation.subsample(len(evaluation.real))
    distinct, room = _distinct_share(evaluation), _room(matched)
    # Real text's share and room are at most 1, so most samples pass without them being computed.
    if distinct >= _LEAST_DISTINCT and room >= _LEAST_ROOM:
        return False
    real = evaluation.real_text(len(matched.samples))
    return distinct < _LEAST_DISTINCT * _distinct_share(real) or room < _LEAST_ROOM * _room(real)


def _distinct_share(evaluation: Evaluation) -> float:
    return len(set(evaluation.samples)) / len(evaluation.samples)


def _room(evaluation: Evaluation) -> float:
    if len(evaluation.samples) < 2:
        return 1
    return 1 - float(of_samples(evaluation, self_bleu_of)[:, ORDERS.index(4)].mean())
