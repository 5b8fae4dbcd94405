import random

import numpy as np
import pytest
from sklearn.metrics import f1_score

from support import build
from textgen_bench import Corpus, Evaluation, NotApplicableError, Split
from textgen_bench.text import Classifier

CLASSES = ("billing", "delivery", "returns", "登录")


def rows(count, seed, shares=(4, 3, 2, 1), first=0x61):
    """Each class prefers its own few characters, and a fifth of the texts have none of them."""
    rng, letters = random.Random(seed), [chr(first + n) for n in range(24)]
    found = []
    for kind in rng.choices(range(4), shares, k=count):
        own = [letter * 2 for letter in letters[6 * kind : 6 * kind + 6]]
        words = [
            rng.choice(own) if rng.random() < 0.15 else str(rng.randrange(300)) for _ in range(10)
        ]
        found.append((tuple(words), CLASSES[kind]))
    return found


def split(labelled):
    texts, labels = zip(*labelled, strict=True)
    return Split(texts, labels=labels)


TRAIN, TEST = rows(900, 0), rows(600, 1)


def measured(samples, train=TRAIN, test=TEST):
    corpus = Corpus(train=split(train), valid=split(rows(30, 2)), test=split(test))
    texts, labels = zip(*samples, strict=True)
    evaluation = Evaluation(samples=texts, conditions=labels, corpus=corpus)
    return build("metrics", "usefulness").measure(evaluation)


@pytest.mark.parametrize("first", [0x61, 0x4E00], ids=["latin", "chinese"])
def test_new_real_text_scores_near_1(first):
    found = measured(*(rows(size, size, first=first) for size in (300, 900, 600)))
    low, high = found.intervals["usefulness"]
    assert 0.8 < low < 1 < high < 1.2
    assert (found.flags, found.notes) == ([], [])


def test_shuffled_labels_score_near_0():
    texts, labels = zip(*rows(600, 3), strict=True)
    found = measured(list(zip(texts, random.Random(0).sample(labels, 600), strict=True))).scores
    assert found["usefulness"] < 0.1
    assert found["label-accuracy"] == pytest.approx(0.3, abs=0.06)


def test_the_f1_is_scikit_learns_with_the_classes_weighed_to_their_real_shares():
    texts, labels = zip(*(samples := rows(400, 4, shares=(1, 1, 1, 5))), strict=True)
    weights = [split(TRAIN).labels.count(label) / labels.count(label) for label in labels]
    guesses = Classifier(texts, labels, np.array(weights)).predict(split(TEST).sentences)
    expected = f1_score(split(TEST).labels, guesses, labels=CLASSES, average=None)
    found = measured(samples).scores
    assert [found[f"class-f1/{name}"] for name in CLASSES] == pytest.approx(expected)
    assert found["macro-f1"] == pytest.approx(expected.mean())


def test_a_copy_of_the_training_file_is_flagged():
    found = measured(TRAIN)
    assert (found.scores["usefulness"], found.flags) == (pytest.approx(1), ["memorised"])


def test_missing_and_unknown_classes_are_counted():
    found = measured([(text, name.replace("returns", "other")) for text, name in rows(300, 5)])
    unknown = sum(name == "returns" for _, name in rows(300, 5))
    assert found.scores["class-f1/returns"] == 0
    assert found.scores["usefulness"] < 0.75
    assert f"leaves out {unknown} samples" in found.notes[0]
    assert "1 of the 4 classes" in found.notes[1]


def test_the_order_of_the_rows_changes_nothing():
    assert measured(rows(100, 6)) == measured(rows(100, 6)[::-1], TRAIN[::-1], TEST[::-1])


def test_it_says_why_it_has_no_value():
    with pytest.raises(NotApplicableError, match="Spell the labels"):
        measured([(text, name.upper() + "!") for text, name in rows(100, 7)])
    blind = [(("text", str(n)), CLASSES[n % 4]) for n in range(200)]
    with pytest.raises(NotApplicableError, match="learns nothing"):
        measured(rows(100, 7), blind)
