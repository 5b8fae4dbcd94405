"""How far the samples lean on the training texts, short of borrowing them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from textgen_bench import Evaluation, Sentence
from textgen_bench.stats import Statistic
from textgen_bench.text import Ints, Mask, RarePhrases
from tgbench_metrics.realism.borrowing import Borrowing, Records, Traced
from tgbench_metrics.sides import splits_of


def overuse(evaluation: Evaluation, borrowing: Borrowing, own: Ints) -> Statistic:
    """Of rare training phrases, by the samples at the places `own`."""
    sides, samples = borrowing.sides, borrowing.samples
    training = None
    if evaluation.conditions and not splits_of(evaluation):
        # The real texts answer the samples' own prompts, so what the two share is no fault.
        if evaluation.corpus is None:
            return Statistic.of_mean(np.zeros(len(own)))
        training = evaluation.corpus.train.sentences
    standard = sides.prepared(_Standard, borrowing.records, training)
    counted = _unborrowed(samples, own)
    found = standard.phrases.uses(samples.texts.select(own), counted).overuse(standard.uses)
    # Less is taken off the clearer the excess is (Breiman's garrote), or a small file would pay
    # much less than a large one of the same model.
    chance = found.allowance
    return replace(found, allowance=chance**2 / max(found.value, chance, 1e-9))


class _Standard:
    def __init__(
        self, real: Sequence[Sentence], records: Records, training: Sequence[Sentence] | None
    ) -> None:
        counted = _unborrowed(records.own, np.arange(len(real)))
        texts = records.own.texts.select(records.training)
        self.phrases = RarePhrases(records.numbering.real(training) if training else texts)
        self.uses = self.phrases.uses(texts if training else None, counted)


def _unborrowed(side: Traced, texts: Ints) -> Mask:
    """For each token. What is borrowed or quoted has been paid for."""
    return np.asarray(
        ~side.levels[0][texts].repeat(side.texts.lengths[texts]) & ~side.quoted_in(texts)
    )
