"""Whole commands, beside the same commands of the last release, which is taken from git."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

RELEASE = "1403faa"
ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module", params=[RELEASE, "today"])
def command(request, tmp_path_factory):
    environment = dict(os.environ)
    if request.param == RELEASE:
        source, installed = map(tmp_path_factory.mktemp, ("source", "installed"))
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
        subprocess.run([*install, installed, source], check=True)
        environment["PYTHONPATH"] = str(installed)

    def call(*arguments):
        words = [sys.executable, "-m", "textgen_bench", *map(str, arguments)]
        return subprocess.run(words, env=environment, check=True, capture_output=True).stdout

    return call


@pytest.mark.benchmark(group="the README's first command")
def test_first_command(benchmark, command, tmp_path):
    flags = ["run", "--preset", "quick", "--jobs", 2, "--out", tmp_path, "--format", "json"]
    assert len(json.loads(benchmark.pedantic(command, flags, rounds=1))) >= 18


@pytest.mark.benchmark(group="twelve small cells, one at a time")
def test_what_a_cell_costs_beside_its_training(benchmark, command, tmp_path, capsys):
    models = ",".join(f"lstm[hidden_size={size}]" for size in range(16, 64, 4))
    flags = ["run", "--models", models, "--preset", "quick", "--jobs", 1, "--out", tmp_path]
    rows = json.loads(benchmark.pedantic(command, [*flags, "--format", "json"], rounds=1))
    training = [row["training_seconds"] for row in rows if row["seeds"]]
    beside = (benchmark.stats["mean"] - sum(training)) / len(training)
    benchmark.extra_info["seconds_beside_training"] = beside
    with capsys.disabled():
        print(f" a cell, less its training: {beside:.2f} s")
    assert len(training) == 12


@pytest.mark.benchmark(group="verifying 13 records of 10,000 samples, each with its own metrics")
def test_verify(benchmark, command, real_data, tmp_path):
    command(
        "run", "--models", "ngram", "--datasets", "coco", "--seeds", 12, "--out", tmp_path / "runs"
    )
    # Their completion scores need weights, so there would be nothing to recompute.
    shutil.rmtree(next(tmp_path.glob("runs/results/*/completion-*")))
    printed = benchmark.pedantic(command, ["verify", tmp_path / "runs", "--jobs", 2], rounds=1)
    assert b"Verified 13 records" in printed
