"""Rows at stated temperatures, top-k and top-p."""

from xml.etree import ElementTree

import pytest

import textgen_bench as tgb
from support import BLEU
from textgen_bench._leaderboard.boards import read_records
from textgen_bench._plan.decodings import decoded_rows
from textgen_bench._site.trade_offs import axes_of, curves_of

SCENES = "scenes[size=300]"


@pytest.mark.slow
def test_a_sweep_samples_stored_weights_and_draws_the_curve(tgbench, tmp_path):
    common = [
        "run",
        "--models",
        "ngram",
        "--datasets",
        SCENES,
        "--metrics",
        BLEU,
        "--protocol",
        "texygen",
        "--format",
        "json",
    ]
    (_, plain) = tgbench(*common).json
    (fit,) = tmp_path.glob("runs/cells/*/fit.json")
    trained = fit.stat().st_mtime_ns
    result = tgbench(*common, "--temperatures", "0.5,1,1.5")
    rows = {row["model"]: row["scores"] for row in result.json}
    assert (rows["ngram"], fit.stat().st_mtime_ns) == (plain["scores"], trained)
    assert set(rows) == {"real-text", "ngram", "ngram (temperature 0.5)", "ngram (temperature 1.5)"}

    records = list(read_records(tmp_path / "runs").values())
    curves = curves_of(records, axes_of(records)[0])
    cold, middle, hot = curves["ngram"].values()
    assert middle == (rows["ngram"]["self-bleu-4"], rows["ngram"]["bleu-4/test"])
    assert all(c > m > h for c, m, h in zip(cold, middle, hot, strict=True))

    (plot,) = tmp_path.glob("runs/results/*/*/curves.svg")
    assert str(plot.relative_to(tmp_path)) in result.err
    assert ElementTree.parse(plot).getroot().tag.endswith("svg")
    assert ">real-text<" in plot.read_text()
    assert "curves.svg" in tgb.publish("runs", "boards").with_name("README.md").read_text()
    assert next(tmp_path.glob("boards/*/*/curves.svg")).read_bytes() == plot.read_bytes()


@pytest.mark.parametrize(
    ("fields", "label", "decoding"),
    [
        (
            {"top_k": 40, "top_p": 0.9},
            "m (top-k 40, top-p 0.9)",
            "sampled(temperature=1,top-k=40,top-p=0.9)",
        ),
        ({"protocol": "thesis"}, "m", "greedy"),
        (
            {"protocol": "thesis", "temperatures": [1]},
            "m (temperature 1)",
            "sampled(temperature=1)",
        ),
    ],
)
def test_a_bare_name_always_means_the_protocols_decoding(fields, label, decoding):
    (variant,) = decoded_rows(tgb.Grid(**fields), "m", has_latent=True)
    assert (variant.label, str(variant.decoding)) == (label, decoding)


@pytest.mark.parametrize(
    "flags",
    ["--temperatures 0", "--temperatures hot", "--temperatures nan", "--top-k 0", "--top-p 2"],
)
def test_a_bad_decoding_is_refused(tgbench, flags):
    assert tgbench("run", *flags.split()).refused(flags.split()[0][2:].replace("-", "_"))


@pytest.mark.slow
def test_every_combination_of_stated_decodings_is_a_row_of_the_untuned_board(tgbench):
    flags = "--models ngram --metrics distinct --top-k 2,5 --top-p 0.5,0.9 --temperatures 1,2"
    rows = tgbench("run", "--datasets", SCENES, *flags.split(), "--format", "json").json
    assert {row["protocol"] for row in rows} == {"texygen"}
    assert len(names := {row["model"] for row in rows}) == 9
    assert {"ngram (top-k 5, top-p 0.5)", "ngram (temperature 2, top-k 2, top-p 0.9)"} <= names
