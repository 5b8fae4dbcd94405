"""Each folder here was written by the release that it is named after, and is never edited.

The stored data of every release must open. Only the last release's program must still run.
"""

import hashlib
import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import textgen_bench as tgb
from textgen_bench._store.disk import read_packed_lines

HERE = Path(__file__).parent
CHECKSUMS = {"02b1b8e": "0dae7b034c62175d", "1403faa": "af33897120e04b4f"}
LAST = "1403faa"
PLUGINS = ["third_party.py"]

only_the_last = pytest.mark.parametrize("release", [LAST], indirect=True)


@pytest.fixture(params=CHECKSUMS)
def release(request, tmp_path, monkeypatch):
    """A copy of the release's folder, as the working folder."""
    monkeypatch.chdir(shutil.copytree(HERE / request.param, tmp_path / "release"))
    return runpy.run_path("grids.py") | json.loads(Path("expected.json").read_bytes())


def files_in(folder, pattern="*"):
    found = (path for path in Path(folder).rglob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def by_name(rows):
    return {(row["model"], row["dataset"], row["task"]): row for row in rows}


def rows_of(folder):
    return by_name(json.loads(tgb.render(tgb.leaderboard(folder), "json")))


def samples_in(folder):
    return {path: read_packed_lines(path) for path in Path(folder).rglob("samples.jsonl.gz")}


def repeat(grid, **how):
    """Under the protocol that was the default when the grid ran."""
    result = tgb.run(tgb.Grid(**{"protocol": "texygen"} | grid), jobs=1, **how)
    assert not result.failures
    return result


@pytest.mark.parametrize("name", CHECKSUMS)
def test_the_fixtures_are_unedited(name):
    files = sorted(each for each in files_in(HERE / name).items() if "__pycache__" not in each[0])
    assert hashlib.sha256(repr(files).encode()).hexdigest()[:16] == CHECKSUMS[name]


@pytest.mark.slow
@only_the_last
def test_a_program_still_works(release):
    done = subprocess.run([sys.executable, "program.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert Path("site/index.html").is_file()


@pytest.mark.parametrize("folder", ["runs", "published"])
def test_stored_results_open_whole_and_verify(release, folder):
    rows, then = rows_of(folder), by_name(release["rows"])
    # A release may have published only some of its rows, and then lists them.
    assert rows.keys() == set(map(tuple, release.get(folder, then)))
    for name, row in rows.items():
        for key in ("options", "seeds", "scores", "per_seed", "flags", "ranked_by", "weakest"):
            assert row[key] == then[name][key], (name, key)
    found = tgb.verify(folder, datasets=["corpus.txt"], plugins=PLUGINS, jobs=1)
    assert (found.records, found.problems) == (len(files_in(folder, "record.json")), [])


def test_publishing_again_keeps_every_record_and_page(release):
    records, pages = (files_in("published", name) for name in ("*.json*", "index.html"))
    records = {path: data for path, data in records.items() if "/record." in path or "gz" in path}
    tgb.publish("published", "published")
    after = files_in("published")
    assert pages.keys() <= after.keys() and records.items() <= after.items()


def test_stored_weights_write_what_they_did(release):
    for name, texts in release["samples"].items():
        model = tgb.explore(name, plugins=PLUGINS)
        assert model.sample(2, decoding=tgb.Decoding(greedy=True)) == texts, name


@pytest.mark.slow
def test_a_run_folder_resumes_with_no_training(release):
    trained, drawn = files_in("runs", "fit.json"), files_in("runs/cells", "samples/*")
    for grid in release["GRIDS"]:
        repeat(grid, progress=False)
    assert files_in("runs", "fit.json") == trained
    assert drawn and drawn.items() <= files_in("runs/cells", "samples/*").items()
    assert rows_of("runs").keys() == by_name(release["rows"]).keys()


@pytest.mark.slow
@only_the_last
def test_stored_weights_serve_the_default_protocol(release):
    trained = files_in("runs", "fit.json")
    grid = {key: value for key, value in release["GRIDS"][1].items() if key != "protocol"}
    assert not tgb.run(tgb.Grid(**grid), jobs=1, progress=False).failures
    assert files_in("runs", "fit.json") == trained


@pytest.mark.slow
@only_the_last
def test_stored_weights_draw_and_score_as_they_did(release):
    trained, samples = files_in("runs", "fit.json"), samples_in("runs/results")
    for stage in ("cells/*/samples", "cells/*/scores", "results/*/*/*/seed-*"):
        for folder in list(Path("runs").glob(stage)):
            shutil.rmtree(folder)
    for grid in release["GRIDS"]:
        repeat(grid, progress=False)
    assert files_in("runs", "fit.json") == trained
    drawn, rows = samples_in("runs/results"), rows_of("runs")
    for path, lines in samples.items():
        # Another processor may round a draw the other way.
        same = sum(old == new for old, new in zip(lines, drawn[path], strict=True))
        assert same >= 0.95 * len(lines), path
    for name, then in by_name(release["rows"]).items():
        for score in then["scores"].keys() & rows[name]["self_reported"]:
            expected = pytest.approx(then["scores"][score], rel=1e-3, abs=1e-5)
            assert rows[name]["scores"][score] == expected, (name, score)
        assert then["scores"].keys() <= rows[name]["scores"].keys(), name


@pytest.mark.slow
def test_a_checkpoint_resumes(release, capfd):
    rows = [row for row in repeat(release["INTERRUPTED"], out="interrupted").rows if row.seeds]
    assert capfd.readouterr().err.count("resuming after epoch 2") == len(rows) > 0
    for row in rows:
        expected = release["uninterrupted"].get(row.model, release["uninterrupted"])
        assert {score: row.scores[score] for score in expected} == pytest.approx(expected, rel=1e-3)
