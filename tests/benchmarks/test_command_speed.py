"""The other commands and kinds of input, each with a tenth of the text and with all of it."""

import random

import pandas
import pytest

import textgen_bench as tgb
from benchmarks.chains import chain_texts
from benchmarks.whole_process import time_command
from support import load_corpus, write

pytestmark = pytest.mark.benchmark(group="other commands, whole process")


@pytest.fixture(scope="module", params=[2000, 20_000])
def count(request):
    return request.param


@pytest.fixture(scope="module")
def runs(count, news, tmp_path_factory):
    """A corpus of that size, and a folder in which two n-gram models ran on it."""
    corpus, out = news("real", count), tmp_path_factory.mktemp("runs")
    grid = tgb.Grid(models=["ngram", "ngram[order=2]"], datasets=[str(corpus)], protocol="texygen")
    tgb.run(grid, out=out)
    return corpus, out


def test_enter(benchmark, news, count, tmp_path):
    flags = ["--name", "mine", "--dataset", news("real", count), "--out", tmp_path]
    time_command(benchmark, "enter", news("samples", count), *flags)


def test_compare(benchmark, runs):
    time_command(benchmark, "compare", "ngram", "ngram[order=2]", runs[1])


def test_sample(benchmark, runs, count):
    corpus, out = runs
    flags = ["--out", out, "--count", count, "--temperature", 0.9]
    time_command(benchmark, "sample", f"ngram/{corpus.name}", *flags)


def test_publish_with_screened_samples(benchmark, runs, tmp_path):
    time_command(benchmark, "publish", runs[1], "--to", tmp_path, "--with-samples")


def test_rescore(benchmark, runs, tmp_path):
    corpus, out = runs
    tgb.publish(out, to=tmp_path, allow_leaks=True)
    flags = ["--dataset", corpus, "--metrics", "detector-accuracy"]
    time_command(benchmark, "rescore", tmp_path, *flags)


def test_keep(benchmark, news, count, tmp_path):
    flags = ["--references", news("real", count), "--keep", tmp_path / "kept.txt"]
    time_command(benchmark, "diagnose", news("samples", count), *flags)


def test_parquet(benchmark, news, count, tmp_path):
    for role in ("samples", "real"):
        frame = pandas.DataFrame({"text": tgb.read_lines(news(role, count))})
        frame.to_parquet(tmp_path / f"{role}.parquet")
    files = tmp_path / "samples.parquet", "--dataset", tmp_path / "real.parquet"
    time_command(benchmark, "score", *files)


@pytest.mark.parametrize("command", ["score", "diagnose"])
def test_chinese(benchmark, real_data, count, tmp_path, command):
    poems = load_corpus("chinese-poems").training_file
    samples, real = (
        write(tmp_path / f"{i}.txt", (t.replace(" ", "") for t in chain_texts(poems, count, 25, i)))
        for i in range(2)
    )
    time_command(benchmark, command, samples, "--dataset", real)


def test_usefulness(benchmark, real_data, count, tmp_path):
    train, rng = load_corpus("banking77").train, random.Random(0)
    rows = rng.choices(list(zip(train.sentences, train.labels, strict=True)), k=count)
    texts = [(" ".join(rng.sample(text, len(text))), label) for text, label in rows]
    pandas.DataFrame(texts, columns=["text", "intent"]).to_csv(tmp_path / "s.csv", index=False)
    flags = ["--dataset", "banking77", "--labels", "intent", "--metrics", "usefulness"]
    time_command(benchmark, "score", tmp_path / "s.csv", *flags)
