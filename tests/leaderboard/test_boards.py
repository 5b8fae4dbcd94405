import csv
import gzip
import io
import json
from pathlib import Path

import pytest

import textgen_bench as tgb
from support import BLEU, SENTENCES, TOYS, measured, record
from textgen_bench._leaderboard.boards import rank_records
from textgen_bench._site.pages import is_current, is_of_this_release, leftovers, pages_of
from textgen_bench._site.settings import read_settings
from textgen_bench._store.records import board_folder, read_record, record_folders, row_folder


def test_ranks_are_places_and_only_some_flags_lower_them():
    rows = rank_records(
        [
            measured("copier", 0.01, flags=["mode-collapse"]),
            measured("far", 0.3),
            measured("deaf", 0.1, flags=["posterior-collapse"]),
            measured("twin", 0.1),
            record("unscored", 0, scores={}),
        ]
    )
    expected = [("deaf", 1), ("twin", 2), ("far", 3), ("copier", 4), ("unscored", None)]
    assert [(row.model, row.rank) for row in rows] == expected


def test_seeds_are_averaged_and_any_seed_flags_the_row():
    (row,) = rank_records([record("a", 0.1, seed=1, flags=["mode-collapse"]), record("a", 0.3)])
    assert (row.seeds, row.flags) == ([0, 1], ["mode-collapse"])
    assert row.scores == pytest.approx({"target-distance": 0.2})


def test_seeds_of_older_code_stay_out_of_the_mean(caplog):
    (row,) = rank_records([record("a", 0.9, seed=1, recipe="old"), record("a", 0.3)])
    assert (row.seeds, row.scores) == ([0], {"target-distance": 0.3})
    assert "seed 1, is left out" in caplog.text


@pytest.mark.parametrize(
    ("change", "boards"),
    [
        ({"sample_count": 9_600}, 1),
        ({"metrics": {"dataset-target": "1", "ppl": "1"}}, 1),
        ({"sample_count": 9_400}, 2),
        ({"protocol": "thesis"}, 2),
        ({"data": "other references"}, 2),
        ({"metrics": {"dataset-target": "2"}}, 2),
    ],
)
def test_only_comparable_rows_share_a_ranking(change, boards):
    rows = rank_records([measured("a", 0.1), measured("b", 0.2, **change)])
    assert len({row.board for row in rows}) == boards
    assert sum(row.rank == 1 for row in rows) == boards


HOSTILE = "=1+1|<b>*x*_[y](z)&50%\\\x1b[31m\n"


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("table", r"=1+1|<b>*x*_[y](z)&50%\\x1b[31m\n"),
        ("md", r"=1+1\|&lt;b&gt;\*x\*\_\[y\](z)&amp;50%\\\\x1b\[31m\\n"),
        (
            "latex",
            r"=1+1\textbar{}\textless{}b\textgreater{}{*}x{*}\_{[}y{]}(z)\&50\%\textbackslash",
        ),
        ("csv", "'=1+1|"),
    ],
)
def test_users_text_stays_text(format, expected):
    fields = {"dataset": HOSTILE, "notes": [HOSTILE], "scores": {HOSTILE: 1}, "headline": [HOSTILE]}
    text = tgb.render(rank_records([record(HOSTILE, 0, **fields)]), format)
    assert text.count(expected) >= 4
    assert "\x1b" not in text


def test_a_name_that_looks_like_a_number_is_left_alone():
    assert "1e5" in tgb.render(rank_records([record("1e5", 0.1)]))


@pytest.mark.parametrize(
    ("mean", "shown"), [(0.5, "0.500 ± 0.635"), (500, "500.0 ± 635.3"), (5e29, "5.0e+29 ± 6.4e+29")]
)
def test_a_score_and_its_interval_are_short_at_any_size(mean, shown):
    # Two seeds a tenth either side of the mean, and Student's t for one degree of freedom: 12.706.
    rows = rank_records([record("a", 0.9 * mean), record("a", 1.1 * mean, seed=1)])
    assert shown in tgb.render(rows, "md")


def test_csv_and_json_are_unrounded():
    rows = rank_records([measured("a,b", 1 / 3), record("c", 0, scores={"other": -2.5})])
    first, second = csv.DictReader(io.StringIO(tgb.render(rows, "csv")))
    assert (first["rank"], first["model"], float(first["target-distance"])) == ("1", "a,b", 1 / 3)
    assert (second["rank"], second["target-distance"], second["other"]) == ("", "", "-2.5")
    assert json.loads(tgb.render(rows, "json"))[0]["scores"] == {"target-distance": 1 / 3}


