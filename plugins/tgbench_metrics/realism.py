"""The headline score: the product of six shares, each 1 for text as good as held-out real text."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import wasserstein_distance

from textgen_bench import Evaluation, Flag, Floats, Measurement, Metric, Options, Sentence, Split
from tgbench_metrics.collapse import is_collapsed
from tgbench_metrics.copying import Copying, copying
from tgbench_metrics.detector import (
    LEAST_SENTENCES,
    MOST_COMPARED,
    SIGNATURE,
    detect,
    profiles,
    require_enough,
)
from tgbench_metrics.ngrams import distinct, ms_jaccard
from tgbench_metrics.sides import against_fitted, draw

# A corpus whose sentences are all alike has no spread to measure a distance in.
_LEAST_SPREAD = 0.1


class Realism(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        if evaluation.is_real_text:
            evaluation = _as_if_held_out(evaluation)
        samples, real = against_fitted(evaluation)
        require_enough(samples, real)
        copied = copying(evaluation)
        original = draw(_without_copies(samples, copied), MOST_COMPARED)
        own, other = profiles(original, real)
        parts = {
            "originality": 1 - copied.excess,
            "variety": _variety(samples, real),
            "coverage": _coverage(original, real),
            "fluency": _closeness(own.loss, other.loss),
            "length": _closeness(*(np.array([len(s) for s in side]) for side in (original, real))),
            "disguise": 2 * (1 - detect(own, other).auc),
        }
        parts = {name: min(1.0, value) for name, value in parts.items()}
        scores = {"realism": float(np.prod(list(parts.values())))}
        scores |= {f"realism/{name}": value for name, value in parts.items()}
        found: dict[Flag, bool] = {
            "memorised": copied.memorised,
            "mode-collapse": is_collapsed(evaluation),
        }
        flags = [flag for flag, raised in found.items() if raised]
        details = {**SIGNATURE, "compared": str(len(original))}
        return Measurement(scores, details, flags, ["realism"])


def _as_if_held_out(evaluation: Evaluation) -> Evaluation:
    """Up to half of the fitted sentences as samples, and the rest as the training set.

    The validation split is too small: sampling noise would put it below a good model's 10,000.
    """
    assert evaluation.corpus is not None
    fitted = evaluation.corpus.train.sentences
    order = np.random.RandomState(0).permutation(len(fitted))
    count = min(len(evaluation.samples), len(fitted) // 2)
    samples, rest = ([fitted[i] for i in part] for part in (order[:count], order[count:]))
    corpus = replace(evaluation.corpus, train=Split(rest))
    return Evaluation(samples=samples, references={"train": rest}, real=rest, corpus=corpus)


def _without_copies(samples: Sequence[Sentence], copied: Copying) -> Sequence[Sentence]:
    """Copies would pass every other check, so they are taken out and can only cost."""
    kept = max(LEAST_SENTENCES, round(len(samples) * (1 - copied.excess)))
    # Ties are broken by a fixed shuffle, and not by the order of the lines.
    shuffled = sorted(zip(samples, copied.nearness, strict=True))
    order = np.random.RandomState(0).permutation(len(shuffled))
    return [sample for sample, _ in sorted((shuffled[i] for i in order), key=lambda s: s[1])[:kept]]


def _variety(samples: Sequence[Sentence], real: Sequence[Sentence]) -> float:
    """Distinct 4-grams, over those of as many real sentences. Too many is the others' concern."""
    count = min(len(samples), len(real), MOST_COMPARED)
    own, other = (distinct(draw(side, count))[-1] for side in (samples, real))
    return own / other if other else 1.0


def _coverage(samples: Sequence[Sentence], real: Sequence[Sentence]) -> float:
    """MS-Jaccard with half of the real text, over what the other half reaches at the same count."""
    order = np.random.RandomState(0).permutation(len(real))[: 2 * MOST_COMPARED]
    target, rest = ([real[i] for i in half] for half in (order[::2], order[1::2]))
    count = min(len(samples), len(rest))
    own, other = (ms_jaccard(draw(side, count), target)[-1] for side in (samples, rest))
    return float(own / other) if other else 1.0


def _closeness(own: Floats, other: Floats) -> float:
    """Falls with the earth mover's distance, counted in real text's standard deviations."""
    return float(np.exp(-wasserstein_distance(own, other) / max(other.std(), _LEAST_SPREAD)))
