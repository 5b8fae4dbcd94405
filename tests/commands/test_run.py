import gzip
import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

import textgen_bench as tgb
from support import BLEU, SENTENCES, TOYS, write
from textgen_bench._execution.executor import LocalExecutor
from textgen_bench._plan.planning import plan
from textgen_bench._plugins import source_hash


def fits(tmp_path):
    return (tmp_path / "fits.log").read_text().split()


def by_model(output):
    return {row["model"]: row for row in json.loads(output.out)}


def test_a_board_has_real_text_and_the_agreed_keys(run, tgbench):
    result = run("--seeds", 2)
    real, toy = result.json
    assert (real["model"], real["scores"]["target-distance"], real["seeds"]) == ("real-text", 0, [])
    assert {key: toy[key] for key in ("model", "dataset", "task", "protocol", "preset")} == {
        "model": "toy",
        "dataset": "corpus.txt",
        "task": "generation",
        "protocol": "tuned",
        "preset": "cpu",
    }
    assert (toy["seeds"], toy["rank"], toy["flags"]) == ([0, 1], 1, [])
    assert "\x1b" not in result.err
    assert tgbench("leaderboard", "runs", "--format", "json").json == result.json


@pytest.mark.slow
def test_nothing_is_trained_twice(run, tmp_path):
    first = run("--metrics", "bleu")
    again = run("--metrics", "bleu")
    assert again.json == first.json
    assert "done in" not in again.err
    scores = by_model(run("--metrics", "self-bleu"))["toy"]["scores"]
    assert {"bleu-4/train", "self-bleu-4"} <= set(scores)
    assert run("--protocol", "thesis").status == 0
    assert "toy[mood=wild]" in by_model(run("--set", "toy.mood=wild"))
    assert fits(tmp_path) == ["0"]
    run("--seeds", 2)
    assert fits(tmp_path) == ["0", "1"]


def test_a_failed_cell_does_not_stop_the_others(run):
    result = run(models="toy[fault=raise],toy[fault=crash],toy[fault=ids],absent,toy")
    assert result.status == 1
    assert set(by_model(result)) == {"real-text", "toy"}
    failures = [line for line in result.err.splitlines() if line.startswith("Failed")]
    causes = ["no_such_package", "out of ideas", "status 7", "must return 54 strings"]
    assert all(cause in line for cause, line in zip(causes, failures, strict=True))
    assert "Traceback" not in result.err


def test_a_loss_that_turns_nan_fails_its_cell(run, tmp_path):
    result = run("--preset", "quick", models="vae[learning_rate=1e30,optimiser=sgd]")
    assert result.status == 1
    assert "NaN" in result.err.splitlines()[-1]
    assert set(by_model(result)) == {"real-text"}
    assert not list(tmp_path.glob("runs/cells/*/weights"))


def test_one_sentence_forever_ranks_last(run):
    last = run(models="toy[fault=repeat],toy,ngram[order=1]").json[-1]
    assert (last["model"], last["flags"]) == ("toy[fault=repeat]", ["mode-collapse"])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--models", "toy,vea"], ["'vae'"]),
        (["--datasets", "cocco"], ["'coco'"]),
        (["--datasets", "no/such.txt"], ["such.txt", "No such file"]),
        (["--metrics", "selfbleu"], ["'self-bleu'"]),
        (["--metrics", "kl"], ["latent", "toy", "LatentModel"]),
        (["--metrics", "oracle-nll"], ["true probabilities"]),
        (["--metrics", "top-hit"], ["no retrieval task"]),
        (["--models", "overlap"], ["overlap", "Sampler"]),
        (["--models", ""], ["models"]),
        (["--preset", "quik"], ["'quick'"]),
        (["--seeds", "0"], ["seeds"]),
        (["--jobs", "0"], ["jobs"]),
        (["--set", "toy.modo=x"], ["'mood'"]),
        (["--set", "toys.modo=x"], ["'mood'"]),
        (["--set", "tyo.mood=x"], ["'toy'"]),
        (["--set", "mood=x"], ["MODEL.OPTION=VALUE"]),
        (["--models", "ngram[order=0]"], ["ngram.order"]),
        (["--models", "ngram[discount=NaN]"], ["ngram.discount"]),
        (["--models", "length-vae[length_prior=unifrom]"], ["'uniform'"]),
        (["--device", "cuda"], ["GPU"]),
        (["--plugin", "nope.py"], ["nope.py"]),
        (["--config", "nope.toml"], ["nope.toml"]),
        (["--out", "corpus.txt"], ["is a file"]),
    ],
)
def test_bad_usage_is_refused_before_any_training(run, tmp_path, flags, words):
    assert run(*flags).refused(*words)
    assert not (tmp_path / "runs").exists()


