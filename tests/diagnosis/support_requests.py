"""Made-up requests to a help desk, in classes."""

import csv
import random

_SYLLABLES = [a + b for a in "bdfgklmnprstv" for b in "aeiou"]
_WORDS = random.Random(0).sample([a + "z" + b for a in _SYLLABLES for b in _SYLLABLES], 900)
_COMMON, _OF_CLASSES = _WORDS[:300], _WORDS[300:]


def requests(count, seed, classes=8):
    """Three of each text's words belong to its class."""
    rng = random.Random(seed)

    def text(number):
        own = rng.choices(_OF_CLASSES[15 * number : 15 * number + 15], k=3)
        return " ".join(
            rng.sample(words := own + rng.choices(_COMMON, k=rng.randint(4, 9)), len(words))
        )

    return [(text(number), f"c{number}") for number in rng.choices(range(classes), k=count)]


def with_wrong_labels(rows, every):
    """Also the places of the changed rows, from 1."""
    rng, classes = random.Random(0), sorted({label for _, label in rows})
    wrong = set(range(1, len(rows) + 1, every))
    return [
        (text, rng.choice([c for c in classes if c != label]) if place in wrong else label)
        for place, (text, label) in enumerate(rows, 1)
    ], wrong


def write_table(path, rows, header=("text", "intent")):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
