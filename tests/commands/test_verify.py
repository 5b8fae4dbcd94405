import gzip
import hashlib
import json
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

import textgen_bench as tgb
from support import BLEU, SENTENCES, TOYS, write
from textgen_bench._store.descriptions import Descriptions
from textgen_bench._store.disk import write_document
from textgen_bench._store.documents import Variant
from textgen_bench._store.records import read_record_as_it_stands

SCENES = "scenes[size=200]"


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("honest")
    grid = tgb.Grid(
        models="ngram,toy[fault=repeat]",
        datasets=SCENES,
        metrics=f"{BLEU},ppl,copy-rate,oracle-nll",
        plugins=[TOYS],
        protocol="texygen",
    )
    tgb.run(grid, out=folder / "runs", progress=False)
    return tgb.publish(folder / "runs", folder / "boards").parent


@pytest.fixture
def boards(honest, tmp_path):
    return shutil.copytree(honest, tmp_path / "boards")


def row(boards, pattern="ngram"):
    return next(boards.glob(f"*/*/{pattern}/seed-0"))


def forge(folder, **changes):
    """Rewrite a record with a valid checksum, as a careful cheat would."""
    record = read_record_as_it_stands(folder)
    fields = {
        name: {**getattr(record, name), **value} if isinstance(value, dict) else value
        for name, value in changes.items()
    }
    write_document(folder / "record.json", record.model_copy(update=fields))


def forge_samples(folder, data):
    packed = gzip.compress(data)
    (folder / "samples.jsonl.gz").write_bytes(packed)
    forge(folder, samples_sha256=hashlib.sha256(packed).hexdigest())


def test_honest_results_verify_without_their_models_code(boards, tgbench):
    result = tgbench("verify", boards)
    assert (result.status, result.out.splitlines()[0]) == (0, "Verified 3 records.")
    assert "Self-reported, so not checked: ppl/test, ppl/valid" in result.out
    assert tgbench("verify", row(boards)).out.startswith("Verified 1 record.")
    assert tgbench("verify", boards, "--only", "toy").out.startswith("Verified 1 record.")
    assert tgbench("verify", boards, "--only", "ngarm").refused("'ngram'")
    assert tgbench("verify", "nowhere").refused("holds no record.json")


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"scores": {"bleu-4/test": 0.99}}, "bleu-4/test is 0.99 in the record"),
        ({"scores": {"realism": 0.99}}, "realism is in the record, and none of its metrics"),
        ({"scores": {"realism": 1.0}, "signatures": {"realism": "ppl:1"}}, "realism is in the"),
        ({"descriptions": Descriptions()}, "lower is better for target-distance"),
        ({"variant": Variant(name="lstm")}, "its name does not spell the model"),
        ({"task_revision": "2"}, "version 2 of the task generation"),
        ({"several_targets": True}, "its dataset allows one"),
        ({"self_reported": []}, "ppl/test must be marked as self-reported"),
        ({"sample_count": 199}, "it states 199 samples"),
        ({"metrics": {"bleu": "0"}}, "it was scored by bleu 0"),
        ({"metric_options": {"bleu": {"path": "/etc"}}}, "bleu.path is no number"),
        ({"data": "0" * 16}, "no dataset scenes[size=200] with the checksum"),
        ({"samples_sha256": None}, "neither holds its samples nor cites them"),
    ],
)
def test_a_forged_record_is_named(boards, tgbench, changes, named):
    forge(row(boards), **changes)
    result = tgbench("verify", boards, "--only", "ngram")
    assert result.status == 1
    assert any("ngram on scenes" in line and named in line for line in result.out.splitlines())


def test_a_metric_that_is_not_installed_is_named_and_the_rest_is_checked(boards, tgbench):
    theirs = {"metrics": {"theirs": "1"}, "signatures": {"their-score": "theirs:1"}}
    forge(row(boards), **theirs, scores={"their-score": 0.5})
    result = tgbench("verify", row(boards))
    assert (result.status, "Not installed, so not checked: theirs" in result.out) == (0, True)
    forge(row(boards), scores={"realism": 0.99}, signatures={"realism": "theirs:1"})
    assert "realism is in the record, and none" in tgbench("verify", row(boards)).out


