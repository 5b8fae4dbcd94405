"""Which texts are compared with which, and what is kept of them between metrics and calls.

Samples are never compared with the test split here, because COCO's has other topics. And real text
must not meet itself: against the training sentences it is the validation split, against the
validation split it is the training sentences, and lone references are parted in two.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, TypeVar, cast

import numpy as np

from textgen_bench import Corpus, Evaluation, NotApplicableError, Sentence, fixed_order
from textgen_bench.text import Numbered, Numbering

T = TypeVar("T")
LEAST_SENTENCES = 20
_BATCH_TOKENS = 4_000_000


@dataclass(frozen=True)
class Sides:
    samples: Sequence[Sentence]
    real: Sequence[Sentence]
    _prepared: dict[object, Any] = field(default_factory=dict)

    def prepared(self, make: Callable[..., T], *more: object) -> T:
        """`make(real, *more)`, which is called once for all the samples that meet this text."""
        if make not in self._prepared:
            self._prepared[make] = make(self.real, *more)
        return cast(T, self._prepared[make])


def of_samples(evaluation: Evaluation, make: Callable[[Evaluation], T]) -> T:
    """`make(evaluation)`, called once for all metrics. It is kept until other samples come."""
    latest: list[Any] = evaluation.prepared((make, evaluation.is_real_text), list)
    if latest[:1] != [samples := list(evaluation.samples)]:
        latest[:] = samples, make(evaluation)
    return cast(T, latest[1])


def numbering_of(evaluation: Evaluation) -> Numbering:
    """Of all the real text that any metric may hold samples against."""

    def make() -> Numbering:
        corpus = evaluation.corpus
        splits = (corpus.train, corpus.valid, corpus.test) if corpus else ()
        texts = (each.sentences for each in splits)
        return Numbering(chain(*texts, evaluation.real, *evaluation.references.values()))

    return evaluation.prepared(Numbering, make)


def numbered(evaluation: Evaluation) -> Numbered:
    return numbering_of(evaluation).samples(evaluation.samples)


def batches(texts: Sequence[Sentence], least_tokens: int = 0) -> list[slice]:
    """For what is measured text by text. It bounds the memory, however many the texts are."""
    count = 1 + sum(map(len, texts)) // max(_BATCH_TOKENS, least_tokens)
    size = max(1, -(-len(texts) // count))
    return [slice(start, start + size) for start in range(0, len(texts), size)]


def splits_of(evaluation: Evaluation) -> Corpus | None:
    """None where the standard is lone references, as a task's true continuations are too."""
    return None if "" in evaluation.references else evaluation.corpus


def against_training(evaluation: Evaluation) -> Sides:
    """For asking whether samples resemble the text that they should be like."""
    return _against(evaluation, "train", "valid")


def against_seen(evaluation: Evaluation) -> Sides:
    """For asking whether samples repeat what a model was trained on, whatever its task."""
    if (corpus := evaluation.corpus) is None or splits_of(evaluation):
        return against_training(evaluation)
    prepared: dict[object, Any] = evaluation.prepared((Sides, "train"), dict)
    return Sides(evaluation.samples, corpus.train.sentences, prepared)


def against_held_out(evaluation: Evaluation) -> Sides:
    """For asking whether samples cover real text, which a copy of the training set must not win."""
    return _against(evaluation, "valid", "train")


def _against(evaluation: Evaluation, split: str, stand_in: str) -> Sides:
    samples, corpus = evaluation.samples, splits_of(evaluation)
    if corpus is None:
        if evaluation.is_real_text:
            return _parted(evaluation.real, len(samples))
        return Sides(samples, evaluation.real, evaluation.prepared((Sides, ""), dict))
    if evaluation.is_real_text:
        samples = draw(getattr(corpus, stand_in).sentences, len(samples))
    real = getattr(corpus, split).sentences
    return Sides(samples, real, evaluation.prepared((Sides, split), dict))


def shuffled_sides(evaluation: Evaluation) -> Sides:
    """The samples and the training sentences, in an order that no file's order changes.

    Part of the training sentences stands for real text, since the validation split is small.
    """
    corpus = splits_of(evaluation)
    real = corpus.train.sentences if corpus else evaluation.real
    if evaluation.is_real_text:
        return _parted(real, len(evaluation.samples))
    sides = evaluation.prepared((Sides, shuffled), lambda: Sides((), shuffled(real)))
    return replace(sides, samples=shuffled(evaluation.samples))


def _parted(real: Sequence[Sentence], count: int) -> Sides:
    """Up to half of the real text as samples, and the rest."""
    if len(real) < 2:
        raise NotApplicableError("one real sentence cannot be parted in two.")
    real, count = shuffled(real), min(count, len(real) // 2)
    return Sides(real[:count], real[count:])


def draw(sentences: Sequence[Sentence], count: int) -> Sequence[Sentence]:
    """A fixed draw of at most `count`, which the order of the lines does not change."""
    ordered = sorted(sentences)
    return (
        [ordered[i] for i in fixed_order(len(ordered))[:count]] if count < len(ordered) else ordered
    )


def shuffled(sentences: Sequence[Sentence]) -> list[Sentence]:
    # Joined, because strings sort several times as fast as tuples of them.
    ordered = sorted(sentences, key=" ".join)
    # numpy promises that RandomState's draws never change.
    return [ordered[place] for place in np.random.RandomState(0).permutation(len(ordered)).tolist()]


def require_enough(sides: Sides) -> None:
    if min(len(sides.samples), len(sides.real)) < LEAST_SENTENCES:
        raise NotApplicableError(f"it needs {LEAST_SENTENCES} samples and as many real sentences.")
