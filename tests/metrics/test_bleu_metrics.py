from dataclasses import replace

import numpy as np
import pytest
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

from proofs import fresh_scenes
from support import build, evaluation_of, load_corpus, scenes, sentences


def measure(name, samples, against, protocol="texygen"):
    return build("metrics", name).measure(evaluation_of(samples, against, protocol))


def mean_bleu(order, samples, references_of):
    weights, smoothing = [1 / order] * order, SmoothingFunction().method1
    return np.mean(
        [sentence_bleu(references_of(i), s, weights, smoothing) for i, s in enumerate(samples)]
    )


def test_a_metric_keeps_no_state():
    metric = build("metrics", "self-bleu")
    values = [
        metric.measure(evaluation_of(samples, samples)).scores["self-bleu-2"]
        for samples in (sentences("a b c", "a b c"), sentences("a b c", "d e f"))
    ]
    assert values == [1, 0]


def test_target_distance_equals_its_definition_in_nltk():
    corpus = scenes(100)
    samples, train = corpus.test.sentences, corpus.train.sentences
    real = evaluation_of([], corpus).real_text(len(samples)).samples
    assert len(real) == len(samples)

    def others(pool, sentence):
        rest = list(pool)
        rest.remove(sentence)
        return rest

    differences = []
    for n in (4, 5):
        differences += [
            mean_bleu(n, samples, lambda i: train)
            - mean_bleu(n, real, lambda i: others(train, real[i])),
            mean_bleu(n, samples, lambda i: others(samples, samples[i]))
            - mean_bleu(n, real, lambda i: others(real, real[i])),
        ]
    distance = measure("dataset-target", samples, corpus).scores["target-distance"]
    assert distance == pytest.approx(np.sqrt(np.mean(np.square(differences))), abs=1e-9)


@pytest.mark.parametrize("protocol", ["texygen", "thesis"])
@pytest.mark.parametrize("size", [100, 600, 1000])
def test_real_text_is_never_among_its_own_references(protocol, size):
    # No two sentences share a word, so any match at all is a sentence meeting itself.
    lone = [(f"a{i}", f"b{i}") for i in range(size)]
    corpus = replace(scenes(), train=replace(scenes().train, sentences=lone))
    real = evaluation_of([], corpus, protocol).real_text(256)
    for evaluation in (real, real.subsample(50)):
        assert build("metrics", "bleu").measure(evaluation).scores["bleu-2/train"] == 0
    assert build("metrics", "dataset-target").measure(real).scores == {"target-distance": 0}


def test_the_thesis_protocol_draws_256_samples_and_500_references():
    corpus = scenes(1000)
    evaluation = evaluation_of(corpus.train.sentences, corpus, "thesis")
    assert len(evaluation.samples) == 256
    assert {name: len(r) for name, r in evaluation.references.items()} == {
        "train": 500,
        "test": 125,
    }
    expected = mean_bleu(4, evaluation.samples[:20], lambda i: evaluation.references["test"])
    ours = measure("bleu", evaluation.samples[:20], corpus, "thesis").scores["bleu-4/test"]
    assert ours == pytest.approx(expected, abs=1e-9)


def test_a_file_longer_than_the_training_set_is_subsampled_for_the_target():
    fresh = scenes(2000).train.sentences[300:]
    measurement = measure("dataset-target", fresh, scenes(200))
    assert measurement.details["compared"] == "200"
    assert measurement.scores["target-distance"] < 0.05
    assert not measurement.flags
    assert not measure("self-bleu", fresh, scenes(200)).flags


@pytest.mark.parametrize("metric", ["self-bleu", "dataset-target"])
def test_repeats_are_flagged_even_when_each_is_made_distinct(metric):
    corpus = scenes()
    first = corpus.train.sentences[0]
    for samples in ([first] * 1000, [(*first, *first, str(i)) for i in range(200)]):
        assert measure(metric, samples, corpus).flags == ["mode-collapse"]


def test_coco_real_text_under_the_thesis_protocol(real_data):
    # Within three standard deviations of the mean of 20 draws.
    real = evaluation_of([], load_corpus("coco"), "thesis").real_text(256)
    scores = {
        n: v
        for m in ("bleu", "self-bleu")
        for n, v in build("metrics", m).measure(real).scores.items()
    }
    assert scores["self-bleu-4"] == pytest.approx(0.227, abs=0.042)
    assert scores["bleu-4/train"] == pytest.approx(0.282, abs=0.027)


@pytest.mark.parametrize("name", ["bleu", "self-bleu"])
def test_intervals_are_as_wide_as_new_samples_vary(name):
    references, metric = fresh_scenes(300, seed=1000), build("metrics", name)
    found = [
        metric.measure(evaluation_of(fresh_scenes(150, seed), references)) for seed in range(80)
    ]
    for score in (f"{name}-2", f"{name}-4"):
        spread = np.std([each.scores[score] for each in found], ddof=1)
        low, high = np.mean([each.intervals[score] for each in found], axis=0)
        assert high - low == pytest.approx(2 * 1.96 * spread, rel=0.4)
