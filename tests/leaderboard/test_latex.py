import re
import shutil
import subprocess
from pathlib import Path

import pytest

import textgen_bench as tgb
from support import record, skip_without
from textgen_bench._leaderboard.boards import rank_records

ASCII = "".join(map(chr, range(32, 127)))
LATIN = "".join(map(chr, range(0xA0, 0x180)))


def seeds(model, *values, **changes):
    fields = {"better": {"down": "lower", "near": "real"}, "headline": ["up", "down", "near"]}
    return [
        record(model, 0, seed=seed, scores=dict.fromkeys(fields["headline"], v), **fields | changes)
        for seed, v in enumerate(values)
    ]


RECORDS = [
    *seeds("real-text", 0.9),
    *seeds("best", 0.80, 0.82, 0.84, self_reported=["down"], notes=["a floor"]),
    *seeds("alike", 0.78, 0.81, 0.83, flags=["posterior-collapse"]),
    *seeds("poor", -0.30, -0.31, -0.32),
    *seeds("untested", 0.8),
    *seeds("copier", 0.89, 0.9, 0.91, flags=["memorised"]),
]


@pytest.mark.parametrize(
    ("score", "bold"), [("up", ["best", "alike"]), ("down", ["poor"]), ("near", ["best", "alike"])]
)
def test_the_best_is_bold_with_those_not_significantly_worse(score, bold):
    text = tgb.render(rank_records(RECORDS), "latex", columns=[score])
    assert re.findall(r"^([\w-]+).*\\textbf", text, re.MULTILINE) == bold


def test_arrows_flags_notes_and_daggers_are_kept():
    text = tgb.render(rank_records(RECORDS), "latex", columns="up,down,near")
    assert r"model & up $\uparrow$ & down$^\dagger$ $\downarrow$ & near $\approx$ \\" in text
    assert r"best\textsuperscript{a} & \textbf{0.820} {\scriptsize$\pm$ 0.050} &" in text
    assert r"\textsuperscript{a} a floor" in text
    assert r"copier {\scriptsize\itshape memorised} &" in text
    assert "poor & $-$0.310" in text
    key = " ".join(re.findall(r"\\footnotesize (.*)}", text))
    assert r"$^\dagger$ Self-reported" in key
    assert r"A score with no $\pm$, or of one seed, cannot be tested" in key


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["pdflatex", "lualatex"])
def test_it_compiles(engine, tmp_path):
    if not shutil.which(engine):
        skip_without(engine, "install TeX Live, such as Debian's texlive-latex-recommended")
    names = [ASCII, LATIN, "[x]", "*", "模型 Привет مرحبا 🙂", "e\u0301\n\x00^^5c", r"\input{x}"]
    odd = [record(n, 0.1, notes=[n], dataset=ASCII + names[4], scores={n: -1e30}) for n in names]
    rows = rank_records([*RECORDS, *odd])
    tables = [
        tgb.render(rows, "latex", all_scores=True),
        tgb.render(rank_records(odd), "latex", columns="model"),
        tgb.render(tgb.leaderboard(Path(__file__).parents[2] / "leaderboards"), "latex"),
    ]
    (tmp_path / "tables.tex").write_text("\n\n".join(tables), encoding="utf-8")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{tables}\end{document}"
    )
    flags = ["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
    done = subprocess.run([engine, *flags, "paper"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-2000:]
    assert (tmp_path / "paper.pdf").read_bytes().startswith(b"%PDF")


def test_other_scripts_are_kept_beside_a_stand_in():
    text = tgb.render(rank_records([record("café--模ą", 0.1)]), "latex")
    assert r"café-{}-\tgbtext{模ą}{{[}U+6A21{]}a}" in text
