"""The metrics of recent papers that need no pretrained model."""

import json
import random
import subprocess
import sys
import zlib

import numpy as np
import pytest
import sacrebleu

from support import SENTENCES, build, sentences, write
from textgen_bench import Evaluation, Response, discover
from textgen_bench.testing import assert_conforms
from tgbench_metrics.responses.sacre import tokeniser_for


def measured(metric, *texts):
    return build("metrics", metric).measure(Evaluation(samples=sentences(*texts)))


def answered(metric, outputs, targets, **options):
    responses = [
        Response(source=(), target=target, likeliest=output, draws=[()])
        for output, target in zip(sentences(*outputs), sentences(*targets), strict=True)
    ]
    return build("metrics", metric, **options).measure(Evaluation(responses=responses))


@pytest.fixture(scope="module")
def pairs():
    """Outputs that differ from their targets in words and in case. One is empty."""
    rng = random.Random(0)
    targets = [text.capitalize() for text in SENTENCES]
    outputs = [rng.choice([text, text.lower(), rng.choice(targets)]) for text in targets]
    return ["", *outputs[1:]], targets


@pytest.mark.parametrize("name", ["rep", "compression-ratio", "chrf", "sacrebleu"])
def test_it_conforms(name):
    assert_conforms(name)


def test_the_metrics_are_still_found_once_their_modules_are_imported():
    """An imported module replaces anything of its name in its package."""
    specs = discover().metrics
    for spec in specs.values():
        if not spec.requires or spec.name == "meaning":
            spec.resolve()
    assert discover().metrics.keys() == specs.keys()


@pytest.mark.parametrize("metric", ["chrf", "sacrebleu"])
def test_with_several_targets_it_equals_sacrebleu(metric, pairs):
    (outputs, targets), rng = pairs, random.Random(1)
    others = [rng.sample(targets, place % 3) for place in range(len(targets))]
    responses = [
        Response(source=(), target=target, other_targets=more, likeliest=output, draws=[()])
        for texts, rest in zip(zip(outputs, targets, strict=True), others, strict=True)
        for output, target, *more in [sentences(*texts, *rest)]
    ]
    streams = [targets, *([(rest + [None] * 2)[n] for rest in others] for n in range(2))]
    peer = sacrebleu.CHRF() if metric == "chrf" else sacrebleu.BLEU()
    found = build("metrics", metric).measure(Evaluation(responses=responses))
    assert found.scores[metric] == pytest.approx(peer.corpus_score(outputs, streams).score)
    assert found.scores[metric] > answered(metric, outputs, targets).scores[metric]
    assert found.details["nrefs"] == "var"


def test_rep_is_the_mean_share_of_repeats_within_each_sample():
    # "a b a b a" has 2 distinct of 4 bigrams, 2 of 3 trigrams, and 2 of 2 four-grams.
    assert measured("rep", "a b a b a", "a b c d e").scores == pytest.approx(
        {"rep-2": 1 / 4, "rep-3": 1 / 6, "rep-4": 0}
    )


def test_short_samples_do_not_dilute_a_loop():
    assert measured("rep", "a a a a a", "", "b").scores["rep-2"] == 3 / 4
    assert measured("rep", "").scores["rep-2"] == 0


def test_the_compression_ratio_is_of_the_bytes_as_written():
    joined = " ".join(SENTENCES).encode()
    gzipped = zlib.compress(joined, level=9, wbits=31)
    ratio = measured("compression-ratio", *SENTENCES).scores["compression-ratio"]
    assert ratio == len(joined) / len(gzipped)


def test_chrf_and_bleu_equal_the_command_of_sacrebleu(pairs, tmp_path):
    outputs, targets = (write(tmp_path / f"{i}.txt", side) for i, side in enumerate(pairs))
    flags = [targets, "-i", outputs, *"-m bleu chrf -w 8 --confidence -f json".split()]
    printed = subprocess.check_output([sys.executable, "-m", "sacrebleu", *flags])
    for name, theirs in zip(["sacrebleu", "chrf"], json.loads(printed), strict=True):
        ours = answered(name, *pairs)
        assert ours.scores[name] == pytest.approx(theirs["score"], abs=1e-7)
        signature = dict(field.split(":") for field in theirs["signature"].split("|"))
        for key in signature.keys() - {"version", "bs", "seed"}:
            assert ours.details[key] == signature[key]
        low, high = ours.intervals[name]
        assert low < ours.scores[name] < high
        assert (high - low) / 2 == pytest.approx(theirs["confidence_var"], rel=0.15)


def test_two_rows_are_resampled_alike_so_a_small_steady_gain_shows(pairs):
    outputs, targets = pairs
    worse, better = (
        np.array(answered("chrf", side, targets).resamples["chrf"])
        for side in (outputs, [*targets[:1], *outputs[1:]])
    )
    assert (better >= worse).all()
    assert 0 < (better - worse).mean() < worse.std()


def test_chinese_is_scored_by_characters():
    outputs, targets = ["我们明天去海边看日出"], ["他们明天去海边看日出"]
    ours = answered("sacrebleu", outputs, targets)
    assert ours.details["tok"] == "zh"
    assert ours.scores["sacrebleu"] == pytest.approx(100 * (6 / 10) ** (1 / 4))
    assert (
        ours.scores["sacrebleu"] == sacrebleu.corpus_bleu(outputs, [targets], tokenize="zh").score
    )
    assert answered("sacrebleu", outputs, targets, tokenize="13a").scores["sacrebleu"] == 0


@pytest.mark.parametrize(
    ("target", "tokeniser"),
    [
        ("The sign outside the old station said 北京 in red.", "13a"),
        ("我在用 Microsoft Windows 工作", "zh"),
        ("明日は海へ行きます", "char"),
        ("พรุ่งนี้ไปทะเล", "char"),
        ("12 + 30", "13a"),
    ],
)
def test_the_script_of_the_targets_chooses_the_tokeniser(target, tokeniser):
    assert tokeniser_for([target]) == tokeniser
