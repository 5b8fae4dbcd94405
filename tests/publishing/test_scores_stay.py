"""Publishing takes no score away."""

import shutil
from pathlib import Path

import pytest

import textgen_bench as tgb
from publishing.sites import RELEASES, change, files_in, holds, records_in
from support import SENTENCES, record, write
from textgen_bench._store.disk import write_document
from textgen_bench._store.documents import Rating
from textgen_bench._store.records import RECORD, place_of, read_record

SCENES = "scenes[size=100]"
BOARDS = Path(__file__).parents[2] / "leaderboards"


def enter(out, metrics, name="mine", lines=SENTENCES[:50], dataset=SCENES, **more):
    how = {"dataset": dataset, "metrics": metrics, "protocol": "texygen", "out": out}
    tgb.enter(write(Path(f"{name}.txt"), lines), name=name, **how, **more)


def scores_in(folder):
    return {row.model: row.scores for row in tgb.leaderboard(folder)}


def test_a_submission_leaves_every_other_record_as_it_was(tgbench):
    enter("theirs", "bleu,entropy,distinct", "theirs")
    tgb.publish("theirs", "site")
    before = files_in("site", "*.json*")
    enter("mine", "bleu", lines=SENTENCES[10:])
    tgb.publish("mine", "site")
    after = files_in("site", "*.json*")
    assert all(after[name] == data for name, data in before.items() if "record." in name)
    assert "mine (imported)" in scores_in("site") and holds("site", SCENES)


@pytest.mark.parametrize("second", [{}, {"with_samples": True}])
@pytest.mark.parametrize("first", [{}, {"with_samples": True}])
@pytest.mark.parametrize("dataset", [SCENES, "corpus.txt"])
def test_the_scores_of_the_same_samples_are_merged(tgbench, corpus_file, dataset, first, second):
    lines = [f"well, {text} so there" for text in SENTENCES[:50]]
    for out, metrics, how in (("one", "bleu,entropy", first), ("two", "bleu,distinct", second)):
        enter(out, metrics, lines=lines, dataset=dataset)
        tgb.publish(out, "site", **how)
    one, two = scores_in("one"), scores_in("two")
    assert scores_in("site") == {model: one[model] | two[model] for model in one}
    assert holds("site", dataset)
    for each in records_in("site").values():
        assert each.descriptions.by_score().keys() == each.scores.keys()


@pytest.mark.slow
def test_a_run_with_fewer_metrics_erases_nothing(tgbench):
    run = ["run", "--models", "ngram", "--datasets", SCENES, "--protocol", "texygen"]
    for out, metrics in (("full", "realism,bleu,ppl"), ("fewer", "bleu")):
        tgbench(*run, "--metrics", metrics, "--out", out)
    tgb.publish("full", "site")
    before = files_in("site")
    assert tgbench("publish", "fewer", "--to", "site").status == 0
    assert files_in("site") == before


def test_other_samples_with_fewer_scores_need_replace(tgbench):
    enter("one", "bleu,entropy")
    tgb.publish("one", "site")
    before = files_in("site")
    enter("two", "bleu", lines=SENTENCES[10:])
    enter("two", "bleu", "another")
    assert tgbench("publish", "two", "--to", "site").refused("mine (imp", "entropy", "--replace")
    assert files_in("site") == before
    assert tgbench("publish", "two", "--to", "site", "--replace").status == 0
    now = scores_in("site")
    assert now["mine (imported)"] == scores_in("two")["mine (imported)"]
    assert "entropy" in now["real-text"] and holds("site", SCENES)


def test_other_samples_with_the_same_scores_replace_their_row(tgbench):
    for out, lines in (("one", SENTENCES[:50]), ("two", SENTENCES[10:])):
        enter(out, "bleu", lines=lines)
        tgb.publish(out, "site")
    assert scores_in("site") == scores_in("two") != scores_in("one")


def test_a_metric_keeps_its_published_options_and_its_later_version(tgbench):
    enter("one", "bleu,entropy")
    tgb.publish("one", "site")
    (row,) = Path("site").glob("*/*/mine*")
    versions = read_record(row).metrics | {"entropy": "99"}
    change(row, metrics=versions, metric_options={"bleu": {"order": 9}})
    assert "--replace" in tgbench("publish", "one", "--to", "site").err
    assert (read_record(row).metrics, [*read_record(row).metric_options]) == (versions, ["bleu"])
    tgb.publish("one", "site", replace=True)
    assert (read_record(row).metrics, read_record(row).metric_options) == (versions, {})


def test_real_text_keeps_an_older_version_while_other_rows_rank_beside_it(tgbench, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASES / "1403faa", Path("release").resolve()))
    (real,) = Path("published").glob("corpus*/generation*/real-text")
    before = files_in(real, "*.json*")
    how = {"dataset": "corpus.txt", "preset": "quick", "protocol": "texygen", "metrics": "realism"}
    tgb.enter("samples.txt", name="elsewhere", **how)
    for row in Path("runs/results").glob("corpus*/generation*/*"):
        if row.name != "ngram":
            shutil.copytree(row, Path("submitted", row.name))
    assert "rescore" in tgbench("publish", "submitted", "--to", "published", "--allow-leaks").err
    assert files_in(real, "*.json*") == before
    shutil.rmtree(real.with_name("ngram"))
    tgb.publish("submitted", "published", allow_leaks=True)
    assert read_record(real).metrics == read_record(Path("submitted/real-text")).metrics
    assert files_in(real, "*.json*") != before


def test_ratings_count_as_a_score(tgbench):
    enter("one", "bleu")
    tgb.publish("one", "site")
    (row,) = Path("site").glob("*/*/mine*")
    change(row, ratings=[Rating(sheet="a", response=0, value=3)])
    tgb.publish("one", "site")
    assert read_record(row).ratings
    enter("two", "bleu", lines=SENTENCES[10:])
    assert tgbench("publish", "two", "--to", "site").refused("human-fluency")


def test_a_seed_that_would_go_is_held_to_the_same_rule(tgbench):
    old = record("m", 0.1, seed=1, public=True, scores={"target-distance": 0.1, "other": 1})
    for folder, made in (("one", old), ("two", record("m", 0.2, recipe="new", public=True))):
        write_document(folder / place_of(made) / RECORD, made)
    tgb.publish("one", "site")
    assert tgbench("publish", "two", "--to", "site").refused("m on own", "other", "--replace")


@pytest.mark.slow
def test_the_manuals_submission_loses_no_score_of_the_published_boards(real_data, tgbench):
    board = max(BOARDS.glob("coco-*/generation-t[eu]*-cpu"))
    protocol = board.name.split("-")[1]
    for row in ("real-text", "ngram"):
        shutil.copytree(board / row, Path("site", board.parent.name, board.name, row))
    before = records_in("site")
    lines = [text.replace("a ", "one ") for text in tgb.load_corpus("coco").test]
    how = {"dataset": "coco", "metrics": "distinct", "protocol": protocol, "out": "mine"}
    tgb.enter(write(Path("mine.txt"), lines), name="mine", **how)
    tgb.publish("mine", "site")
    after = records_in("site")
    assert len(after) == len(before) + 1
    for path, old in before.items():
        assert old == after[path]
