"""Whole commands, beside the same commands of the last release, which is taken from git."""

import json
import shutil
import subprocess
import sys

import pytest

from benchmarks.whole_process import time_command

# The release has no `Scorer`, so there each call starts anew.
TRAINING_LOOP = """
import sys, time, textgen_bench as tgb
samples, real = map(tgb.read_lines, sys.argv[1:])
anew = lambda texts: tgb.score_texts(texts, references=real)
score = tgb.Scorer(references=real) if hasattr(tgb, "Scorer") else anew
score(samples[:1000])
start = time.process_time()
for first in range(1000, 6000, 1000):
    score(samples[first : first + 1000])
print((time.process_time() - start) / 5)
"""


@pytest.fixture(scope="module")
def python(environment):
    def call(*arguments):
        words = [sys.executable, *map(str, arguments)]
        return subprocess.check_output(words, env=environment, cwd=sys.prefix)

    return call


@pytest.fixture(scope="module")
def command(python):
    return lambda *arguments: python("-m", "textgen_bench", *arguments)


@pytest.mark.benchmark(group="100,000 texts of 25 words against 100,000")
@pytest.mark.parametrize("name", ["score", "diagnose"])
def test_a_large_file(benchmark, environment, news, name):
    files = news("samples", 100_000), "--dataset", news("real", 100_000)
    time_command(benchmark, name, *files, environment=environment)


@pytest.mark.benchmark(group="six calls on 1,000 captions against 10,000")
def test_a_training_loop(benchmark, python, files):
    seconds = float(benchmark.pedantic(python, ["-c", TRAINING_LOOP, *files], rounds=1))
    benchmark.extra_info["cpu_seconds_of_a_later_call"] = round(seconds, 3)


@pytest.mark.benchmark(group="the README's first command")
def test_first_command(benchmark, command, tmp_path):
    flags = ["run", "--preset", "quick", "--jobs", 2, "--out", tmp_path, "--format", "json"]
    assert len(json.loads(benchmark.pedantic(command, flags, rounds=1))) >= 18


@pytest.mark.benchmark(group="verifying 13 records of 10,000 samples, each with its own metrics")
def test_verify(benchmark, environment, command, real_data, tmp_path):
    flags = ["--models", "ngram", "--datasets", "coco", "--protocol", "texygen", "--seeds", 12]
    command("run", *flags, "--out", tmp_path)
    # Their completion scores need weights, so there would be nothing to recompute.
    shutil.rmtree(next(tmp_path.glob("results/*/completion-*")))
    assert len(list(tmp_path.glob("results/**/record.json"))) == 13
    time_command(benchmark, "verify", tmp_path, "--jobs", 1, environment=environment)
