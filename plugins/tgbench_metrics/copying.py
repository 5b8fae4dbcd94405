"""How near samples come to sentences of the dataset, and whether that is nearer than real text."""

import sys
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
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
_ROUNDING = 1e-6
_SIMILARITY = Levenshtein.normalized_similarity
_UNSEEN = "\0"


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
    own = _remembered_nearness(tuple(samples), tuple(fitted))
    if corpus is None:
        # Nothing says that a lone references file was trained on, so matching it is no fault.
        return Copying(own, 0, False)
    step = -(-len(fitted) // _MOST_REAL)
    natural = evaluation.cached(
        "nearness", lambda: nearness(fitted[::step], fitted, leave_out=True).tolist()
    )
    excess = excess_share(own, np.array(natural))
    # Replaying the validation or test sentences is no more generation than replaying the rest.
    held_out = [*corpus.valid.sentences, *corpus.test.sentences]
    by_chance = evaluation.cached(
        "held-out nearness", lambda: nearness(draw(fitted, _MOST_REPLAYS), held_out).tolist()
    )
    replays = _remembered_nearness(tuple(draw(samples, _MOST_REPLAYS)), tuple(held_out))
    replayed = excess_share(replays, np.array(by_chance))
    memorised = not evaluation.is_real_text and max(excess, replayed) > MEMORISED_SHARE
    return Copying(own, excess, memorised)


def excess_share(own: Floats, natural: Floats) -> float:
    """The least share of `own` that must be copies, if the rest are like `natural`."""
    levels = np.unique(own[own >= NEAR])[:, None]
    theirs = (natural >= levels).mean(axis=1)
    excess = ((own >= levels).mean(axis=1) - theirs) / np.maximum(1 - theirs, _LEAST_ROOM)
    return float(excess.max(initial=0))


# `realism` and `copy-rate` ask the same two questions, and the search is their slowest part.
@lru_cache(maxsize=2)
def _remembered_nearness(samples: tuple[Sentence, ...], real: tuple[Sentence, ...]) -> Floats:
    found = nearness(samples, real)
    found.setflags(write=False)
    return found


def nearness(
    samples: Sequence[Sentence], real: Sequence[Sentence], *, leave_out: bool = False
) -> Floats:
    """Exact wherever it is at least `NEAR`.

    With `leave_out`, each sample is one of `real`, and only a repeat of it counts as a copy.
    """
    letters, holders = _spelled(tuple(real))

    def nearest(sample: Sentence) -> float:
        string, best = "".join([letters.get(word, _UNSEEN) for word in sample]), 0.0
        rarest_first = sorted(map(holders.__getitem__, string), key=len)
        for lost, candidates in enumerate(rarest_first):
            # A sentence that has not yet been met lacks the rarer words, and each costs an edit.
            if 1 - lost / len(string) < (least := max(best, NEAR) - _ROUNDING):
                break
            if leave_out:
                candidates = candidates.copy()
                candidates.remove(string)
            if match := extractOne(string, candidates, scorer=_SIMILARITY, score_cutoff=least):
                best = max(best, match[1])
        return best

    found = {sample: nearest(sample) for sample in set(samples)}
    return np.array([found[sample] for sample in samples])


@lru_cache(maxsize=2)
def _spelled(real: tuple[Sentence, ...]) -> tuple[dict[str, str], dict[str, list[str]]]:
    """A letter for each word, and for each letter the sentences that hold it, spelled so.

    rapidfuzz then compares sentences as it does short strings.
    """
    words = dict.fromkeys(chain.from_iterable(real))
    letters = {word: chr(1 + index % sys.maxunicode) for index, word in enumerate(words)}
    holders: dict[str, list[str]] = {letter: [] for letter in (_UNSEEN, *letters.values())}
    for sentence in real:
        string = "".join(map(letters.__getitem__, sentence))
        for letter in set(string):
            holders[letter].append(string)
    return letters, holders