def test_a_pairing_that_is_left_out_gets_its_reason(run):
    result = run("--metrics", "bleu,ppl", models="toy,ngram")
    assert "No ppl for toy on corpus.txt" in result.err
    assert "ppl/test" in by_model(result)["ngram"]["scores"]


def test_the_test_loss_comes_from_the_test_file(run, tmp_path):
    scores = []
    for test in (SENTENCES[50:], ["door red the paints cat a"]):
        write(tmp_path / "own/train.txt", SENTENCES[:50])
        write(tmp_path / "own/test.txt", test)
        scores.append(
            by_model(run("--datasets", "own", models="ngram", metrics="ppl"))["ngram"]["scores"]
        )
    assert scores[0]["ppl/valid"] == scores[1]["ppl/valid"]
    assert scores[0]["ppl/test"] < scores[1]["ppl/test"]


def test_other_tasks_get_boards_of_their_own(run):
    result = run("--datasets", "library", models="toy,overlap", metrics="exact-reply,top-hit")
    assert [(row["task"], row["model"], row["scores"]) for row in result.json] == [
        ("conditional", "overlap", {"exact-reply": 0.5}),
        ("retrieval", "overlap", {"top-hit": 1}),
    ]
    assert "for toy on library" in result.err


def test_a_config_file_sets_the_grid_and_flags_override_it(tgbench, tmp_path):
    lines = ['models = ["ngram"]', "seeds = 5", "[options.ngram]", "order = 2", "discount = 0.5"]
    write(tmp_path / "grid.toml", lines, "utf-8-sig", "\r\n")
    result = tgbench(*"run --config grid.toml --seeds 2 --set ngram.discount=1 --dry-run".split())
    assert result.out.count("ngram[discount=1,order=2]") == 2
    assert not (tmp_path / "runs").exists()
    write(tmp_path / "grid.toml", ["seed = 5"])
    assert tgbench("run", "--config", "grid.toml").refused("'seeds'")
    write(tmp_path / "grid.toml", [])
    assert tgbench("run", "--config", "grid.toml").refused("grid.toml", "empty")
    write(tmp_path / "grid.toml", ["seeds ="])
    assert tgbench("run", "--config", "grid.toml").refused("grid.toml", "TOML")


def cell_of(tmp_path, **fields):
    grid = tgb.Grid(**{"models": "ngram", "datasets": "scenes[size=100]", **fields})
    return plan(grid, tgb.discover(grid.plugins), tmp_path, False, lambda _: False).cells[-1]


def test_an_id_changes_with_what_changes_the_result_and_nothing_else(tmp_path, corpus_file):
    base = cell_of(tmp_path).id
    assert cell_of(tmp_path, models="ngram[order=3]", protocol="thesis", metrics="bleu").id == base
    changes = [{"models": "ngram[order=2]"}, {"seeds": 2}, {"datasets": "scenes[size=101]"}]
    assert len({base, *(cell_of(tmp_path, **change).id for change in changes)}) == 4
    copy = write(tmp_path / "else, where/copy.txt", [s.upper() for s in SENTENCES], "utf-8-sig")
    assert cell_of(tmp_path, datasets=copy).id == cell_of(tmp_path, datasets=corpus_file).id


def test_editing_a_plugin_changes_the_id(tmp_path):
    plugin = tmp_path / "plugin.py"
    ids = set()
    for source in (TOYS.read_text(), TOYS.read_text().replace("first[:3]", "first[:2]")):
        plugin.write_text(source)
        ids.add(cell_of(tmp_path, models="toy", plugins=plugin).id)
    assert len(ids) == 2


