"""A plugin that states its revision may gain options, and keeps its results."""

import pytest

import textgen_bench as tgb
from support import TOYS


@pytest.fixture
def run(tmp_path, corpus_file, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(options="", models="toy", out="runs", preset=None, **how):
        described = f"load=Toy, revision=1, presets={ {'cpu': preset or {}} },"
        source = TOYS.read_text().replace("load=Toy,", described)
        source = source.replace('    mood: str = "calm"', f'    mood: str = "calm"\n    {options}')
        (tmp_path / "plugin.py").write_text(source)
        grid = tgb.Grid(models=models, datasets=corpus_file, metrics="bleu", plugins="plugin.py")
        return tgb.run(grid, out=out, progress=False, **how).cells[-1]

    return call


def test_a_gained_option_changes_no_id_and_the_weights_still_load(run):
    first = run()
    assert (again := run("size: int = 3")).id == first.id
    assert again.status == "cached"
    assert run("size: int = 3", out="elsewhere", dry_run=True).id == first.id
    assert run("size: int = 3", "toy[size=4]", dry_run=True).id != first.id
    assert len(tgb.explore("toy", plugins=["plugin.py"]).sample(3)) == 3


def test_weights_of_another_default_are_never_taken_for_new_ones(run):
    first = run("size: int = 3")
    changed = run("size: int = 4", dry_run=True)
    assert changed.status == "planned"
    assert changed.id != first.id
    assert run("size: int = 4", "toy[size=3]", dry_run=True).id == first.id


def test_weights_load_without_what_a_preset_has_gained_since(run):
    first = run()
    assert run("size: int = 3", preset={"size": 4}, dry_run=True).id != first.id
    assert tgb.explore("toy", plugins=["plugin.py"]).model.options.size == 3
