"""Interruptions, damage and shared folders, with real processes."""

import os
import resource
import shutil
import signal
import sys

import pytest
from filelock import FileLock

from processes import TOY, TRAIN, VAE, as_in_a_terminal, finish, results, start, wait_for
from support import write


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return finish(start(tmp_path_factory.mktemp("unbroken"), *TRAIN, "--jobs", "1"))[0]


def interrupt(folder, signal_number):
    process = start(folder, *TRAIN, preexec_fn=as_in_a_terminal)
    next(line for line in process.stderr if "epoch 3," in line)
    os.killpg(process.pid, signal_number)
    return process


@pytest.mark.slow
@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_run_resumes_to_the_same_scores(tmp_path, unbroken, sent, status):
    finish(interrupt(tmp_path, sent), status)
    rows, err = finish(start(tmp_path, *TRAIN))
    assert "resuming after epoch" in err
    assert "epoch 2," not in err
    assert results(rows) == results(unbroken)


@pytest.mark.slow
def test_a_full_disk_keeps_the_last_checkpoint(tmp_path, unbroken):
    finish(interrupt(tmp_path, signal.SIGKILL), -9)

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    _, err = finish(start(tmp_path, *TRAIN, preexec_fn=no_room), 1)
    assert "Cannot write" in err.splitlines()[-1]
    rows, err = finish(start(tmp_path, *TRAIN))
    assert "resuming after epoch" in err
    assert results(rows) == results(unbroken)


@pytest.mark.slow
def test_a_damaged_checkpoint_is_named_and_training_starts_again(tmp_path, unbroken):
    finish(interrupt(tmp_path, signal.SIGKILL), -9)
    (checkpoint,) = tmp_path.glob("runs/cells/*/checkpoints/*.checkpoint")
    checkpoint.write_bytes(checkpoint.read_bytes()[:-4] + b"oops")
    rows, err = finish(start(tmp_path, *TRAIN))
    assert f"{checkpoint.name} is damaged" in err
    assert results(rows) == results(unbroken)


@pytest.mark.slow
def test_jobs_change_no_score(tmp_path, unbroken):
    rows, _ = finish(start(tmp_path, *TRAIN, "--models", f"{VAE},ngram", "--jobs", "3"))
    scores = {row["model"]: row["scores"] for row in rows}
    assert all(scores[row["model"]] == row["scores"] for row in unbroken)


def test_a_worker_ends_with_its_killed_parent(tmp_path):
    process = start(tmp_path, *TOY, "--models", "toy[fault=wait]")
    wait_for(lambda: list(tmp_path.glob("waiting-*")))
    process.kill()
    # The worker shares this pipe, which therefore closes only when the worker has ended too.
    finish(process, -9)
    for lock in tmp_path.glob("runs/locks/*"):
        FileLock(lock).acquire(blocking=False)


def test_two_runs_share_a_folder_without_repeating_work(tmp_path):
    flags = [*TOY, "--models", "toy[fault=wait]", "--seeds", "4", "--jobs", "1"]
    processes = [start(tmp_path, *flags) for _ in range(2)]
    wait_for(lambda: len(list(tmp_path.glob("waiting-*"))) == 2)
    (tmp_path / "go").touch()
    first, second = (finish(process)[0] for process in processes)
    assert first == second
    assert first[1]["seeds"] == [0, 1, 2, 3]
    assert sorted((tmp_path / "fits.log").read_text().split()) == ["0", "1", "2", "3"]


@pytest.fixture(scope="module")
def toy_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    return folder, finish(start(folder, *TOY, "--models", "toy"))[0]


def truncated(data):
    return data[: len(data) // 2]


def one_digit_changed(data):
    return data.replace(b":0.", b":1.", 1)


@pytest.mark.parametrize(
    ("pattern", "damage", "retrains"),
    [
        ("results/*/*/toy/*/record.json", truncated, False),
        ("results/*/*/toy/*/record.json", one_digit_changed, False),
        ("results/*/*/toy/*/samples.jsonl.gz", truncated, False),
        ("results/*/*/real-text/record.json", lambda _: b"[]", False),
        ("cells/*/scores/bleu-*.json", one_digit_changed, False),
        ("cells/*/samples/*.jsonl.gz", truncated, False),
        ("corpora/tokens-*.json", lambda _: b"", False),
        ("cells/*/fit.json", truncated, True),
        ("cells/*/weights/*", truncated, True),
    ],
)
def test_a_damaged_file_is_named_and_recomputed(tmp_path, toy_run, pattern, damage, retrains):
    source, expected = toy_run
    shutil.copytree(source / "runs", tmp_path / "runs")
    path = next((tmp_path / "runs").glob(pattern))
    path.write_bytes(damage(path.read_bytes()))
    rows, err = finish(start(tmp_path, *TOY, "--models", "toy"))
    assert f"{path.relative_to(tmp_path)} is damaged" in err
    assert results(rows) == results(expected)
    assert (tmp_path / "fits.log").exists() == retrains


def test_a_run_needs_neither_nltk_nor_spacy(tmp_path, corpus_file):
    for name in ("nltk", "spacy"):
        write(tmp_path / "blocked" / f"{name}.py", ["raise ImportError('not installed')"])
    environment = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join([str(tmp_path / "blocked"), *sys.path]),
    }
    flags = [
        "--datasets",
        f"{corpus_file},scenes[size=100]",
        "--models",
        "ngram",
        "--metrics",
        "realism,ppl",
    ]
    rows, _ = finish(start(tmp_path, *flags, env=environment))
    assert [row["model"] for row in rows] == ["real-text", "ngram"] * 2