@pytest.mark.parametrize("helper", ["helper.py", "package/helper.py"])
def test_editing_code_that_a_plugin_imports_changes_its_revision(tmp_path, helper):
    module = helper.removesuffix(".py").replace("/", ".")
    entry = module.replace("helper", "entry")
    write(tmp_path / "package/__init__.py", [])
    write(tmp_path / helper.replace("helper", "entry"), [f"import {module}", "class Entry: ..."])
    code = f"import {entry}, {source_hash.__name__} as s; print(s.source_hash({entry}.Entry))"
    revisions = []
    for value in (1, 1, 2):
        write(tmp_path / helper, [f"VALUE = {value}"])
        revisions.append(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path))
    assert revisions[0] == revisions[1] != revisions[2]


def test_only_latent_models_decode_greedily_and_only_under_the_thesis_protocol(tmp_path):
    greedy = {
        (model, protocol)
        for model in ("vae", "lstm")
        for protocol in ("texygen", "thesis")
        if cell_of(tmp_path, models=model, protocol=protocol).decoding.greedy
    }
    assert greedy == {("vae", "thesis")}


def test_sample_counts(tmp_path):
    grids = [{}, {"preset": "quick"}, {"protocol": "thesis"}]
    counts = [cell_of(tmp_path, datasets="scenes", **grid).sample_count for grid in grids]
    assert counts == [4000, 1000, 256]


def test_every_score_of_a_row_has_one_recorded_decoding(run, tmp_path):
    run(metrics=None)
    (path,) = tmp_path.glob("runs/results/*/*/toy/seed-0/record.json")
    record = json.loads(path.read_text())
    assert record["decoding"] == {"greedy": False, "temperature": 1, "top_k": None, "top_p": None}
    assert {"realism", "ms-jaccard-4", "copy-rate"} <= set(record["scores"])
    assert set(record["signatures"]) == set(record["scores"])
    assert all("|decoding:sampled(temperature=1)|" in s for s in record["signatures"].values())


def test_python_runs_a_grid(tmp_path, corpus_file):
    grid = tgb.Grid(models=["ngram"], datasets=[corpus_file], options={"ngram": {"order": 2}})
    result = tgb.run(grid, out=tmp_path / "out", progress=False)
    assert [row.model for row in result.rows] == ["real-text", "ngram[order=2]"]
    assert [cell.status for cell in result.cells] == ["done", "done"]
    assert [cell.status for cell in tgb.run(grid, out=tmp_path / "out").cells] == ["cached"] * 2
    assert tgb.leaderboard(tmp_path / "out") == result.rows


def test_a_terminal_gets_bars_with_time_remaining(tmp_path, corpus_file):
    screen, terminal = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "textgen_bench",
        "run",
        "--models",
        "ngram",
        "--metrics",
        BLEU,
        "--datasets",
    ]
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(
        [*command, corpus_file],
        cwd=tmp_path,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=terminal,
    ) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(screen, 65536):
                shown += chunk
        assert b"\x1b" not in process.stdout.read()
    os.close(screen)
    assert b"All cells" in shown
    assert b"0:00:00" in shown


def test_a_missing_tagger_fails_only_the_cells_that_need_it(run, tmp_path):
    source = TOYS.read_text().replace("load=Toy,", "load=Toy, needs_tags=True,")
    source = source.replace('tasks=["retrieval", "conditional"]', 'tagger="gone"')
    source += "\n@tgb.hookimpl\ndef tgbench_taggers():\n"
    source += "    return [tgb.TaggerSpec(name='gone', load='no_tagger:tag', revision=1)]\n"
    (tmp_path / "plugin.py").write_text(source)
    grid = tgb.Grid(models="toy,ngram", datasets="library", plugins="plugin.py")
    result = tgb.run(grid, progress=False)
    assert [(f.model, "no_tagger" in f.error) for f in result.failures] == [("toy", True)]
    assert {row.model for row in result.rows} == {"real-text", "ngram"}


