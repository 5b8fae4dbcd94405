import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from benchmarks.chains import chain_texts
from support import load_corpus, write
from textgen_bench import read_lines, tokenise
from tgbench_datasets.files import COCO_TEST, COCO_TRAIN

RELEASE = "1403faa"


@pytest.fixture(scope="session")
def files(real_data):
    """10,000 captions to stand as samples, and 10,000 as references."""
    return COCO_TEST.fetch(), COCO_TRAIN.fetch()


@pytest.fixture(scope="session")
def tokenised(files):
    return [[tokenise(line) for line in read_lines(file)] for file in files]


@pytest.fixture(scope="session")
def news(real_data, tmp_path_factory):
    """Gives a file of that many texts of that many words, from a bigram chain over news."""
    sentences = load_corpus("emnlp-news-small").training_file
    folder = tmp_path_factory.mktemp("news")

    @cache
    def file(role, count, words=25, template=0):
        """The first `template` words are the same in every text."""
        opening = [*chain_texts(sentences, 1, template, "template")] if template else []
        texts = chain_texts(sentences, count, words - template, role)
        lines = (" ".join([*opening, text]) for text in texts)
        return write(folder / f"{role}-{count}-{words}-{template}.txt", lines)

    return file


@pytest.fixture(scope="session", params=[RELEASE, "today"])
def environment(request, tmp_path_factory):
    """In which Python finds the last release, which is taken from git, or today's code."""
    if request.param != RELEASE:
        return dict(os.environ)
    source, installed = map(tmp_path_factory.mktemp, ("source", "installed"))
    archive = ["git", "archive", RELEASE, ":!leaderboards"]
    files = subprocess.check_output(archive, cwd=Path(__file__).parents[2])
    subprocess.run(["tar", "-x"], input=files, cwd=source, check=True)
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
    subprocess.run([*install, installed, source], check=True)
    return {**os.environ, "PYTHONPATH": str(installed)}


@pytest.fixture(autouse=True)
def print_extra_figures(request, capfd):
    benchmark = "benchmark" in request.fixturenames and request.getfixturevalue("benchmark")
    yield
    if benchmark and benchmark.extra_info:
        with capfd.disabled():
            print(f" {request.node.name}: {benchmark.extra_info}")
