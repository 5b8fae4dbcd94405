"""Outputs that were made elsewhere: in a notebook, for a conditional task, at other counts."""

import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.bleu_score import SmoothingFunction, corpus_bleu

import textgen_bench as tgb
from support import BLEU, SENTENCES, write
from textgen_bench._store.disk import write_document
from textgen_bench._store.records import read_record
from textgen_bench._store.spelling import Spelling

PAIRS = "scenes-pairs[size=200]"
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


def test_score_shows_a_few_scores_beside_real_text_and_warns_of_sizes(
    tgbench, corpus_file, tmp_path
):
    files = [write(tmp_path / f"{count}.txt", MIXED[:count]) for count in (50, 30)]
    result = tgbench("score", *files, "--dataset", corpus_file)
    header, _, *lines = result.out.splitlines()
    assert header.split()[:2] + header.split()[-2:] == ["score", "better", "real", "text"]
    assert ["samples", "50", "30"] in map(str.split, lines)
    assert len(lines) < 16
    assert lines[-1].startswith("To see why, run: tgbench diagnose")
    assert "from 30 to 50 samples" in result.err
    assert "novelty-4" in tgbench("score", files[0], "--dataset", corpus_file, "--all-scores").out


def test_exported_sources_are_answered_line_by_line(tgbench, tmp_path):
    sources = tgbench("data", "export", PAIRS, "--split", "test").out.splitlines()
    targets = tgbench("data", "export", PAIRS, "--split", "test", "--targets").out.splitlines()
    assert list(map(tgb.Pair, sources, targets)) == tgb.load_corpus(PAIRS).test
    answers = [target if i % 2 else sources[i] for i, target in enumerate(targets)]
    flags = [write(tmp_path / "mine.txt", answers), "--dataset", PAIRS, "--task", "conditional"]
    (scored,) = tgbench("score", *flags, "--json").json
    expected = corpus_bleu(
        [[target.split()] for target in targets],
        [answer.split() for answer in answers],
        (0.5, 0.5),
        SmoothingFunction().method1,
    )
    assert (scored["scores"]["corpus-bleu-2/map"], scored["count"]) == (pytest.approx(expected), 25)

    assert tgbench("run", "--models", "echo", "--datasets", PAIRS).status == 0
    mine, echo = tgbench("enter", *flags, "--name", "mine", "--format", "json").json
    assert (mine["task"], mine["board"], mine["rank"]) == ("conditional", echo["board"], 1)
    assert mine["scores"].items() >= scored["scores"].items()
    assert "distinct-2/source" not in scored["scores"]
    assert tgb.verify("runs", jobs=1).problems == []


def test_blank_answers_count_even_at_the_end(tgbench, tmp_path):
    answers = write(tmp_path / "mine.txt", ["what ?"] * 23 + ["", ""])
    result = tgbench("score", answers, "--dataset", PAIRS, "--task", "conditional", "--json")
    assert result.json[0]["count"] == 25
    assert "2 of 25 samples are empty" in result.err


@pytest.mark.parametrize("command", [["score"], ["enter", "--name", "x"]])
def test_a_wrong_line_count_or_dataset_is_refused_and_a_missing_task_is_named(
    tgbench, tmp_path, command
):
    call = [*command, write(tmp_path / "mine.txt", SENTENCES[:24]), "--dataset"]
    assert tgbench(*call, PAIRS, "--task", "conditional").refused("24 lines", "25 sources")
    assert tgbench(*call, "scenes", "--task", "conditional").refused("--task conditional")
    assert not list(tmp_path.rglob("record.json"))
    result = tgbench(*call, PAIRS, "--metrics", "bleu")
    assert (result.status, "give --task conditional" in result.err) == (0, True)


def test_quick_asks_a_responder_for_a_few_hundred_outputs(tgbench, tmp_path):
    flags = "--models echo --datasets scenes-pairs --preset quick --metrics corpus-bleu".split()
    assert tgbench("run", *flags).status == 0
    (record,) = tmp_path.rglob("record.json")
    assert json.loads(record.read_bytes())["sample_count"] == 2 * 150 + 9 * 10


def test_too_many_samples_are_refused_as_they_are_entered(tgbench, corpus_file, tmp_path):
    many = write(tmp_path / "many.txt", ["a"] * 100_001)
    assert tgbench("enter", many, "--name", "x", "--dataset", corpus_file).refused("100,000")
    assert not Path("runs").exists()


def test_counts_that_differ_a_little_are_compared_at_the_smaller(tgbench, tmp_path):
    data, lines = "scenes[size=400]", tgb.load_corpus("scenes[size=2000]").test
    for count in (150, 148):
        file = write(tmp_path / f"{count}.txt", lines[:count])
        rows = {
            row.model: row for row in tgb.enter(file, name=f"n{count}", dataset=data, metrics=BLEU)
        }
    more, fewer = rows["n150 (imported)"], rows["n148 (imported)"]
    assert more.board == fewer.board
    drawn = tgb.Evaluation(samples=lines[:150]).subsample(148).samples
    expected = tgb.score_texts(drawn, dataset=data, metrics="self-bleu").scores["self-bleu-4"]
    assert more.scores["self-bleu-4"] == expected
    assert tgb.verify("runs", jobs=1).problems == []

    (path,) = Path("runs").glob("results/*/*/n150*/record.json")
    record = read_record(path.parent)
    record.at_count[148].scores["self-bleu-4"] = 0
    write_document(path, record)
    differing, impossible = tgb.verify("runs", jobs=1).problems
    assert "at 148 samples, self-bleu-4 is 0 in the record" in differing
    assert "outside its own interval" in impossible


@given(st.text("aAßİǅ .'“"), st.text("aAßİǅ .'“"))
def test_a_spelling_restores_any_text(joined, text):
    assert Spelling.between(joined, text).of(joined) == text


def test_a_records_own_samples_are_read_with_their_dataset(tgbench, corpus_file, tmp_path):
    file = write(tmp_path / "mine.txt", [*SENTENCES[:20], *MIXED[:20]])
    rows = tgb.enter(file, name="mine", dataset=corpus_file, metrics="self-bleu")
    (stored,) = tmp_path.glob("runs/results/*/*/mine*/samples.jsonl.gz")
    (found,) = tgb.score(stored, dataset=corpus_file, metrics="self-bleu")
    assert found.scores == next(row for row in rows if row.model != "real-text").scores
    assert tgbench("score", stored, "--dataset", "scenes").refused("corpus.txt")
