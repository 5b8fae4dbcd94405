"""Which sentences are compared with which.

Samples are never compared with the test split here, because COCO's has other topics. And real text
must not meet itself: against the fitted sentences it is the validation split, and against the
validation split it is the fitted sentences.
"""

from collections.abc import Sequence
from typing import NamedTuple

from textgen_bench import Evaluation, Sentence


class Sides(NamedTuple):
    samples: Sequence[Sentence]
    real: Sequence[Sentence]


def against_fitted(evaluation: Evaluation) -> Sides:
    """For asking whether samples resemble, or repeat, what a model was trained on."""
    corpus = evaluation.corpus
    if corpus is None:
        return Sides(evaluation.samples, evaluation.real)
    samples = evaluation.samples
    if evaluation.is_real_text:
        samples = draw(corpus.valid.sentences, len(samples))
    return Sides(samples, corpus.train.sentences)


def against_held_out(evaluation: Evaluation) -> Sides:
    """For asking whether samples cover real text, which a copy of the training set must not win."""
    corpus = evaluation.corpus
    if corpus is None:
        return Sides(evaluation.samples, evaluation.real)
    samples = evaluation.samples
    if evaluation.is_real_text:
        samples = draw(corpus.train.sentences, len(samples))
    return Sides(samples, corpus.valid.sentences)


def draw(sentences: Sequence[Sentence], count: int) -> Sequence[Sentence]:
    """A fixed draw of at most `count`, which the order of the lines does not change."""
    return Evaluation(samples=sorted(sentences)).subsample(count).samples
