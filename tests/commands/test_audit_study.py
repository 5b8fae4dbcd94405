import os
from pathlib import Path

import numpy as np
import pytest

from support import SENTENCES, skip_without, write
from textgen_bench._commands.audit_study import audit_study, rank_correlation, rank_interval

RATINGS = ["system,fluency,dullness", "a,5,1", "b,4,2", "c,2,3", "d,3,4", "e,1,5"]


@pytest.fixture
def study(tmp_path):
    """Five systems, each of which loops more than the last."""
    for loops, name in enumerate("abcde"):
        texts = [text + " and on" * (loops + 2) for text in SENTENCES[:25]]
        write(tmp_path / "study/systems" / f"{name}.txt", texts)
    write(tmp_path / "study/ratings.csv", RATINGS)
    return tmp_path / "study"


def agreements(*arguments, **keywords):
    return {(a.score, a.rating): a for a in audit_study(*arguments, **keywords).agreements}


def test_agreement_is_spearmans_correlation_turned_so_that_better_is_higher(study):
    found = agreements(study, metrics="rep")
    # One swap of neighbours among five: 1 - 6 * 2 / (5 * 24).
    assert found["rep-2", "fluency"].spearman == pytest.approx(0.9)
    assert found["rep-2", "dullness"].spearman == pytest.approx(-1)
    low, high = found["rep-2", "dullness"].interval
    assert low == pytest.approx(-1)
    assert high > -0.5


def test_the_interval_holds_the_true_correlation_about_nineteen_times_in_twenty():
    truth = 6 / np.pi * np.arcsin(0.7 / 2)
    studies = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], (600, 12))
    intervals = [rank_interval(rank_correlation(*points.T), 12) for points in studies]
    assert np.mean([low < truth < high for low, high in intervals]) == pytest.approx(0.95, abs=0.03)


def test_the_command_needs_no_real_text(tgbench, study):
    printed = tgbench("audit", study)
    line = next(line for line in printed.out.splitlines() if line.startswith("rep-2"))
    assert line.split()[1:3] == ["lower", "+0.90"]
    found = tgbench("audit", study, "--json").json
    assert found["ratings"]["fluency"]["d"] == 3
    assert found["systems"]["a"]["count"] == 25
    assert "bleu-2" not in {each["score"] for each in found["agreements"]}


def test_a_score_that_should_be_like_real_texts_is_judged_by_its_distance(study, tmp_path):
    (study / "real.txt").write_text((study / "systems/e.txt").read_text())
    found = agreements(study, metrics="entropy")["entropy", "dullness"]
    assert (found.better, found.spearman) == ("real", pytest.approx(1))
    other = agreements(study, metrics="entropy", references=study / "systems/a.txt")
    assert other["entropy", "dullness"].spearman == pytest.approx(-1)


def test_a_score_that_ties_every_system_has_no_agreement(tgbench, study):
    for name in "abcde":
        write(study / "systems" / f"{name}.txt", [f"{name} never says a thing twice"])
    assert agreements(study, metrics="rep")["rep-2", "fluency"].spearman is None
    assert "all tied" in tgbench("audit", study, "--metrics", "rep").out


def test_ratings_as_a_spreadsheet_saves_them_give_the_same(study):
    expected = agreements(study, metrics="rep")
    lines = ["System;fluency;dullness", "real;6;0", ";;"]
    lines += [line.upper().replace(",", ";") + ",5" for line in RATINGS[1:]]
    write(study / "ratings.csv", lines, "utf-8-sig", "\r\n")
    write(study / "systems/.DS_Store", ["x"])
    assert agreements(study, metrics="rep") == expected


def test_an_unrated_system_is_named_and_left_out(tgbench, study):
    write(study / "ratings.csv", [*RATINGS[:-1], "e,,5"])
    result = tgbench("audit", study, "--metrics", "rep")
    assert "'fluency' leaves out e" in result.err
    assert "+0.80" in result.out
    assert "of 4" in result.out


def test_without_ratings_the_systems_are_only_scored(tgbench, study):
    (study / "ratings.csv").unlink()
    result = tgbench("audit", study, "--metrics", "rep")
    assert "no ratings.csv" in result.err
    assert result.out.split()[:6] == ["score", *"abcde"]


@pytest.mark.parametrize(
    ("ratings", "cause"),
    [
        ([*RATINGS, "f,1,1"], "no systems/f.txt"),
        ([*RATINGS, "a,1,1"], "line 7 rates 'a' again"),
        ([*RATINGS[:-1], "e,good,5"], "on line 6, 'fluency' is 'good'"),
        ([*RATINGS[:-1], "e,nan,5"], "'nan'"),
        (RATINGS[:4], "at least 4"),
        (["model,fluency", "a,1"], "column `system`"),
        (["system", *"abcde"], "no ratings"),
        (["system,fluency", *(f"{name},3" for name in "abcde")], "alike"),
    ],
)
def test_bad_ratings_are_refused_with_the_cause(tgbench, study, ratings, cause):
    write(study / "ratings.csv", ratings)
    assert tgbench("audit", study).refused("ratings.csv", cause)


def test_a_bad_folder_is_refused_with_the_cause(tgbench, study):
    assert tgbench("audit", study / "systems").refused("systems/NAME.txt")
    assert tgbench("audit", "elsewhere").refused("elsewhere: no such folder")
    assert tgbench("audit", study, "--dataset", "scenes").refused("--dataset is for the cheats")
    assert tgbench("audit", "--references", study / "systems/a.txt").refused("study's folder")
    write(study / "systems/a.jsonl", ['"x"'])
    assert tgbench("audit", study).refused("both the system a")


def test_forward_perplexity_agrees_with_the_raters_of_reviews():
    folder = Path(os.environ.get("TGBENCH_DATA_DIR", "")).parent / "evidence/reviews"
    if not folder.is_dir():
        skip_without("the rated studies", "put them in $TGBENCH_DATA_DIR/../evidence")
    found = agreements(folder, metrics="lm-ppl", tokeniser="texygen")["forward-ppl", "judged_real"]
    assert (found.systems, round(found.spearman, 2)) == (12, 0.87)
