"""`scenes-pairs`: a caption of `scenes`, and one of the questions that it answers."""

import random
from itertools import takewhile

from textgen_bench import Dataset, Pair, Sentence, Texts
from tgbench_datasets import ScenesOptions
from tgbench_datasets.scenes import Scenes
from tgbench_datasets.scenes.rules import GRAMMAR


class ScenesPairs(Dataset[ScenesOptions]):
    def load(self) -> Texts:
        captions, rng = Scenes(self.options).load(), random.Random(0)

        def paired(split: object) -> list[Pair]:
            assert isinstance(split, list)
            return [Pair(text, _question(tuple(text.split()), rng)) for text in split]

        train, valid, test = map(paired, (captions.train, captions.valid, captions.test))
        return Texts(train=train, valid=valid, test=test)


def _question(caption: Sentence, rng: random.Random) -> str:
    nouns = [word for word in caption if GRAMMAR.tags[word] == "NOUN"]
    described = takewhile(lambda word: word != nouns[0], caption)
    subject = " ".join([*(word for word in described if GRAMMAR.tags[word] == "ADJ"), nouns[0]])
    questions = [
        f"where can we see the {subject} ?",
        f"what happens to the {subject} in this scene ?",
        *(f"what links the {nouns[0]} and the {noun} ?" for noun in nouns[1:2]),
    ]
    # Only `random()` is stable between Python versions by promise, and the data must not move.
    return questions[int(rng.random() * len(questions))]