def test_cells_that_need_no_tags_run_while_the_corpus_is_tagged(run, tmp_path):
    source = TOYS.read_text().replace("load=Toy,", "load=Toy, needs_tags=True,")
    source = source.replace('tasks=["retrieval", "conditional"]', 'tagger="patient"')
    source += """
def tag(sentences):
    for _ in range(2400):
        if any(Path("runs/results").rglob("record.json")):
            return [["X"] * len(sentence) for sentence in sentences]
        time.sleep(0.05)
    raise tgb.TgbenchError("No cell ended meanwhile.")

@tgb.hookimpl
def tgbench_taggers():
    return [tgb.TaggerSpec(name="patient", load=tag, revision=1)]
"""
    (tmp_path / "plugin.py").write_text(source)
    grid = tgb.Grid(models="toy", datasets="library", metrics="bleu", plugins="plugin.py")
    result = tgb.run(grid, jobs=1, progress=False)
    assert result.failures == []
    assert {row.model for row in result.rows} == {"real-text", "toy"}


def test_commas_separate_datasets_after_a_column_too(tmp_path):
    table = write(tmp_path / "a.csv", ["text"])
    assert tgb.Grid(datasets=f"{table}:text,coco").datasets == [f"{table}:text", "coco"]


@pytest.mark.slow
def test_a_cell_that_hangs_or_writes_too_much_costs_only_itself(run, tgbench):
    result = run("--time-limit", 8, "--jobs", 2, models="toy[fault=wait],toy[fault=long],toy")
    assert (result.status, set(by_model(result))) == (1, {"real-text", "toy"})
    hung, long = (line for line in result.err.splitlines() if line.startswith("Failed"))
    assert "time limit of 8 s" in hung
    assert "24,000 characters" in long
    assert tgbench("publish", "runs").status == 0


def test_cells_of_one_worker_share_no_random_state(run, tmp_path):
    run("--seeds", 2, "--jobs", 1, "--protocol", "texygen", models="toy[fault=unseeded]")
    assert len({path.read_bytes() for path in tmp_path.glob("runs/cells/*/samples/*.gz")}) == 2


def test_progress_is_a_line_for_each_cell_unless_more_is_asked_for(run):
    lines = run().err.splitlines()
    assert [line[:5] for line in lines if not line.startswith(("Under way", "a plugin"))] == [
        "[1/2]",
        "[2/2]",
    ]
    assert "toy on corpus.txt, seed 1: drawing 54 samples" in run("--seeds", 2, "-v").err


def test_text_as_written_reaches_metrics_and_verifies_though_no_copy_is_spelled_out(
    run, tgbench, tmp_path
):
    corpus = write(tmp_path / "cased.txt", [sentence.capitalize() for sentence in SENTENCES])
    rows = by_model(run("--datasets", corpus, models="toy[fault=shout]", metrics="capitals"))
    scores = rows["toy[fault=shout]"]["scores"]
    assert scores["capitals"] > 0.7
    assert 0.02 < scores["capitals/real"] < 0.04
    (stored,) = tmp_path.glob("runs/results/*/*/toy*/seed-0/samples.jsonl.gz")
    assert b"neighbour" not in gzip.decompress(stored.read_bytes()).lower()
    assert tgb.verify("runs", datasets=[corpus], plugins=[TOYS], jobs=1).problems == []


@pytest.mark.parametrize(("preset", "model", "jobs"), [("cpu", "lstm", 8), ("paper", "lstm", 1)])
def test_small_models_share_a_gpu(tmp_path, monkeypatch, preset, model, jobs):
    monkeypatch.setattr("joblib.externals.loky.cpu_count", lambda: 16)
    grid = tgb.Grid(models=model, datasets="scenes[size=100]", preset=preset, seeds=20)
    cells = plan(grid, tgb.discover(), tmp_path, False, lambda _: True).cells
    assert LocalExecutor(tmp_path, []).default_jobs(cells) == jobs


def test_what_depends_only_on_the_dataset_is_computed_once(tgbench, tmp_path):
    flags = [
        "run",
        "--models",
        "ngram",
        "--datasets",
        "scenes[size=300]",
        "--metrics",
        "dataset-target",
    ]
    flags += ["--protocol", "texygen"]
    tgbench(*flags)
    written = {path: path.stat().st_mtime_ns for path in tmp_path.glob("runs/corpora/numbers-*")}
    assert written
    assert tgbench(*flags, "--seeds", 2).status == 0
    assert {p: p.stat().st_mtime_ns for p in tmp_path.glob("runs/corpora/numbers-*")} == written
