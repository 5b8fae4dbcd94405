from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import ngrams
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu
from scipy.stats import entropy, wasserstein_distance

from proofs import fresh_scenes
from support import build, evaluation_of, load_corpus, scenes, sentences
from textgen_bench import Evaluation, Split, discover
from tgbench_datasets.scenes import log_probabilities
from tgbench_datasets.scenes.rules import GRAMMAR
from tgbench_metrics import sides
from tgbench_metrics.ngrams.copying import excess_share
from tgbench_metrics.ngrams.trigram import Trigrams

sentence = st.lists(st.sampled_from("abcd"), max_size=9).map(tuple)
texts = st.lists(sentence, min_size=1, max_size=7)


def evaluation(samples, against):
    return replace(evaluation_of(samples, against), oracle=log_probabilities)


def scores(name, samples, against):
    return build("metrics", name).measure(evaluation(samples, against)).scores


def counted(side, order):
    return Counter(ngram for words in side for ngram in ngrams(words, order))


@pytest.mark.slow
@given(texts, texts)
def test_counting_metrics_equal_counters_of_nltk_ngrams(samples, real):
    found = {}
    for name in ("distinct", "novelty", "ms-jaccard", "entropy", "length-divergence"):
        found |= scores(name, samples, real)
    overlaps = []
    for n in range(1, 5):
        own, other = counted(samples, n), counted(real, n)
        total = own.total() or 1
        assert found[f"distinct-{n}"] == pytest.approx(len(own) / total)
        assert found[f"novelty-{n}"] == pytest.approx(
            sum(own[g] for g in own if g not in other) / total
        )
        rates = [(own[g] / len(samples), other[g] / len(real)) for g in own | other]
        overlaps.append(sum(map(min, rates)) / (sum(map(max, rates)) or 1))
        assert found[f"ms-jaccard-{n}"] == pytest.approx(np.prod(overlaps) ** (1 / n))
    assert found["entropy"] == pytest.approx(entropy(list(counted(samples, 1).values()) or [1]))
    lengths = (list(map(len, side)) for side in (samples, real))
    assert found["length-divergence"] == pytest.approx(wasserstein_distance(*lengths))


def test_ms_jaccard_of_one_word_in_three():
    found = scores("ms-jaccard", sentences("a b"), sentences("a c"))
    assert found["ms-jaccard-1"] == pytest.approx(1 / 3)


def test_backward_bleu_holds_validation_sentences_to_the_samples():
    samples, smoothing = fresh_scenes(60), SmoothingFunction().method1
    each = [
        sentence_bleu(samples, real, smoothing_function=smoothing)
        for real in scenes().valid.sentences
    ]
    assert scores("backward-bleu", samples, scenes())["backward-bleu-4"] == pytest.approx(
        np.mean(each)
    )


def test_copy_rates():
    samples = sentences("a b c d", "a b c x", "a b x y", "")
    found = scores("copy-rate", samples, sentences("a b c d"))
    assert found == {"copy-rate": 0.25, "near-copy-rate": 0.5}


def test_only_copies_beyond_real_texts_own_are_in_excess():
    natural = np.array([1.0] * 2 + [0.0] * 8)
    assert excess_share(natural, natural) == 0
    assert excess_share(np.concatenate([natural, np.ones(10)]), natural) == pytest.approx(0.5)


def test_the_trigram_model_takes_all_rare_words_for_one():
    # With only `a </s>` counted, and four symbols, each order has kept a quarter of each count.
    unigram = 0.75 / 4
    rare, end = 0.75**2 * unigram, 0.25 / 2 + unigram
    model = Trigrams([("a",)], ["a", "b"])
    assert model.perplexity([("x",), ("y",)]) == pytest.approx((rare * end) ** -0.5)


def test_forward_perplexity_misses_a_collapse_and_reverse_perplexity_sees_it():
    corpus = scenes(1000)
    real = scores("lm-ppl", fresh_scenes(500), corpus)
    collapsed = scores("lm-ppl", corpus.train.sentences[:5] * 100, corpus)
    assert collapsed["forward-ppl"] < real["forward-ppl"]
    assert collapsed["reverse-ppl"] > 5 * real["reverse-ppl"]


