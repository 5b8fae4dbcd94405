"""A file of samples as a row."""

import hashlib
import json
from pathlib import Path

import pytest

import textgen_bench as tgb
from support import BLEU, SENTENCES, write

SCENES = "scenes[size=300]"


MIXED = [f"{a[:14]} {b[14:]}" for a, b in zip(SENTENCES, reversed(SENTENCES), strict=True)]


@pytest.fixture
def enter(tgbench, tmp_path):
    def call(lines, *flags):
        write(tmp_path / "mine.txt", lines)
        common = ["--name", "mine", "--dataset", SCENES, "--metrics", BLEU, "--format", "json"]
        return tgbench("enter", "mine.txt", *common, *flags)

    return call


@pytest.mark.parametrize("protocol", ["tuned", "texygen", "thesis"])
def test_an_entered_file_scores_as_it_does_alone_and_shares_the_board(enter, tgbench, protocol):
    flags = ["--metrics", BLEU, "--protocol", protocol]
    tgbench("run", "--models", "ngram", "--datasets", SCENES, *flags)
    rows = enter(SENTENCES * 5, *flags).json
    (alone,) = tgbench("score", "mine.txt", "--dataset", SCENES, *flags, "--json").json
    assert [(row["model"], row["rank"]) for row in rows] == [
        ("real-text", None),
        ("ngram", 1),
        ("mine (imported)", 2),
    ]
    assert (rows[2]["scores"], rows[2]["flags"]) == (alone["scores"], alone["flags"])


def test_a_published_file_is_cited_and_not_copied(enter, tmp_path):
    assert (
        enter(SENTENCES * 5, "--url", "https://example.org/a.txt").json[1]["model"]
        == "mine (published)"
    )
    tgb.publish("runs", "boards")
    (path,) = tmp_path.glob("boards/*/*/mine*/*.json*")
    checksum = hashlib.sha256((tmp_path / "mine.txt").read_bytes()).hexdigest()
    assert json.loads(path.read_text())["origin"] == {
        "name": "mine.txt",
        "column": None,
        "encoding": None,
        "url": "https://example.org/a.txt",
        "sha256": checksum,
        "labels": [],
        "cleaned": True,
    }


def test_a_file_of_another_size_is_ranked_apart(enter):
    result = enter(SENTENCES)
    assert len({row["board"] for row in result.json}) == 2
    assert "ranked apart" in result.err


def test_entering_refuses_bad_input(enter):
    assert enter([]).refused("mine.txt", "empty")
    assert enter(SENTENCES, "--metrics", "ppl").refused("trained model")
    assert enter(SENTENCES, "--url", "javascript:1").refused("web address")


def test_too_many_samples_are_refused_as_they_are_entered(tgbench, corpus_file, tmp_path):
    many = write(tmp_path / "many.txt", ["a"] * 100_001)
    assert tgbench("enter", many, "--name", "x", "--dataset", corpus_file).refused("100,000")
    assert not Path("runs").exists()


def test_counts_that_differ_a_little_compare_as_they_are(tgbench, tmp_path):
    data, lines = "scenes[size=400]", tgb.load_corpus("scenes[size=2000]").test
    more = write(tmp_path / "more.txt", lines[:150])
    tgb.enter(more, name="more", dataset=data, metrics=BLEU)
    stored = {path: path.read_bytes() for path in Path("runs").rglob("record.json")}
    fewer = write(tmp_path / "fewer.txt", lines[:146])
    rows = tgb.enter(fewer, name="fewer", dataset=data, metrics=BLEU)
    assert len({row.board for row in rows if not row.is_reference}) == 1
    assert all(path.read_bytes() == data for path, data in stored.items())


@pytest.mark.parametrize(
    "url",
    [
        "https://bob:hunter2@example.org/s.txt",
        "https://hunter2@example.org/s.txt",
        "https://example.org/s.txt?token=hunter2",
        "https://example.org/s.txt?dl=1&X-Amz-Signature=hunter2",
        "https://example.org/s.txt#key=hunter2",
        "https://example.org/s.txt;jsessionid=hunter2",
        "ftp://bob:hunter2@example.org/s.txt",
    ],
)
def test_an_address_with_credentials_is_refused_and_not_repeated(enter, url):
    result = enter(SENTENCES, "--url", url)
    assert result.refused("--url") and "hunter2" not in result.err
    assert not Path("runs").exists()


def test_an_address_may_ask_for_a_download(enter):
    assert enter(SENTENCES, "--url", "https://example.org/@me/s.txt?download=true").status == 0


def test_a_records_own_samples_are_read_with_their_dataset(tgbench, corpus_file, tmp_path):
    file = write(tmp_path / "mine.txt", [*SENTENCES[:20], *MIXED[:20]])
    rows = tgb.enter(file, name="mine", dataset=corpus_file, metrics="self-bleu")
    (stored,) = tmp_path.glob("runs/results/*/*/mine*/samples.jsonl.gz")
    (found,) = tgb.score(stored, dataset=corpus_file, metrics="self-bleu")
    assert found.scores == next(row for row in rows if row.model != "real-text").scores
    assert tgbench("score", stored, "--dataset", "scenes").refused("corpus.txt")
