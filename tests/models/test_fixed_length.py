from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import textgen_bench as tgb
from support import TINY, TINY_GAN, fitted, scenes, sentences
from textgen_bench._plugins.choices import choose, on_dataset

NAMES = ["ngram", "lstm", "transformer", "seqgan", "leakgan", "textgan"]
TRIPLES = tgb.Split(sentences("a b a", "b b a", "a a b") * 10)
CORPUS = replace(scenes(), train=TRIPLES, valid=TRIPLES)


@pytest.mark.parametrize("name", NAMES)
def test_the_texts_of_that_length_have_all_the_probability(name):
    model = fitted(name, CORPUS, fixed_length=True)
    every = tgb.Split(list(product(["a", "b", "unseen"], repeat=3)))
    assert np.exp(-model.negative_log_likelihood(every)).sum() == pytest.approx(1, abs=1e-5)
    for decoding in (tgb.Decoding(), tgb.Decoding(temperature=5), tgb.Decoding(greedy=True)):
        assert {len(text.split()) for text in model.sample(100, 0, decoding)} == {3}


@pytest.mark.parametrize("name", ["ngram", "lstm", "seqgan"])
def test_texts_of_other_lengths_are_refused(name):
    with pytest.raises(tgb.TgbenchError, match="Set fixed_length=false"):
        fitted(name, fixed_length=True)
    with pytest.raises(tgb.TgbenchError, match="some have 2 words and some 3"):
        fitted(name, CORPUS, fixed_length=True).negative_log_likelihood(tgb.Split([("a", "b")]))


@pytest.mark.slow
def test_on_the_oracle_a_model_writes_twenty_tokens_unless_told_otherwise(tmp_path):
    grid = tgb.Grid(
        models=["ngram", "lstm", "maligan", "maligan[fixed_length=false]"],
        datasets=["oracle[size=100]"],
        metrics=["oracle-nll", "pretrained"],
        protocol="texygen",
        preset="quick",
        options={"all": TINY, "gans": TINY_GAN},
    )
    rows = tgb.run(grid, out=tmp_path, jobs=1, progress=False).rows
    (free,) = (row for row in rows if "fixed_length" in row.model)
    assert max(free.scores["grammatical"], free.scores["pretrained-grammatical"]) < 0.5
    assert [row.scores["grammatical"] for row in rows if row is not free] == [1] * 4


def test_the_option_is_in_no_record_until_it_is_set():
    spec = tgb.discover().models["lstm"]
    assert "fixed_length" not in choose(spec, "cpu", {}).values
    assert on_dataset(choose(spec, "cpu", {}), "cpu", "oracle").values["fixed_length"] is True