def test_a_row_on_a_public_corpus_cannot_escape_by_withholding_its_text(boards):
    forge(row(boards), text_withheld=True, public=False, samples_sha256=None)
    (row(boards) / "samples.jsonl.gz").unlink()
    assert "its corpus is public" in " ".join(tgb.verify(boards, jobs=1).problems)


def test_a_dropped_flag_is_named(boards):
    forge(row(boards, "toy*"), flags=[])
    assert "flagged mode-collapse" in " ".join(tgb.verify(boards, only="toy").problems)


def test_a_hand_edited_score_is_named_and_only_its_model_fails(boards):
    path = row(boards) / "record.json"
    content = json.loads(path.read_text())
    content["scores"]["self-bleu-4"] += 1e-4
    path.write_text(json.dumps(content))
    assert any("self-bleu-4 is" in problem for problem in tgb.verify(boards).problems)
    assert not tgb.verify(boards, only="toy").problems


@pytest.mark.parametrize(
    ("line", "named"),
    [
        (b'{"text": "other words"}\n', "its samples give"),
        (b'{"split": "train", "index": 99999}\n', "past the end of the corpus"),
        (b"not JSON\n", "is damaged"),
    ],
)
def test_other_samples_are_named(boards, line, named):
    forge_samples(row(boards), line * 200)
    assert named in " ".join(tgb.verify(row(boards)).problems)


@pytest.mark.parametrize(
    ("line", "count"),
    [(b" ", 65 * 2**20), (b'{"text": "a"}\n', 100_001), (b'{"text": "%s"}' % (b"a" * 20_001), 1)],
    ids=["bytes", "samples", "characters"],
)
def test_oversized_samples_are_refused(boards, tgbench, line, count):
    forge_samples(row(boards), line * count)
    assert tgbench("verify", boards).refused("samples.jsonl.gz", "more than")


def test_a_link_is_not_followed(boards, tgbench, tmp_path):
    path = row(boards) / "samples.jsonl.gz"
    path.symlink_to(path.rename(tmp_path / "elsewhere"))
    assert tgbench("verify", boards).refused("is a link")


@pytest.mark.parametrize("page", ["README.md", "*/*/*.csv", "*/*/ngram/index.html", "*.js"])
def test_a_page_that_is_out_of_date_is_named_and_publishing_mends_it(boards, page):
    path = next(boards.glob(page))
    path.write_text(path.read_text("utf-8") + "an edit", "utf-8")
    (problem,) = tgb.verify(boards).problems
    assert f"{path} is out of date" in problem
    tgb.publish(boards, boards)
    assert not tgb.verify(boards).problems


def test_a_checkout_with_windows_line_ends_verifies(boards):
    for path in boards.rglob("*.*"):
        if path.suffix != ".gz":
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert not tgb.verify(boards).problems


def test_a_removed_row_leaves_no_page(boards):
    folder = row(boards)
    shutil.rmtree(folder)
    assert tgb.verify(boards).problems
    tgb.publish(boards, boards)
    assert not (folder.parent / "index.html").exists()
    assert not tgb.verify(boards).problems


@pytest.fixture
def server(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_cited_samples_and_an_own_corpus(tgbench, server, corpus_file, tmp_path, monkeypatch):
    monkeypatch.setenv("TGBENCH_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    mine = write(tmp_path / "mine.txt", SENTENCES[:54])
    tgb.enter(mine, name="mine", dataset=corpus_file, url=f"{server}/mine.txt", metrics=BLEU)
    assert "Give it with --dataset" in tgbench("verify", "runs").out
    verify = partial(tgbench, "verify", "runs", "--dataset", corpus_file)
    assert "Give --fetch" in verify().out
    write(mine, SENTENCES[1:55])
    assert "wrong checksum" in verify("--fetch").out
    write(mine, SENTENCES[:54])
    assert (verify("--fetch").status, verify().status) == (0, 0)
