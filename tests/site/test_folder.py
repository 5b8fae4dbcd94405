"""The addresses of a published folder, and its `site.json`."""

import json

import pytest

import textgen_bench as tgb
from support import record
from textgen_bench._site.layout import download_name
from textgen_bench._site.table import decoding_variants
from textgen_bench._store.disk import write_document
from textgen_bench._store.documents import Origin
from textgen_bench._store.records import RECORD, board_folder, place_of

BOARD = "own-abc/generation-texygen-cpu"


@pytest.fixture
def folder(tmp_path):
    for each in (record("old", 0.2), record("new", 0.1)):
        write_document(tmp_path / "boards" / place_of(each) / RECORD, each)
    return tgb.publish(tmp_path / "boards", tmp_path / "boards").parent


def settle(folder, **settings):
    (folder / "site.json").write_text(json.dumps(settings), "utf-8-sig")


def test_what_an_earlier_release_published_leaves_no_stale_copy(folder):
    settle(folder, moved={f"{BOARD}/gone": f"{BOARD}/new"})
    (folder / BOARD / "board.csv").write_text("rank,model\n")
    tgb.publish(folder, folder)
    assert [p.name for p in (folder / BOARD).glob("*.csv")] == [
        "own-abc-generation-texygen-cpu.csv"
    ]


def test_the_front_page_has_the_title_and_the_repository(folder, visit):
    settle(folder, title="<b>Ours</b>", repository="https://example.org/us/boards")
    page = visit(tgb.publish(folder, folder))
    assert page.locator("h1").inner_text() == "<b>Ours</b>"
    assert "git clone https://example.org/us/boards tgbench" in page.locator("main").inner_text()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"titel": "x"}, "titel"),
        ({"repository": "javascript:alert(1)"}, "repository"),
        ({"repository": "https://example.org/a;b"}, "repository"),
    ],
)
def test_bad_settings_are_refused_before_any_writing(folder, tgbench, settings, words):
    before = (folder / "index.html").read_bytes()
    settle(folder, **{"title": "Another", **settings})
    assert tgbench("publish", folder, "--to", folder).refused("site.json", words)
    assert (folder / "index.html").read_bytes() == before


def test_a_withdrawn_board_leaves_no_file(folder):
    other = record("new", 0.1, preset="quick")
    write_document(folder / place_of(other) / RECORD, other)
    for path in (folder / BOARD).rglob(RECORD):
        path.unlink()
    tgb.publish(folder, folder)
    assert [path for path in (folder / BOARD).rglob("*") if path.is_file()] == []


def test_a_download_is_named_without_checksums():
    board = board_folder("cranfield[documents=abstracts]", "f4860952aa", "retrieval", "a", "cpu")
    assert download_name(board) == "cranfield-documents-abstracts-retrieval-a-cpu"


def test_a_variant_shows_if_it_is_the_best_row_or_its_models_only_one():
    names = ["a (top-k 4)", "b (top-k 4)", "a", "a (top-p 0.9)", "b (top-k 9)", "a[x=1]"]
    records = [record(name, place / 10) for place, name in enumerate(names)]
    origin = Origin(name="a.txt", column=None, url=None, sha256="0" * 64)
    records.append(record("a (imported)", 0.9, seed=None, origin=origin))
    assert decoding_variants(records) == {"a (top-p 0.9)", "b (top-k 9)"}
