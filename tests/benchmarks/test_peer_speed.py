"""`mauve` and `chrf` beside their authors' own tools."""

import json
import random
import subprocess
import sys

import numpy as np
import pytest

from support import build, downloads, sentences, write
from textgen_bench import Evaluation, Response, read_lines
from tgbench_metrics.judges.embedding import mauve
from tgbench_metrics.pretrained.encoder import encoder


@pytest.fixture(scope="module")
def embeddings(files):
    """5,000 captions a side, which is the most that the metric takes by default."""
    pytest.importorskip("sentence_transformers", reason="needs the embeddings extra")
    model = encoder(build("metrics", "mauve").options.encoder)
    captions = random.Random(0).sample(read_lines(files[1]), 10_000)
    return np.split(np.array([each.vector for each in model.read(captions)]), 2)


@pytest.fixture(scope="module")
def pairs(files, tmp_path_factory):
    """Files of 10,000 outputs and their targets, and the same as responses."""
    outputs, targets = map(read_lines, files)
    folder = tmp_path_factory.mktemp("pairs")
    responses = [
        Response(source=(), target=target, likeliest=output, draws=[output])
        for output, target in zip(sentences(*outputs), sentences(*targets), strict=True)
    ]
    return write(folder / "outputs.txt", outputs), write(folder / "targets.txt", targets), responses


@downloads
@pytest.mark.benchmark(group="MAUVE of 5,000 embeddings against 5,000")
class TestMauve:
    def test_tgbench(self, benchmark, embeddings):
        sides = [side.astype(np.float64) for side in embeddings]
        assert benchmark.pedantic(mauve, sides, rounds=3) > 0.9

    def test_mauve_text(self, benchmark, embeddings):
        compute = pytest.importorskip("mauve", reason="needs the peers extra").compute_mauve
        theirs = benchmark.pedantic(compute, embeddings, rounds=3).mauve
        assert mauve(*embeddings) == pytest.approx(theirs, abs=0.02)


@pytest.mark.benchmark(group="chrF of 10,000 pairs")
class TestChrf:
    def test_tgbench_with_its_interval(self, benchmark, pairs):
        measure = build("metrics", "chrf").measure
        assert benchmark.pedantic(measure, [Evaluation(responses=pairs[2])], rounds=3).intervals

    @pytest.mark.parametrize("flags", [[], ["--confidence"]], ids=["alone", "with-its-interval"])
    def test_sacrebleu_command(self, benchmark, pairs, flags):
        outputs, targets, responses = pairs
        command = [sys.executable, "-m", "sacrebleu", targets, "-i", outputs, *flags]
        command += "-m chrf -w 8 -f json".split()
        theirs = json.loads(benchmark.pedantic(subprocess.check_output, [command], rounds=3))
        ours = build("metrics", "chrf").measure(Evaluation(responses=responses))
        assert ours.scores["chrf"] == pytest.approx(theirs["score"], abs=1e-7)
