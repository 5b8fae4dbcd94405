"""A classifier that tells samples from real text by how each sentence reads to the fixed model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import sklearn
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from textgen_bench import (
    Evaluation,
    Floats,
    Measurement,
    Metric,
    NotApplicableError,
    Options,
    Sentence,
)
from tgbench_metrics.language_model import MOST_FITTED, Lexicon, Reading
from tgbench_metrics.ngrams import pair_ids
from tgbench_metrics.sides import against_fitted, draw

LEAST_SENTENCES = 20
# This bounds the time and memory that a large file takes.
MOST_COMPARED = 10_000

_FOLDS = 3
SIGNATURE = {"detector": f"boosted-trees,folds={_FOLDS},scikit-learn={sklearn.__version__}"}
# A sentence left out of the model sees counts that are lower by one. Trees would spot that from the
# exact value of a common word's loss, so every feature gets noise of this share of its spread.
_BLUR = 0.1
# Words this far apart lie outside a trigram, so only a model with a memory keeps them on one topic.
_DISTANCES = range(3, 9)


class Profile(NamedTuple):
    """A row per sentence: its loss per token, and all its features."""

    loss: Floats
    features: Floats


class Verdict(NamedTuple):
    accuracy: float
    auc: float


class DetectorAccuracy(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        samples, real = against_fitted(evaluation)
        require_enough(samples, real)
        verdict = detect(*profiles(draw(samples, MOST_COMPARED), real))
        return Measurement({"detector-accuracy": verdict.accuracy}, SIGNATURE)


def require_enough(samples: Sequence[Sentence], real: Sequence[Sentence]) -> None:
    if min(len(samples), len(real)) < LEAST_SENTENCES:
        raise NotApplicableError(f"it needs {LEAST_SENTENCES} samples and as many real sentences.")


def profiles(samples: Sequence[Sentence], real: Sequence[Sentence]) -> tuple[Profile, Profile]:
    """Of the samples, and of real sentences each left out of the model in turn."""
    fitted = draw(real, MOST_FITTED)
    reading = Reading(fitted, samples, Lexicon(fitted))
    trigram = reading.losses[3]
    features = np.column_stack(
        [
            reading.sizes,
            *map(reading.mean, reading.losses.values()),
            *map(reading.mean, reading.unseen.values()),
            *(reading.mean(reading.repeated[order]) for order in (1, 2)),
            # What each longer context adds to the one below it.
            *(reading.mean(reading.losses[n] - reading.losses[n + 1]) for n in (1, 2, 3)),
            np.maximum.reduceat(trigram, reading.starts),
            trigram[reading.starts],
            trigram[reading.starts + reading.sizes - 1],
            *_cohesion(reading),
        ]
    )
    loss = reading.mean(trigram)
    own, other = slice(len(fitted), None), slice(min(len(fitted), MOST_COMPARED))
    return Profile(loss[own], features[own]), Profile(loss[other], features[other])


def _cohesion(reading: Reading) -> list[Floats]:
    """Per sentence, how much more often than by chance its distant words meet in real text."""
    places = np.arange(len(reading.words))
    left = np.concatenate([places[:-distance] for distance in _DISTANCES])
    right = np.concatenate([places[distance:] for distance in _DISTANCES])
    together = reading.sentences[left] == reading.sentences[right]
    sentences = reading.sentences[left[together]]
    first, second = reading.words[left[together]], reading.words[right[together]]
    met, firsts, seconds, pairs = (
        reading.counts(ids, sentences)[0]
        for ids in (pair_ids(first, second), first, second, np.zeros_like(first))
    )
    association = np.log((met + 0.5) / (firsts * seconds / np.maximum(pairs, 1) + 0.5))
    size = len(reading.sizes)
    pair_counts = np.maximum(np.bincount(sentences, None, size), 1)
    return [
        np.bincount(sentences, values, size) / pair_counts
        for values in (association, np.minimum(association, 0), met == 0)
    ]


def detect(samples: Profile, real: Profile) -> Verdict:
    features = np.vstack([samples.features, real.features])
    features += _BLUR * features.std(axis=0) * np.random.RandomState(0).randn(*features.shape)
    is_sample = np.arange(len(features)) < len(samples.features)
    classifier = HistGradientBoostingClassifier(
        max_iter=60, max_depth=4, early_stopping=False, random_state=0
    )
    folds = StratifiedKFold(_FOLDS, shuffle=True, random_state=0)
    chances = cross_val_predict(classifier, features, is_sample, cv=folds, method="predict_proba")
    # The sides differ in size, so the threshold is the share of samples and not one half.
    return Verdict(
        float(balanced_accuracy_score(is_sample, chances[:, 1] > is_sample.mean())),
        float(roc_auc_score(is_sample, chances[:, 1])),
    )
