"""The task `labelled`: write texts of each class, from which a classifier could learn."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from textgen_bench import (
    Decoding,
    Evaluation,
    Example,
    Explorer,
    InputError,
    LabelSampler,
    Sentence,
    Task,
    in_real_shares,
)

_CLASSES_SHOWN, _DRAWS_SHOWN = 4, 3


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

    def examples(self, explorer: Explorer, prompts: Sequence[str]) -> Iterator[Example]:
        for label, _ in Counter(self.corpus.train.labels).most_common(_CLASSES_SHOWN):
            texts = self.draw(explorer.model, [(label,)] * _DRAWS_SHOWN, 0, Decoding())
            yield Example(f"Texts of the class “{label}”, at temperature 1", texts)