@pytest.mark.parametrize("name", ["../../etc", "/", "..", "", "A", "x" * 500, "日本語"])
def test_a_name_never_chooses_a_path(name):
    path = board_folder(name, name, "generation", "texygen", "cpu") / row_folder(name, 0)
    assert len(path.parts) == 4
    assert all(part.replace("-", "").isalnum() and len(part) < 100 for part in path.parts)
    assert row_folder(name, 0) != row_folder("a", 0)


@pytest.fixture
def published(tgbench, corpus_file, tmp_path):
    assert (
        tgbench(
            "run", "--plugin", TOYS, "--models", "toy", "--metrics", BLEU, "--datasets", corpus_file
        ).status
        == 0
    )
    assert tgbench("publish", "runs", "--to", "boards", "--with-samples").status == 0
    return tmp_path / "boards"


def test_a_published_folder_gives_the_same_board(published, tgbench, tmp_path):
    assert tgb.leaderboard(published) == tgb.leaderboard(tmp_path / "runs")
    page = (published / "README.md").read_text()
    assert tgbench("leaderboard", published, "--format", "md").out in page
    assert (published / page.rpartition("](")[2].strip(")\n") / "README.md").is_file()
    assert str(tmp_path) not in "".join(path.read_text() for path in published.rglob("*.json"))


def test_no_corpus_text_is_published(published):
    lines = [
        json.loads(line)
        for path in published.rglob("samples.jsonl.gz")
        for line in gzip.decompress(path.read_bytes()).splitlines()
    ]
    texts = {tgb.tokenise(line["text"]) for line in lines if "text" in line}
    assert len(lines) == 2 * 54
    assert texts
    assert not texts & {tgb.tokenise(sentence) for sentence in SENTENCES}


def test_publishing_adds_to_what_is_there(published, tgbench, corpus_file):
    tgbench(
        "run", "--models", "ngram", "--metrics", BLEU, "--datasets", corpus_file, "--out", "more"
    )
    tgbench("publish", "more", "--to", published)
    assert {row.model for row in tgb.leaderboard(published)} == {"real-text", "toy", "ngram"}


def test_publishing_never_replaces_a_page_of_the_users(published, tgbench, tmp_path):
    assert tgbench("publish", "runs", "--to", ".").refused("runs lies within")
    (tmp_path / "README.md").write_text("Mine")
    assert tgbench("publish", "runs", "--to", ".").refused("README.md")
    assert (tmp_path / "README.md").read_text() == "Mine"


def test_damaged_and_newer_records_are_named(published, tgbench):
    path = next(published.glob("*/*/toy/*/record.json"))
    text = path.read_text()
    path.write_text(text[:50])
    result = tgbench("leaderboard", published)
    assert f"{path} is damaged" in result.err
    assert "real-text" in result.out
    assert tgbench("publish", published, "--to", "elsewhere").status == 2
    path.write_text(text.replace('"format": ', '"format": 9'))
    assert tgbench("leaderboard", published).refused("newer tgbench")


def test_a_folder_without_results_is_refused(tgbench):
    assert tgbench("leaderboard", "nowhere").refused("nowhere", "no results")


@pytest.mark.slow
def test_the_published_leaderboards_open_with_their_scores_and_addresses():
    folder = Path(__file__).parents[2] / "leaderboards"
    records = {path: read_record(path) for path in record_folders(folder)}
    pages = pages_of(records, read_settings(folder))
    assert len(pages) > 20
    for path in folder.glob("*/*/*-*.json"):
        then, now = json.loads(path.read_bytes()), json.loads(pages[path.relative_to(folder)])
        scores = {(row["board"], row["model"]): row["scores"] for row in now}
        assert len(then) == len(scores)
        for row in then:
            assert scores[row["board"], row["model"]] == pytest.approx(row["scores"])
    if is_of_this_release(folder):
        assert leftovers(folder, pages) == []
        assert [page for page in pages if not is_current(folder / page, pages[page])] == []
    assert sum(path.stat().st_size for path in folder.rglob("*")) < 70e6


def test_two_copies_of_a_seed_count_once():
    (row,) = rank_records([record("a", 0.9), record("a", 0.3)])
    assert (row.seeds, row.scores, row.intervals) == ([0], {"target-distance": 0.3}, {})


def test_a_board_without_realism_ranks_by_its_first_headline_score():
    rows = rank_records(
        [measured(m, 0, scores={"own": v}, headline=["own"]) for m, v in (("a", 1), ("b", 2))]
    )
    assert [(row.model, row.rank, row.ranked_by) for row in rows] == [
        ("b", 1, "own"),
        ("a", 2, "own"),
    ]