@pytest.mark.parametrize(("share", "expected"), [(0, 0.5), (0.5, 0.75), (1, 1)])
def test_the_detector_reaches_the_accuracy_of_the_best_rule(share, expected):
    fresh, cut = fresh_scenes(1000), int(1000 * share)
    samples = [words[::-1] for words in fresh[:cut]] + fresh[cut:]
    found = scores("detector-accuracy", samples, scenes(1000))
    assert found["detector-accuracy"] == pytest.approx(expected, abs=0.04)


def test_oracle_nll():
    (good,) = sentences("a cook works quietly in the kitchen.")
    assert scores("oracle-nll", [good], scenes()) == pytest.approx(
        {"oracle-nll": -np.log(GRAMMAR.probability(good)) / 9, "grammatical": 1}, rel=1e-5
    )
    impossible = 2 * np.log(len(scenes().word_counts) + 1)
    assert scores("oracle-nll", [good[::-1]], scenes()) == pytest.approx(
        {"oracle-nll": impossible, "grammatical": 0}
    )


@pytest.mark.parametrize("with_dataset", [True, False])
def test_real_text_never_meets_itself(with_dataset):
    lone = [tuple(f"{letter}{i}" for letter in "abcd") for i in range(60)]
    corpus = replace(
        scenes(), train=Split(lone[:40]), valid=Split(lone[40:]), valid_from_train=True
    )
    real = evaluation([], corpus if with_dataset else lone).real_text(60)
    expected = {"copy-rate": 0, "novelty-1": 1, "ms-jaccard-1": 0, "backward-bleu-2": 0}
    for score, value in expected.items():
        (spec,) = (spec for spec in discover().metrics.values() if score in spec.scores)
        measurement = build("metrics", spec.name).measure(real)
        assert (measurement.scores[score], measurement.flags) == (value, measurement.flags[:0])


@pytest.mark.parametrize(
    "name",
    [
        s.name
        for s in discover().metrics.values()
        if s.task == "generation" and not (s.needs_model or s.requires)
    ],
)
def test_every_metric_lists_its_scores_and_survives_empty_samples(name):
    listed = discover().metrics[name].scores
    for case in (evaluation([()] * 30, scenes()), evaluation([], scenes()).real_text(200)):
        found = build("metrics", name).measure(case).scores
        assert {score.partition("/")[0] for score in found} == set(listed)
        assert np.isfinite(list(found.values())).all()


def test_metrics_that_need_no_real_text_give_the_same_without_it():
    samples = fresh_scenes(30) * 3
    for name in ("self-bleu", "distinct", "entropy", "unique-ngrams"):
        assert not discover().metrics[name].needs_real
        alone = build("metrics", name).measure(Evaluation(samples=samples))
        assert (alone.scores, alone.flags) == (scores(name, samples, scenes()), alone.flags[:0])


@pytest.mark.parametrize("against", [scenes(), scenes().train.sentences], ids=["corpus", "file"])
def test_neither_batches_nor_what_is_kept_from_earlier_samples_change_a_score(against, monkeypatch):
    names = "realism bleu self-bleu ms-jaccard distinct copy-rate novelty lm-ppl rep"
    metrics, used = [build("metrics", name) for name in names.split()], evaluation([], against)
    copies, new_words = scenes().train.sentences[:60], [("new", *s) for s in fresh_scenes(60)]
    for samples in (copies, new_words, fresh_scenes(60)[:25] * 3):
        for metric in metrics:
            metric.measure(used.real_text(len(samples)))
            with monkeypatch.context() as patched:
                patched.setattr(sides, "_BATCH_TOKENS", 100)
                again = metric.measure(replace(used, samples=samples * 5))
            fresh = metric.measure(evaluation(samples * 5, against))
            assert (again.scores, again.flags) == (pytest.approx(fresh.scores), fresh.flags)


def test_texts_that_any_model_would_repeat_are_not_called_memorised():
    corpus = load_corpus("arithmetic", size=2000)
    short = [sentence for sentence in corpus.train.sentences if len(sentence) <= 3]
    for samples, flags in ((short * 10, []), (corpus.train.sentences[:200], ["memorised"])):
        found = build("metrics", "copy-rate").measure(evaluation_of(samples, corpus))
        assert (found.scores["copy-rate"], found.flags) == (1, flags)
