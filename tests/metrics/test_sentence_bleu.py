import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

from support import scenes, sentences
from textgen_bench.text import Numbering
from tgbench_metrics.bleu.sentence import References
from tgbench_metrics.bleu.sentence import self_bleu as among_themselves

# Few words make for many matches, repeats and ties.
sentence = st.lists(st.sampled_from("abc"), max_size=9).map(tuple)


def bleu(samples, references, own=()):
    numbering = Numbering(references)
    return References(numbering.real(references)).bleu(numbering.samples(samples), own)


def self_bleu(samples):
    return among_themselves(Numbering([]).samples(samples))


def nltk_bleu(sample, references):
    smoothing = SmoothingFunction().method1
    return [sentence_bleu(references, sample, [1 / n] * n, smoothing) for n in range(2, 6)]


def without(items, index):
    return [item for i, item in enumerate(items) if i != index]


def assert_equal(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9)


@settings(max_examples=300)
@given(st.lists(sentence, min_size=1, max_size=6), st.lists(sentence, min_size=1, max_size=6))
def test_bleu_equals_nltk(samples, references):
    assert_equal(bleu(samples, references), [nltk_bleu(s, references) for s in samples])


@settings(max_examples=300)
@given(st.lists(sentence, min_size=2, max_size=8))
def test_self_bleu_equals_nltk(samples):
    expected = [nltk_bleu(s, without(samples, i)) for i, s in enumerate(samples)]
    assert_equal(self_bleu(samples), expected)


@given(st.lists(sentence, min_size=2, max_size=6), sentence)
def test_a_sample_drawn_from_the_references_is_not_held_to_itself(references, other):
    expected = [nltk_bleu(other, references), nltk_bleu(references[1], without(references, 1))]
    assert_equal(bleu([other, references[1]], references, {1: 1}), expected)


@settings(max_examples=200)
@given(st.lists(sentence, min_size=2, max_size=6), st.lists(sentence, min_size=1, max_size=3))
def test_own_references_and_other_samples_mix(references, others):
    expected = [nltk_bleu(s, without(references, i)) for i, s in enumerate(references)]
    expected += [nltk_bleu(other, references) for other in others]
    own = {place: place for place in range(len(references))}
    assert_equal(bleu([*references, *others], references, own), expected)


def test_captions_equal_nltk():
    corpus = scenes()
    samples, references = corpus.valid.sentences, corpus.train.sentences
    assert_equal(bleu(samples, references), [nltk_bleu(s, references) for s in samples])


@pytest.mark.parametrize(
    ("sample", "reference", "expected"),
    [("5 6 1 2", "1 2 3 4", 0.4082), ("5 6 8 1", "1 2 3 4", 0.0913), ("a", "a b", 0.1163)],
)
def test_orders_without_matches_are_smoothed(sample, reference, expected):
    assert bleu(sentences(sample), sentences(reference))[0, 0] == pytest.approx(expected, abs=5e-5)


def test_a_sample_is_not_its_own_reference():
    assert self_bleu(sentences("a b c", "a b d"))[:, 0].mean() == pytest.approx(0.5774, abs=5e-5)


@pytest.mark.slow
def test_seventy_thousand_long_references_complete():
    words = np.array([f"w{i}" for i in range(30_000)], dtype=object)
    drawn = np.random.default_rng(0).integers(len(words), size=(70_000, 200))
    references = list(map(tuple, words[drawn].tolist()))
    assert_equal(bleu([references[-1]], references), [[1, 1, 1, 1]])


def test_counts_past_a_byte_are_clipped_exactly():
    references, sample = [("a",) * 300, ("a",) * 255 + ("b",) * 145], ("a",) * 350
    assert_equal(bleu([sample], references), [nltk_bleu(sample, references)])
