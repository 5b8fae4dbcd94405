import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import api_reference
import textgen_bench as tgb
from support import TOYS

HOOK = "from textgen_bench import *\n@hookimpl\ndef tgbench_models():\n    "
VAES = ["vae", "aggressive-vae", "length-vae", "length-bow-vae", "double-vae", "disentangled-vae"]


def test_groups():
    groups = {name: {s.name for s in specs} for name, specs in tgb.discover([TOYS]).groups.items()}
    assert groups["vaes"] == set(VAES)
    assert groups["gans"] == {f"{name}gan" for name in "seq mali rank leak text gs rel".split()}
    assert groups["baselines"] == {"lstm", "awd-lstm", "transformer", "ngram", "echo", "nearest"}
    grouped = (groups[name] for name in ("vaes", "gans", "veds", "baselines", "rankers"))
    assert groups["all"] == {"autoencoder", "masked-diffusion", "remedied-vae"}.union(*grouped)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("raise RuntimeError('boom')", "boom"),
        ("import sys; sys.exit(3)", "SystemExit"),
        ("TGBENCH_API = 2\n" + HOOK + "return []", "targets plugin API 2"),
        ("def tgbench_models(): pass", "no hook"),
        (HOOK.replace("models", "modles") + "pass", "tgbench_modles"),
        (HOOK + "return 1 / 0", "ZeroDivisionError"),
        (HOOK + "return ['vae']", "ModelSpec"),
        (HOOK + "return [ModelSpec(name='../x', load='x:y')]", "no name"),
        (HOOK + "return [ModelSpec(name='vae', load='x:y')]", "'vae' is taken"),
    ],
)
def test_a_broken_plugin_is_named_and_the_rest_go_on(tmp_path, source, cause):
    (tmp_path / "broken.py").write_text(source)
    registry = tgb.discover([tmp_path / "broken.py", TOYS])
    (problem,) = registry.problems
    assert "broken.py" in problem
    assert cause in problem
    assert registry.models["vae"].load.startswith("tgbench_vae")
    assert "toy" in registry.models


def test_an_installed_plugin_is_found_by_its_entry_point(tmp_path, monkeypatch):
    (tmp_path / "stranger.py").write_text(HOOK + "return [ModelSpec(name='guest', load='x:y')]")
    info = tmp_path / "stranger-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: stranger\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[tgbench]\nstranger = stranger\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "guest" in tgb.discover().models


def modules_after(statement):
    code = f"import sys\n{statement}\nprint(*sys.modules)"
    result = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    return set(result.stdout.splitlines()[-1].split())


@pytest.mark.parametrize("arguments", [["--help"], ["run", "--help"], ["list"], ["data", "status"]])
def test_light_commands_import_nothing_heavy(arguments):
    loaded = modules_after(f"from textgen_bench._cli import main; main({arguments})")
    assert not loaded & {"torch", "spacy", "nltk", "pandas", "numpy"}


def test_the_ngram_model_needs_no_torch():
    assert "torch" not in modules_after("import tgbench_lm.ngram")


def test_list(tgbench):
    entries = tgbench("list", "--json").json
    assert {"vae", "coco", "bleu"} <= {entry["name"] for entry in entries}
    (vae,) = tgbench("list", "models", "vae", "--json").json
    assert vae["options"]["hidden_size"]["paper"] == 1024
    assert all(option["description"] for e in entries for option in e["options"].values())
    assert "kl_floor" in tgbench("list", "models", "vae").out
    assert "Synthetic" in tgbench("list", "datasets").out
    assert tgbench("list", "model").refused("'models'")


def test_every_public_name_loads():
    assert all(getattr(tgb, name) is not None for name in tgb.__all__)


def test_the_api_reference_is_current():
    page = api_reference.PAGE.read_text("utf-8")
    assert page == api_reference.reference(), "Run: python tests/api_reference.py"
    assert all(re.search(rf"^(def |class )?{name}\b", page, re.M) for name in tgb.__all__)


def test_the_plugin_in_the_docs_gets_a_row(tgbench, corpus_file, tmp_path):
    page = (Path(__file__).parents[2] / "docs/plugins.md").read_text("utf-8")
    (tmp_path / "unigram.py").write_text(page.split("```python\n")[1].partition("```")[0])
    flags = "--plugin unigram.py --models unigram --metrics bleu --format json".split()
    rows = tgbench("run", *flags, "--datasets", corpus_file).json
    assert [row["model"] for row in rows] == ["real-text", "unigram"]


@pytest.mark.parametrize(
    ("kind", "fields", "words", "is_kept"),
    [
        ("Model", "presets={'quik': {}}", "preset 'quik'. Did you mean 'quick'", True),
        ("Model", "dataset_presets={'coco': {'gpu': {}}}", "preset 'gpu'", True),
        ("Model", "presets={'quick': {'size': 1}}", "option 'size'", True),
        ("Dataset", "tasks=['generaton']", "task 'generaton'", False),
        ("Metric", "task='summary'", "task 'summary'", False),
        ("Metric", "scores={'x': 'high'}", "direction 'high'", False),
    ],
)
def test_a_wrong_description_is_named_as_it_loads(tmp_path, kind, fields, words, is_kept):
    specs = f"[{kind}Spec(name='odd', load='x:y', {fields}), {kind}Spec(name='fine', load='x:y')]"
    (tmp_path / "mine.py").write_text(f"{HOOK.replace('model', kind.lower())}return {specs}")
    registry = tgb.discover([tmp_path / "mine.py"])
    (problem,) = registry.problems
    assert "mine.py: odd" in problem
    assert words in problem
    loaded = getattr(registry, f"{kind.lower()}s")
    assert ("odd" in loaded, "fine" in loaded) == (is_kept, True)


def test_the_harness_names_no_bundled_model_or_ranking_score():
    registry = tgb.discover()
    names = {name for name in registry.models if re.search("vae|gan|ved-", name)}
    names |= {score for spec in registry.metrics.values() for score in spec.roles.values()}
    names.discard("quality")  # It is also the name of a role.
    for path in Path(tgb.__file__).parent.rglob("*.py"):
        found = {
            n.value for n in ast.walk(ast.parse(path.read_bytes())) if isinstance(n, ast.Constant)
        }
        assert not found & names, path
