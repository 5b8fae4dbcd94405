"""The protocol `tuned`: each model at its best temperature."""

import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgen_bench as tgb
from support import SENTENCES, TOYS, write
from textgen_bench._leaderboard.boards import read_records
from textgen_bench._scoring.tuning import best_temperature

MISTUNED = """
from dataclasses import replace

import textgen_bench as tgb

Ngram = tgb.discover().models["ngram"]


class Options(Ngram.options):
    unused_in_training = frozenset({"heat"})
    heat: float = 1


class Mistuned(Ngram.resolve()):
    def sample(self, count, seed, decoding):
        with open("draws.log", "a") as log:
            log.write(f"{seed}\\n")
        heated = replace(decoding, temperature=decoding.temperature * self.options.heat)
        return super().sample(count, seed, heated)


@tgb.hookimpl
def tgbench_models():
    return [tgb.ModelSpec(name="mistuned", load=Mistuned, options=Options)]
"""


def record_of(model, protocol="tuned"):
    records = read_records(Path("runs")).values()
    (found,) = (each for each in records if (each.model, each.protocol) == (model, protocol))
    return found


@given(st.floats(0.3, 3.5), st.floats(0.05, 0.5))
def test_the_search_finds_a_narrow_peak_that_falls_faster_on_the_cold_side(peak, width):
    tried = []

    def merit(temperature):
        tried.append(temperature)
        away = math.log(temperature / peak) / width
        return 1 / (1 + away**2 * (2 if away < 0 else 1))

    assert best_temperature(merit, 0.03) == pytest.approx(peak, rel=0.015)
    assert len(tried) <= (8 if abs(peak - 1) < 0.04 else 18)


def test_the_search_crosses_a_floor_and_stays_at_one_where_all_is_flat():
    assert best_temperature(lambda t: max(0, 0.5 - abs(t - 2)), 0.03) == pytest.approx(2, rel=0.02)
    assert best_temperature(lambda t: 0, 0.03) == 1
    assert best_temperature(lambda t: t, 0.03) == 4


@pytest.mark.slow
def test_a_model_that_runs_cold_or_hot_scores_as_itself(tgbench):
    plugin = write(Path("mistuned.py"), [MISTUNED])
    how = {"datasets": "scenes", "metrics": "realism", "plugins": [plugin]}
    grid = tgb.Grid(models="mistuned", options={"mistuned": {"heat": [0.8, 1, 1.2]}}, **how)
    rows = {row.model: row for row in tgb.run(grid, jobs=1, progress=False).rows}
    plain = record_of("mistuned")
    for heat in (0.8, 1.2):
        name = f"mistuned[heat={heat}]"
        assert rows[name].scores["realism"] == pytest.approx(plain.scores["realism"], rel=0.05)
        effective = record_of(name).decoding.temperature * heat
        assert effective == pytest.approx(plain.decoding.temperature, rel=0.1)


def test_the_search_has_its_own_draws_and_never_reads_the_test_text(tgbench):
    plugin, texts = write(Path("mistuned.py"), [MISTUNED]), tgb.load_corpus("scenes[size=200]")
    write(Path("own/train.txt"), texts.train)
    write(Path("own/valid.txt"), texts.valid)
    found = []
    for test in (texts.test, SENTENCES):
        write(Path("own/test.txt"), test)
        grid = tgb.Grid(models="mistuned", datasets="own", metrics="bleu", plugins=[plugin])
        tgb.run(grid, out=f"{len(found)}/runs", jobs=1, progress=False)
        records = read_records(Path(f"{len(found)}/runs")).values()
        found += [record for record in records if record.tuning]
    one, other = found
    assert (one.tuning, one.decoding) == (other.tuning, other.decoding)
    assert one.tuning.score == "realism" and len(one.tuning.curve) >= 5
    *searched, scored = Path("draws.log").read_text().split()[: len(one.tuning.curve) + 1]
    assert scored == "0" and scored not in searched


def test_one_set_of_weights_serves_every_protocol_and_a_search_runs_once(tgbench):
    plugin = write(Path("mistuned.py"), [MISTUNED])
    run = ["run", "--plugin", plugin, "--models", "mistuned", "--datasets", "scenes[size=200]"]
    tgbench(*run, "--metrics", "distinct")
    draws, tuned = Path("draws.log").read_text(), record_of("mistuned")
    tgbench(*run, "--metrics", "entropy")
    assert Path("draws.log").read_text() == draws
    assert record_of("mistuned").scores.items() > tuned.scores.items()
    tgbench(*run, "--metrics", "distinct", "--protocol", "texygen")
    plain = record_of("mistuned", "texygen")
    assert (plain.cell, plain.tuning, plain.decoding) == (tuned.cell, None, tgb.Decoding())
    assert len(list(Path("runs").rglob("fit.json"))) == 1
    assert tgb.verify("runs", jobs=1).problems == []


def test_a_file_and_a_model_that_ignores_its_temperature_are_scored_as_they_come(
    tgbench, corpus_file
):
    common = ["--plugin", TOYS, "--metrics", "distinct"]
    tgbench("run", "--models", "toy", "--datasets", corpus_file, *common)
    result = tgbench("enter", corpus_file, "--name", "mine", "--dataset", corpus_file, *common)
    assert record_of("toy").tuning.skipped == "ignores-temperature"
    assert record_of("mine (imported)").tuning.skipped == "file"
    assert "ignores" in result.out
