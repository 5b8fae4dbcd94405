"""Scoring lists and Series from Python."""

import pandas as pd
import pytest

import textgen_bench as tgb
from support import SENTENCES, write

MIXED = [f"{a[:14]} {b[14:]}" for a, b in zip(SENTENCES, reversed(SENTENCES), strict=True)]


def test_lists_and_series_score_as_files_do(corpus_file, tmp_path):
    file = write(tmp_path / "samples.txt", MIXED)
    for against in ("dataset", "references"):
        (expected,) = tgb.score(file, **{against: corpus_file}, metrics="bleu")
        for kind in (list, pd.Series):
            found = tgb.score_texts(kind(MIXED), **{against: kind(SENTENCES)}, metrics="bleu")
            assert (found.scores, found.real, found.count) == (expected.scores, expected.real, 60)


def test_a_missing_cell_is_an_empty_sample():
    samples = pd.Series(["a b", None, float("nan"), "a b"], index=[7, 3, 9, 1])
    assert tgb.score_texts(samples, references=["a b"], metrics="bleu").scores["bleu-2"] == 0.5


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        ("a cat", "list of texts"),
        (["a", 3], "Item 2 of the samples is a int"),
        (pd.DataFrame({"text": ["a"]}), "one column"),
        ([], "no text"),
        (["a" * 20_001], "20,000 characters"),
    ],
    ids=range(5),
)
def test_what_is_no_list_of_texts_is_refused(samples, cause):
    with pytest.raises(tgb.InputError, match=cause):
        tgb.score_texts(samples, references=["a b"])


@pytest.mark.parametrize(
    "texts", [SENTENCES, pd.Series(SENTENCES), ["我们去海边"], "word " * 99], ids=range(4)
)
def test_texts_given_to_score_are_sent_to_score_texts(texts, corpus_file):
    with pytest.raises(tgb.InputError, match="score_texts"):
        tgb.score(texts, references=corpus_file)


def test_a_loaded_corpus_is_the_dataset_as_written(tmp_path):
    cased = [sentence.capitalize() for sentence in SENTENCES]
    corpus = tgb.load_corpus(write(tmp_path / "cased.txt", cased))
    assert sorted([*corpus.train, *corpus.valid, *corpus.test]) == sorted(cased)
    assert (len(corpus.valid), len(corpus.test)) == (6, 6)


def test_a_scorer_gives_each_call_what_a_new_one_would():
    corpus, other = tgb.load_corpus("scenes[size=300]"), tgb.load_corpus("scenes[size=2000]").test
    scorer = tgb.Scorer(dataset=corpus)
    for texts in (other[:160], MIXED * 3, other[:160]):
        assert scorer(texts) == tgb.score_texts(texts, dataset=corpus)


def test_a_scorer_prepares_its_real_text_once(tmp_path):
    plugin = write(
        tmp_path / "counting.py",
        [
            "import itertools, textgen_bench as tgb",
            "times = itertools.count(1)",
            "class Times(tgb.Metric):",
            "    def measure(self, evaluation):",
            "        return tgb.Measurement({'times': evaluation.prepared('x', times.__next__)})",
            "@tgb.hookimpl",
            "def tgbench_metrics(): return [tgb.MetricSpec(name='times', load=Times)]",
        ],
    )
    scorer = tgb.Scorer(references=SENTENCES, metrics="times", plugins=[plugin])
    assert [scorer(MIXED[:n]).scores["times"] for n in (5, 9, 20)] == [1, 1, 1]
