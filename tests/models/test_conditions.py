"""Samples of a class, and continuations of a prompt."""

from dataclasses import replace

import numpy as np
import pytest

import textgen_bench as tgb
from support import fitted, scenes, sentences

CLASSES = {"pets": "i saw a cat", "food": "i saw a pie", "cars": "i saw a van"}
LABELS = ["pets", "pets", "food", "cars"] * 40
SPLIT = tgb.Split(sentences(*map(CLASSES.get, LABELS)), [("X",) * 4] * 160, labels=LABELS)
CORPUS = replace(scenes(), train=SPLIT, valid=SPLIT)
THOROUGH = {"learning_rate": 0.03, "decay": 1, "max_epochs": 15, "halve_after": 15, "dropout": 0}


def learned(name, corpus=CORPUS):
    return fitted(name, corpus, **({} if name == "ngram" else THOROUGH))


@pytest.mark.parametrize("name", ["ngram", "lstm", "awd-lstm", "transformer", "vae"])
def test_a_model_writes_each_class_and_without_one_the_whole_corpus(name):
    model = learned(name)
    texts = model.sample_labelled(LABELS, 0, tgb.Decoding())
    assert np.mean([text == CLASSES[c] for c, text in zip(LABELS, texts, strict=True)]) > 0.85
    texts = model.sample(500, 0, tgb.Decoding())
    shares = [texts.count(text) / 500 for text in CLASSES.values()]
    np.testing.assert_allclose(shares, [0.5, 0.25, 0.25], atol=0.17)
    with pytest.raises(tgb.TgbenchError, match="no text of the class 'toys'"):
        model.sample_labelled(["toys"], 0, tgb.Decoding())


def test_a_label_is_never_written_or_suggested():
    model = fitted("lstm", CORPUS, max_epochs=1)
    model.network.softmax.head.linear.bias.data[model.vocabulary.labels["pets"]] = 50
    prefixes = tgb.Prefixes(known=tgb.Split([("i",)]), words=1, lengths=[4])
    texts = model.sample(20, 0, tgb.Decoding()) + model.complete(prefixes, 3)[0]
    assert set(" ".join(texts).split()) <= set(CORPUS.word_counts)


def test_a_gan_trains_as_if_there_were_no_labels():
    bare = replace(SPLIT, labels=None)
    model = fitted("seqgan", CORPUS)
    assert not isinstance(model, tgb.LabelSampler)
    assert model.weights() == fitted("seqgan", replace(CORPUS, train=bare, valid=bare)).weights()


@pytest.mark.parametrize("name", ["ngram", "lstm", "transformer", "leakgan", "relgan"])
def test_a_greedy_text_is_the_continuation_of_each_of_its_starts(name):
    model, greedy = (
        fitted(name, scenes(400), **({} if name == "ngram" else {"learning_rate": 0.03})),
        tgb.Decoding(greedy=True),
    )
    words = tuple(model.sample(1, 0, greedy)[0].split())
    cuts = [3, 1, 0, 2, 1]
    texts = model.continue_prompts([words[:cut] for cut in cuts], 0, greedy)
    for cut, text in zip(cuts, texts, strict=True):
        assert tuple(text.split()[: len(words[cut:])]) == words[cut:]
    assert len(words) > 3


@pytest.mark.parametrize("name", ["ngram", "lstm"])
def test_at_a_fixed_length_the_prompt_counts(name):
    model = fitted(name, CORPUS, fixed_length=True)
    texts = model.continue_prompts(sentences("i", "an unseen word", "a b c d e"), 0, tgb.Decoding())
    assert [len(text.split()) for text in texts] == [3, 1, 0]
