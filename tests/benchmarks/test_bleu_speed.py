import importlib
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks.whole_process import time_command
from support import write
from textgen_bench.text import Numbering
from tgbench_metrics.bleu.sentence import References, self_bleu


def ours(samples, references):
    numbering = Numbering(references)
    numbered = numbering.samples(samples)
    return References(numbering.real(references)).bleu(numbered), self_bleu(numbered)


METRICS = ("--metrics", "bleu,self-bleu")


def run(command):
    return subprocess.run(command, check=True, capture_output=True).stdout


@pytest.fixture(scope="module")
def rival():
    pytest.importorskip("fast_bleu", reason="install the benchmark extra")
    return importlib.import_module("benchmarks.with_fast_bleu")


@pytest.fixture(scope="module")
def tenfold(tokenised):
    """Halves of captions joined at random. Plain copies would add no new n-gram."""
    rng = random.Random(0)
    return [
        [a[: len(a) // 2] + b[len(b) // 2 :] for a in side * 10 for b in [rng.choice(side)]]
        for side in tokenised
    ]


@pytest.mark.benchmark(group="BLEU and Self-BLEU, tokenised")
class TestTokenised:
    def test_tgbench(self, benchmark, tokenised):
        assert benchmark(ours, *tokenised)[0].shape == (10_000, 4)

    def test_tgbench_tenfold(self, benchmark, tenfold):
        assert benchmark(ours, *tenfold)[0].shape == (100_000, 4)

    def test_fast_bleu(self, benchmark, tokenised, rival):
        lists = [list(map(list, side)) for side in tokenised]
        theirs = benchmark.pedantic(rival.scores, lists, rounds=3)
        for own, other in zip(ours(*tokenised), theirs, strict=True):
            np.testing.assert_allclose(
                own.mean(0), [np.mean(other[n]) for n in range(2, 6)], atol=1e-4
            )


@pytest.mark.benchmark(group="BLEU and Self-BLEU, whole process")
class TestFromFiles:
    def test_tgbench(self, benchmark, files):
        command = [sys.executable, "-m", "textgen_bench", "score", files[0], "--references"]
        assert b"self-bleu-5" in benchmark.pedantic(run, [[*command, files[1], *METRICS]], rounds=5)

    def test_tgbench_tenfold(self, benchmark, tenfold, tmp_path):
        paths = [
            write(tmp_path / f"{i}.txt", map(" ".join, side)) for i, side in enumerate(tenfold)
        ]
        time_command(benchmark, "score", paths[0], "--references", paths[1], *METRICS, rounds=3)

    def test_nltk_and_fast_bleu(self, benchmark, files, rival):
        script = Path(rival.__file__)
        benchmark.pedantic(run, [[sys.executable, script, *files]], rounds=3)
