"""What `publish` does to the files that a folder already holds."""

import shutil
from pathlib import Path

import pytest

import textgen_bench as tgb
from publishing.sites import RELEASES, change, disclosed, files_in
from support import SENTENCES, write
from textgen_bench._store import disk
from textgen_bench._store.records import read_record

HOW = {"name": "mine", "dataset": "scenes[size=100]", "metrics": "distinct", "protocol": "texygen"}


@pytest.fixture
def runs(tgbench):
    tgb.enter(write(Path("mine.txt"), SENTENCES), **HOW)


@pytest.mark.parametrize("is_a_site", [False, True])
@pytest.mark.parametrize("name", ["board.js", "tgbench.css", "compare.js", "*/*/compare.html"])
def test_a_file_of_the_users_is_never_replaced(runs, tgbench, name, is_a_site):
    own = next(tgb.publish("runs", "site").parent.glob(name))
    if not is_a_site:
        shutil.rmtree("site")
    write(own, ["/* mine */"])
    before = files_in("site")
    assert tgbench("publish", "runs", "--to", "site").refused(own, "would be lost")
    assert files_in("site") == before


@pytest.mark.parametrize("release", ["02b1b8e", "1403faa"])
def test_the_unmarked_files_of_a_release_are_replaced_whatever_their_line_ends(runs, release):
    Path("site").mkdir()
    for path in (RELEASES / release / "published").glob("*.*s"):
        Path("site", path.name).write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert files_in(tgb.publish("runs", "site").parent) == files_in(tgb.publish("runs", "b").parent)


def test_the_next_publish_removes_what_a_killed_one_left(runs, monkeypatch):
    class Killed(BaseException):
        pass

    def kill(*_, **__):
        raise Killed

    whole = files_in(tgb.publish("runs", "whole").parent)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        for deed in ("replace", "unlink"):
            patch.setattr(Path, deed, kill)
        tgb.publish("runs", "site")
    write(Path("site", f".{'0f' * 16}.partial"), ["of an earlier release"])
    write(Path("site", ".notes.partial"), ["the user's"])
    assert len(files_in("site", "*.partial")) == 3
    tgb.publish("runs", "site")
    assert files_in("site") == whole | {".notes.partial": b"the user's\n"}


@pytest.mark.parametrize(
    "url",
    [
        "https://bob:pw@example.org/s.txt",
        "https://example.org/s.txt?token=T0P",
        "https://example.org/s.txt?X-Amz-Signature=T0P",
    ],
)
def test_an_address_with_credentials_is_refused(runs, tgbench, url):
    entering = tgbench("enter", "mine.txt", "--name", "far", "--dataset", "scenes", "--url", url)
    assert entering.refused() and "T0P" not in entering.err and "pw@" not in entering.err
    # An earlier release stored it.
    (row,) = Path("runs/results").glob("*/*/mine*")
    change(row, origin=read_record(row).origin.model_copy(update={"url": url}))
    result = tgbench("publish", "runs", "--to", "site", "--allow-leaks")
    assert result.refused("mine (imported)", "password") and url not in result.err
    assert not disclosed("site", [url])


def test_a_file_that_is_open_for_a_moment_is_still_replaced(tmp_path, monkeypatch):
    """As on Windows."""
    refusals, replace = [PermissionError(13, "Access is denied")] * 2, Path.replace

    def when_closed(new, old):
        if refusals:
            raise refusals.pop()
        return replace(new, old)

    monkeypatch.setattr(Path, "replace", when_closed)
    monkeypatch.setattr(disk.time, "sleep", lambda _: None)
    disk.write_bytes(tmp_path / "a", b"new")
    refusals += [PermissionError(13, "Access is denied")] * 99
    with pytest.raises(tgb.TgbenchError, match="Access is denied"):
        disk.write_bytes(tmp_path / "a", b"newer")
    assert files_in(tmp_path) == {"a": b"new"}


@pytest.mark.parametrize(
    ("path", "long"),
    [
        (r"C:\runs\a", r"\\?\C:\runs\a"),
        (r"\\server\share\a", r"\\?\UNC\server\share\a"),
        (r"\\?\C:\runs\a", r"\\?\C:\runs\a"),
    ],
)
def test_the_extended_form_of_a_path_on_windows(path, long):
    assert disk.extended(path) == long
