"""The least and the most that each bundled score can be."""

import re
from math import inf

_BY_LIMITS = {
    (0, 1): "realism target-distance bleu self-bleu backward-bleu ms-jaccard distinct copy-rate "
    "near-copy-rate novelty grammatical detector-accuracy unknown-rate tag-change "
    "reconstruction-bleu completion-accuracy mrr accuracy map ndcg corpus-bleu quality meaning "
    "mauve precision recall rep",
    (0, 100): "chrf sacrebleu",
    (0, inf): "entropy length-divergence oracle-nll unique test-nll kl active-units "
    "reconstruction-loss completion-loss frechet-distance vendi compression-ratio",
    (1, inf): "forward-ppl reverse-ppl ppl reconstruction-ppl completion-ppl gen-ppl",
    (-1, 1): "length-correlation",
    (-inf, 0): "embsim",
    # It is estimated from random draws, so noise can take a value near 0 below it.
    (-1, inf): "mutual-information",
}
_LIMITS = {name: ends for ends, names in _BY_LIMITS.items() for name in names.split()}


def limits(score: str) -> tuple[float, float]:
    """Neither its order, its cut-off nor its suffix changes them."""
    return _LIMITS[re.sub(r"^pretrained-|[-@]\d+|/.*", "", score)]
