"""The task `labelled`: write texts of each class, from which a classifier could learn."""

from collections.abc import Sequence
from dataclasses import replace

from textgen_bench import (
    Decoding,
    Evaluation,
    InputError,
    LabelSampler,
    Sentence,
    Task,
    in_real_shares,
)


class Labelled(Task):
    def conditions(self) -> Sequence[Sentence]:
        if not self.corpus.train.labels:
            raise InputError(
                "The task labelled needs labels. Give --labels, or each example as a Labelled."
            )
        return [(label,) for label in in_real_shares(self.corpus.train.labels, self.count)]

    def draw(
        self, model: LabelSampler, conditions: Sequence[Sentence], seed: int, decoding: Decoding
    ) -> Sequence[str]:
        return model.sample_labelled([label for (label,) in conditions], seed, decoding)

    def evaluation(self, outputs: Sequence[Sentence]) -> Evaluation:
        corpus = self.corpus
        held_out = corpus.valid.labels if corpus.valid_from_train else None
        labels = [*(corpus.train.labels or ()), *(held_out or ())]
        return replace(super().evaluation(outputs), real_conditions=labels)
