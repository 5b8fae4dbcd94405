"""docs/paper.md, from its plugin to its table and figure, on a small corpus."""

import json
import re
import shlex
from pathlib import Path

import pytest

import textgen_bench as tgb
from support import measured
from textgen_bench._store.disk import write_document

GUIDE = (Path(__file__).parents[2] / "docs/paper.md").read_text("utf-8")
SMALL = "--datasets scenes[size=100] --preset quick --seeds 2 --jobs 1"
SMALL += " --metrics realism,self-bleu,ppl"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)


@pytest.mark.slow
def test_the_guide_goes_from_a_plugin_to_a_table_and_a_figure(tgbench, tmp_path):
    method, tracking, _, from_python = blocks("python")
    Path("method.py").write_text(method.replace("max_epochs: int = 6", "max_epochs: int = 2"))
    Path("tracking.py").write_text(tracking)
    printed = []
    for block in blocks("sh"):
        line = block.replace("\\\n", "").replace("--datasets coco --seeds 3", SMALL)
        result = tgbench(*shlex.split(line.partition(">")[0])[1:])
        assert result.status == 0, result.err
        printed.append(result.out)
    _, compared, table, _ = printed
    assert "seeds needed" in compared
    models = re.findall(r"^(?:\d|ref) & [^&]* & ([\w-]+)", table, re.MULTILINE)
    assert sorted(models) == ["awd-lstm", "ours", "ours", "real-text"]
    assert "temperature & realism" in table
    assert "Bold" in table
    assert "Ranked by" not in table
    assert Path("results.pdf").read_bytes().startswith(b"%PDF")
    assert b"Type3" not in Path("results.pdf").read_bytes()

    curve = next(Path("curves").glob("ours%20*")).read_text().splitlines()
    first, second = map(json.loads, curve)
    assert (first["epoch"], second["epoch"], second["loss"] < first["loss"]) == (1, 2, True)

    exec(from_python, {})
    assert Path("results.png").read_bytes().startswith(b"\x89PNG")
    assert len(Path("seeds.csv").read_text().splitlines()) == 1 + 1 + 3 * 2


@pytest.fixture
def stored(tgbench):
    for place, model in enumerate(["real-text", "lstm", "vae", "length-vae"]):
        write_document(Path(f"runs/{place}/record.json"), measured(model, place / 10, notes=["n1"]))


def test_chosen_rows_and_groups_are_ranked_among_themselves(tgbench, stored):
    rows = tgb.leaderboard("runs", models="vaes")
    assert [(row.model, row.rank) for row in rows] == [
        *(("real-text", None), ("vae", 1), ("length-vae", 2))
    ]
    assert tgbench("leaderboard", "--models", "lstn").refused("'lstm'")


def test_a_table_can_leave_its_key_to_the_caption(tgbench, stored):
    table = tgbench("leaderboard", "--format", "latex", "--key", "none").out
    assert table.endswith("\\bottomrule\n\\end{tabular}\n")
    assert "textsuperscript" not in table


def test_a_figure_of_an_unknown_kind_is_refused(tgbench, stored):
    assert tgbench("leaderboard", "--plot", "figure.jpg").refused(".pdf")
    assert not Path("figure.jpg").exists()
