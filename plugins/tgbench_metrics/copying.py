"""How near samples come to sentences of the dataset, and whether that is nearer than real text."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

from textgen_bench import Evaluation, Floats, Measurement, Metric, Options, Sentence
from tgbench_metrics.sides import against_fitted, draw

# A near copy needs at most one word edit in four to become a fitted sentence.
NEAR = 0.75
MEMORISED_SHARE = 0.25
# In a corpus where most real sentences have a near twin, the few others are too few to divide by.
_LEAST_ROOM = 0.5
_MOST_REAL = 3000
_MOST_REPLAYS = 1000


class Copying(NamedTuple):
    nearness: Floats
    """Per sample, 1 less the share of word edits to its nearest fitted sentence; 0 if not near."""
    excess: float
    """The share of samples that are nearer than real text's own repeats explain."""
    memorised: bool


class CopyRate(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        found = copying(evaluation)
        scores = {
            "copy-rate": float(np.mean(found.nearness == 1)),
            "near-copy-rate": float(np.mean(found.nearness >= NEAR)),
        }
        return Measurement(scores, {"near": NEAR}, ["memorised"] if found.memorised else [], [])


def copying(evaluation: Evaluation) -> Copying:
    samples, fitted = against_fitted(evaluation)
    corpus = evaluation.corpus
    own = nearness(samples, fitted)
    if corpus is None:
        # Nothing says that a lone references file was trained on, so matching it is no fault.
        return Copying(own, 0, False)
    step = -(-len(fitted) // _MOST_REAL)
    natural = evaluation.cached(
        "nearness", lambda: nearness(fitted[::step], fitted, range(0, len(fitted), step)).tolist()
    )
    excess = excess_share(own, np.array(natural))
    # Replaying the validation or test sentences is no more generation than replaying the rest.
    held_out = [*corpus.valid.sentences, *corpus.test.sentences]
    by_chance = evaluation.cached(
        "held-out nearness", lambda: nearness(draw(fitted, _MOST_REPLAYS), held_out).tolist()
    )
    replayed = excess_share(nearness(draw(samples, _MOST_REPLAYS), held_out), np.array(by_chance))
    memorised = not evaluation.is_real_text and max(excess, replayed) > MEMORISED_SHARE
    return Copying(own, excess, memorised)


def excess_share(own: Floats, natural: Floats) -> float:
    """The least share of `own` that must be copies, if the rest are like `natural`."""
    levels = np.unique(own[own >= NEAR])[:, None]
    theirs = (natural >= levels).mean(axis=1)
    excess = ((own >= levels).mean(axis=1) - theirs) / np.maximum(1 - theirs, _LEAST_ROOM)
    return float(excess.max(initial=0))


def nearness(
    samples: Sequence[Sentence], real: Sequence[Sentence], own: Sequence[int] | None = None
) -> Floats:
    """Exact wherever it is at least `NEAR`. Sample `i` may not match `real[own[i]]`."""
    holders: dict[str, list[int]] = defaultdict(list)
    for index, sentence in enumerate(real):
        for word in set(sentence):
            holders[word].append(index)
    # With a character for each word, rapidfuzz compares sentences as it does short strings.
    letters = {word: chr(1 + index % sys.maxunicode) for index, word in enumerate(holders)}
    strings = ["".join(map(letters.__getitem__, sentence)) for sentence in real]

    def nearest(sample: Sentence, barred: int | None) -> float:
        # A near copy keeps all but this many of the sample's words, so it has one of the rarest.
        lost = int(len(sample) * (1 - NEAR))
        rarest = sorted(sample, key=lambda word: len(holders.get(word, ())))[: lost + 1]
        candidates = set().union(*(holders.get(word, ()) for word in rarest)) - {barred}
        best = extractOne(
            "".join(letters.get(word, "\0") for word in sample),
            [strings[index] for index in candidates],
            scorer=Levenshtein.normalized_similarity,
            score_cutoff=NEAR - 1e-6,
        )
        return best[1] if best else 0.0

    if own is not None:
        return np.array(
            [nearest(sample, barred) for sample, barred in zip(samples, own, strict=True)]
        )
    found = {sample: nearest(sample, None) for sample in set(samples)}
    return np.array([found[sample] for sample in samples])
