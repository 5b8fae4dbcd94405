"""`scenes`: synthetic captions, with gold tags and exact probabilities."""

import math
import random
from collections.abc import Sequence

from textgen_bench import Dataset, Sentence, Texts
from tgbench_datasets import ScenesOptions
from tgbench_datasets.scenes.rules import GRAMMAR

_HELD_OUT_DIVISOR = 8


class Scenes(Dataset[ScenesOptions]):
    def load(self) -> Texts:
        rng, size = random.Random(0), self.options.size
        splits: list[list[str]] = []
        for count in (size, size // _HELD_OUT_DIVISOR, size // _HELD_OUT_DIVISOR):
            taken = {sentence for split in splits for sentence in split}
            splits.append([])
            while len(splits[-1]) < count:
                if (sentence := " ".join(GRAMMAR.draw(rng))) not in taken:
                    splits[-1].append(sentence)
        return Texts(train=splits[0], valid=splits[1], test=splits[2])


def tag(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Each word of the grammar has one tag, so the word alone gives it."""
    return [tuple(GRAMMAR.tags.get(word, "X") for word in sentence) for sentence in sentences]


def log_probabilities(sentences: Sequence[Sentence]) -> list[float]:
    chances = map(GRAMMAR.probability, sentences)
    return [math.log(chance) if chance else -math.inf for chance in chances]
