import numpy as np
import pytest
from sklearn.linear_model import Ridge

from textgen_bench import tokenise
from textgen_bench.text import Classifier
from textgen_bench.text._classifier import _Features, held_out_scores

WORDS = ["late", "lost", "card", "cards", "refund", "refunds", "my", "is", "why", "fee"]


def random_texts(count, rng):
    return [tuple(rng.choice(WORDS, rng.integers(6)).tolist()) for _ in range(count)]


def test_it_predicts_as_scikit_learns_weighted_ridge_does_on_the_same_features():
    rng = np.random.default_rng(0)
    texts, new = random_texts(90, rng), [*random_texts(200, rng), ("unseen", "refunded")]
    labels, weights = rng.choice(list("abc"), 90), rng.uniform(0.1, 5, 90)
    features = _Features(texts)
    own, others = ((a @ b).toarray() for a, b in (features.own, features.of(new)))
    ridge = Ridge(fit_intercept=False)
    ridge.fit(own, labels[:, None] == list("abc"), weights / weights.mean())
    expected = ["abc"[best] for best in ridge.predict(others).argmax(axis=1)]
    assert Classifier(texts, labels.tolist(), weights).predict(new) == expected


def test_it_reads_a_script_without_spaces():
    texts = ["我的卡丢了", "卡找不到了", "我要退款", "退款还没到"]
    classifier = Classifier([tokenise(t, "words") for t in texts], ["卡", "卡", "退", "退"])
    assert classifier.predict([tokenise(t, "words") for t in ("请退款", "丢卡")]) == ["退", "卡"]


def test_one_class_of_empty_texts_is_no_error():
    assert Classifier([(), ()], ["a", "a"]).predict([(), ("new",)]) == ["a", "a"]


def test_a_texts_own_label_does_not_reach_its_held_out_score():
    texts = [(chr(0x4E00 + i),) for i in range(200)]
    classes = np.random.default_rng(0).integers(2, size=200)
    assert (held_out_scores(texts, classes).argmax(axis=1) == classes).mean() == pytest.approx(
        0.5, abs=0.15
    )
