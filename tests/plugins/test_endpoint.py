"""`endpoint` as it is used: through the commands, on a mock and on a real server."""

import gzip
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from importlib.util import find_spec

import pytest
import requests

import textgen_bench as tgb
from mock_chat import completion, failure, serving
from processes import finish, start, wait_for
from support import BLEU, SENTENCES, downloads, skip_without, write
from textgen_bench.testing import assert_conforms

KEY = "sk-Test0123456789abcdef"
SAMPLES = 100
SMALL = f"--preset quick --datasets scenes[size=100] --metrics {BLEU}".split()
PAIRS = "--preset quick --datasets scenes-pairs[size=100] --metrics corpus-bleu".split()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("TGBENCH_API_KEY", KEY)
    with serving() as server:
        yield server


def naming(url, *options, model="m"):
    settings = [f"url={url}", f"model={model}", *options]
    return ["--models", "endpoint", *(f"--set=endpoint.{setting}" for setting in settings)]


def everything_in(folder):
    for path in folder.rglob("*"):
        yield str(path)
        if path.is_file():
            data = path.read_bytes()
            yield (gzip.decompress(data) if path.suffix == ".gz" else data).decode(errors="replace")


def test_it_is_listed_but_not_in_all(tgbench):
    assert "max_calls" in tgbench("list", "models", "endpoint").out
    assert "endpoint" not in [spec.name for spec in tgb.discover().groups["all"]]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["model=m"], "url has no default"),
        (["url={url}"], "model has no default"),
        (["model=m", "url=http://me:hunter2@{place}"], "no user, password or query"),
        (["model=m", "url={url}?key=hunter2"], "no user, password or query"),
        (["model=m", f"url={{url}}/{KEY}/v1"], "holds the key"),
        (["model=m", "url={place}"], "http://HOST:PORT/v1"),
        (["model=m", "url={url}/chat/completions"], "http://HOST:PORT/v1"),
        (["model=m", "url={url}", "template=Ask"], "lacks {source}"),
        (["model=m", "url={url}", 'extra={{"n":2}}'], "cannot change the field n"),
    ],
)
def test_bad_options_are_refused_before_any_work(tgbench, server, tmp_path, settings, words):
    places = {"url": server.url, "place": server.url.removeprefix("http://")}
    flags = [f"--set=endpoint.{setting.format(**places)}" for setting in settings]
    result = tgbench("run", "--models", "endpoint", *SMALL, *flags)
    assert result.refused(words)
    assert "hunter2" not in result.err and KEY not in result.err
    assert not server.requests and not list(tmp_path.iterdir())


def test_it_conforms(server):
    assert_conforms(f"endpoint[url={server.url},model=m]")


def test_a_killed_run_that_meets_429s_pays_for_nothing_twice(tgbench, server, tmp_path):
    flags, killed = [*naming(server.url), *SMALL, "--out", "out"], threading.Event()

    def behaviour(request):
        echo = request.headers["Authorization"]
        if request.number % 5 == 4:
            return failure(429, f"Too many calls for {echo}", {"Retry-After": "0"})
        if request.number >= 50:
            killed.wait()
        return completion(f"a goat sees {echo}") if request.number == 7 else None

    server.behaviour = behaviour
    process = start(tmp_path, *flags)
    # Each of the eight threads has stored its last answer, and waits for the next.
    wait_for(lambda: sum(r.number >= 50 and r.number % 5 != 4 for r in server.requests) == 8)
    os.killpg(process.pid, signal.SIGKILL)
    printed = [*process.communicate()]
    paid, before = server.answered(), len(server.requests)
    killed.set()
    assert len(paid) == 40

    (real_text, row), err = finish(start(tmp_path, *flags, "--set=endpoint.concurrency=3"))
    later = server.requests[before:]
    assert not any(request.body in paid for request in later)
    assert sum(request.reply.status == 200 for request in later) == SAMPLES - 40
    assert row["model"] == f"endpoint[model=m,url={server.url}]"

    server.requests.clear()
    for command in (["run", *flags], ["publish", "out", "--to", "site"], ["verify", "site"]):
        result = tgbench(*command)
        assert result.status == 0, result.err
        printed += [result.out, result.err]
    assert not server.requests
    found = "\n".join([*everything_in(tmp_path), *printed, err, json.dumps([real_text, row])])
    assert "Bearer [key]" in found and KEY.lower() not in found.lower()


def test_a_dry_run_counts_the_calls_that_are_left(tgbench, server):
    flags = ["run", *naming(server.url, "template=Ask, briefly: {source}"), *PAIRS]

    def planned():
        return tgbench(*flags, "--dry-run").out

    before = planned()
    assert not server.requests
    assert tgbench(*flags, "--set=endpoint.max_calls=30").status == 1
    assert len(server.requests) == 30
    between = planned()
    assert tgbench(*flags).status == 0
    total = len(server.requests)
    assert f"{total} calls" in before and f"{total - 30} calls" in between
    assert server.requests[-1].body["messages"][-1]["content"].startswith("Ask, briefly: ")


@pytest.mark.parametrize("task", ["--labels kind", "--task continuation"])
def test_a_dry_run_counts_the_calls_for_labels_and_prompts(tgbench, server, tmp_path, task):
    write(tmp_path / "a.csv", ["text,kind", *(f'"{s}",{n % 2}' for n, s in enumerate(SENTENCES))])
    flags = f"--preset quick --datasets a.csv:text --metrics distinct {task}".split()
    before = tgbench("run", *naming(server.url), *flags, "--dry-run").out
    assert tgbench("run", *naming(server.url), *flags).status == 0
    assert server.requests and f"{len(server.requests)} calls" in before


@pytest.fixture
def real_server(tmp_path):
    """`transformers serve` with a small chat model."""
    for module in ("transformers", "accelerate", "fastapi", "openai", "uvicorn"):
        if not find_spec(module):
            skip_without(module, "install the extras `peers` and `huggingface`")
    model, log = "HuggingFaceTB/SmolLM2-135M-Instruct", tmp_path / "server.log"
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}/v1"
    command = f"-m transformers.cli.transformers serve {model} --host 127.0.0.1 --port {port}"
    with log.open("w") as output:
        process = subprocess.Popen(
            [sys.executable, *command.split(), "--device", "cpu", "--dtype", "float32"],
            stdout=output,
            stderr=output,
            start_new_session=True,
        )

    def is_up():
        assert process.poll() is None, log.read_text()
        try:
            return requests.get(url.replace("/v1", "/health"), timeout=5).ok
        except requests.RequestException:
            return False

    try:
        wait_for(is_up)
        yield url, model
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.mark.slow
@downloads
def test_a_real_server_gets_a_row(tgbench, real_server, tmp_path):
    write(tmp_path / "few.txt", SENTENCES[::5])
    url, model = real_server
    sampling = json.dumps({"generation_config": json.dumps({"do_sample": True, "top_k": 0})})
    flags = naming(url, "examples=2", "max_tokens=8", f"extra={sampling}", model=model)
    flags += f"--preset quick --datasets few.txt --metrics {BLEU} --format json".split()
    _, row = tgbench("run", *flags).json
    assert row["scores"]["bleu-2/train"] > 0.05
