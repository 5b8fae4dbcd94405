"""The command on a row's page makes that row again."""

from pathlib import Path

import pytest

import textgen_bench as tgb
from reproducing import HOSTILE, assert_reproduces
from support import SENTENCES, TINY, write

pytestmark = pytest.mark.slow

SCENES, PAIRS = "scenes[size=100]", "scenes-pairs[size=100]"


def run(**grid):
    assert not tgb.run(tgb.Grid(preset="quick", **grid), jobs=1, progress=False).failures


def test_a_swept_variant_with_seeds_and_a_decoding(tgbench):
    how = {"options": {"ngram": {"order": [2]}}, "temperatures": [0.7, 1], "top_k": 5, "seeds": 2}
    run(models="ngram", datasets=SCENES, metrics="distinct,ppl", tokeniser="words", **how)
    assert_reproduces(tgbench, "ngram[order=2] (temperature 0.7")


def test_a_latent_model_under_the_greedy_protocol(tgbench):
    options = {"vae": TINY | {"max_epochs": 1}, "ppl": {"importance_samples": 2}}
    run(models="vae", datasets=SCENES, metrics="distinct,ppl", protocol="thesis", options=options)
    assert_reproduces(tgbench, "vae")


def test_completion_on_a_corpus_with_a_hostile_name(tgbench):
    corpus = write(Path(f"{HOSTILE}\t.txt"), SENTENCES)
    run(models="ngram", datasets=[corpus], metrics="completion", protocol="thesis")
    assert_reproduces(tgbench, "ngram", "completion")


def test_continuing_prompts(tgbench):
    run(models="ngram", datasets=SCENES, metrics="distinct", task="continuation")
    assert_reproduces(tgbench, "ngram", "continuation")


def test_responding(tgbench):
    run(models="nearest", datasets=PAIRS, metrics="corpus-bleu")
    assert_reproduces(tgbench, "nearest", "conditional")


def test_retrieval(tgbench, real_data):
    run(models="bm25[stem=true]", datasets="cranfield", metrics="retrieval")
    assert_reproduces(tgbench, "bm25", "retrieval")


@pytest.mark.parametrize("name", [HOSTILE, f"{HOSTILE}\n\x1b[31m\u202eend"])
def test_an_entered_column(tgbench, name):
    file = write(Path(f"{HOSTILE}.tsv"), ["id\tit's", *(f"1\t{s}" for s in SENTENCES)], "utf-16")
    how = {
        "encoding": "utf-16",
        "url": "https://example.org/a$(d)?raw=1&dl=1",
        "protocol": "thesis",
    }
    tgb.enter(f"./{file}:it's", name=name, dataset=SCENES, metrics="distinct", **how)
    assert_reproduces(tgbench, name)


def test_entered_responses_with_a_metrics_option(tgbench):
    file = write(Path("replies.txt"), [pair.source for pair in tgb.load_corpus(PAIRS).test])
    how = {"metrics": "corpus-bleu,sacrebleu", "options": {"sacrebleu": {"tokenize": "char"}}}
    tgb.enter(file, name="mine", dataset=PAIRS, task="conditional", **how)
    assert_reproduces(tgbench, "mine", "conditional")
