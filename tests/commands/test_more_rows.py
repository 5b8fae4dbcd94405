"""Rows from other decodings, from files of samples and from the controls."""

import hashlib
import json
from xml.etree import ElementTree

import pytest

import textgen_bench as tgb
from support import BLEU, SENTENCES, TOYS, write
from textgen_bench._leaderboard.boards import read_records
from textgen_bench._plan.decodings import variants
from textgen_bench._site.trade_offs import axes_of, curves_of

SCENES = "scenes[size=300]"


def test_a_sweep_samples_stored_weights_and_draws_the_curve(tgbench, tmp_path):
    common = [
        "run",
        "--models",
        "ngram",
        "--datasets",
        SCENES,
        "--metrics",
        BLEU,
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

    curves = curves_of(read_records(tmp_path / "runs").values(), axes_of("generation")[0])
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
    (variant,) = variants(tgb.Grid(**fields), "m", has_latent=True)
    assert (variant.label, str(variant.decoding)) == (label, decoding)


@pytest.mark.parametrize(
    "flags",
    ["--temperatures 0", "--temperatures hot", "--temperatures nan", "--top-k 0", "--top-p 2"],
)
def test_a_bad_decoding_is_refused(tgbench, flags):
    assert tgbench("run", *flags.split()).refused(flags.split()[0][2:].replace("-", "_"))


@pytest.fixture
def enter(tgbench, tmp_path):
    def call(lines, *flags):
        write(tmp_path / "mine.txt", lines)
        common = ["--name", "mine", "--dataset", SCENES, "--metrics", BLEU, "--format", "json"]
        return tgbench("enter", "mine.txt", *common, *flags)

    return call


@pytest.mark.parametrize("protocol", ["texygen", "thesis"])
def test_an_entered_file_scores_as_it_does_alone_and_shares_the_board(enter, tgbench, protocol):
    flags = ["--metrics", BLEU, "--protocol", protocol]
    tgbench("run", "--models", "ngram", "--datasets", SCENES, *flags)
    rows = enter(SENTENCES * 5, *flags).json
    (alone,) = tgbench("score", "mine.txt", "--dataset", SCENES, *flags, "--json").json
    assert [(row["model"], row["rank"]) for row in rows] == [
        ("real-text", None),
        ("ngram", 1),
        ("mine (imported)", 2),
    ]
    assert (rows[2]["scores"], rows[2]["flags"]) == (alone["scores"], alone["flags"])


def test_a_published_file_is_cited_and_not_copied(enter, tmp_path):
    assert (
        enter(SENTENCES * 5, "--url", "https://example.org/a.txt").json[1]["model"]
        == "mine (published)"
    )
    tgb.publish("runs", "boards")
    (path,) = tmp_path.glob("boards/*/*/mine*/*.json*")
    checksum = hashlib.sha256((tmp_path / "mine.txt").read_bytes()).hexdigest()
    assert json.loads(path.read_text())["origin"] == {
        "name": "mine.txt",
        "column": None,
        "encoding": None,
        "url": "https://example.org/a.txt",
        "sha256": checksum,
    }


def test_a_file_of_another_size_is_ranked_apart(enter):
    result = enter(SENTENCES)
    assert len({row["board"] for row in result.json}) == 2
    assert "ranked apart" in result.err


def test_entering_refuses_bad_input(enter):
    assert enter([]).refused("mine.txt", "empty")
    assert enter(SENTENCES, "--metrics", "ppl").refused("trained model")
    assert enter(SENTENCES, "--url", "javascript:1").refused("web address")


def test_an_audit_shows_which_score_each_control_fools(tgbench):
    flags = [
        "audit",
        "--dataset",
        SCENES,
        "--baseline",
        "ngram",
        "--metrics",
        "bleu,length-divergence",
    ]
    fooled = tgbench(*flags, "--json").json["fooled"]
    assert {"copy", "one-sentence", "repertoire"} <= set(fooled["bleu-4/train"])
    assert "shuffled" in set(fooled["length-divergence"]) - set(fooled["bleu-4/train"])
    assert "cut-off" not in fooled["length-divergence"]
    assert "1.000*" in tgbench(*flags).out
    assert tgbench("audit", "--metrics", "kl").refused("controls only sample")
    assert tgbench("audit", "--baseline", "toys", "--plugin", TOYS).refused("one honest model")


def test_what_depends_only_on_the_dataset_is_computed_once(tgbench, tmp_path):
    flags = ["run", "--models", "ngram", "--datasets", SCENES, "--metrics", "dataset-target"]
    tgbench(*flags)
    written = {path: path.stat().st_mtime_ns for path in tmp_path.glob("runs/corpora/numbers-*")}
    assert written
    assert tgbench(*flags, "--seeds", 2).status == 0
    assert {p: p.stat().st_mtime_ns for p in tmp_path.glob("runs/corpora/numbers-*")} == written
