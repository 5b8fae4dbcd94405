"""Files that answer test sources line by line."""

import json
from collections import defaultdict
from pathlib import Path

import pytest
import sacrebleu
from nltk.translate.bleu_score import SmoothingFunction, corpus_bleu

import textgen_bench as tgb
from support import SENTENCES, write

PAIRS = "scenes-pairs[size=200]"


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


@pytest.fixture
def menus(tmp_path):
    """Each test source has three targets of different lengths."""
    dishes = [f"{taste} {dish}" for taste in ("hot", "cold", "sweet") for dish in ("soup", "pie")]
    forms = ("we serve {} every day", "the {} is on the menu here today", "try our own {} now")
    for split, places in {"train": "abcdefgh", "valid": "i", "test": "jk"}.items():
        rows = [f"{d} at {p},{f.format(d)} at {p}" for p in places for d in dishes for f in forms]
        write(tmp_path / f"menus/{split}.csv", ["source,target", *rows])
    return "menus:source+target"


@pytest.mark.parametrize("once", [True, False])
def test_several_targets_of_a_source_are_all_used_as_sacrebleu_uses_them(tgbench, menus, once):
    targets = defaultdict(list)
    for source, target in tgb.load_corpus(menus).test:
        targets[source].append(target)
    answers = {source: f"we serve our own {source} today" for source in targets}
    lines = [answers[s] for s in targets for _ in range(1 if once else len(targets[s]))]
    flags = [write(Path("mine.txt"), lines), "--dataset", menus, "--task", "conditional"]
    (found,) = tgbench("score", *flags, "--metrics", "sacrebleu,chrf", "--json").json
    sides = list(answers.values()), list(zip(*targets.values(), strict=True))
    assert found["count"] == len(targets)
    assert found["scores"]["sacrebleu"] == pytest.approx(sacrebleu.corpus_bleu(*sides).score)
    assert found["scores"]["chrf"] == pytest.approx(sacrebleu.corpus_chrf(*sides).score)

    assert tgbench("enter", *flags, "--name", "mine").status == 0
    assert tgbench("run", "--models", "echo", "--datasets", menus).status == 0
    assert len({row.board for row in tgb.leaderboard("runs")}) == 1
    assert tgb.verify("runs", datasets=[menus], jobs=1).problems == []
