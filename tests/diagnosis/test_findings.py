"""Real text draws no finding, and a planted fault is named first."""

import os
import random
import re
import string
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import fisher_exact

import textgen_bench as tgb
from support import skip_without
from textgen_bench._diagnosis.examination import Examination
from textgen_bench._diagnosis.faults import percent
from textgen_bench._diagnosis.lines import Line
from textgen_bench._diagnosis.records import Records
from textgen_bench.stats._shares import Counts, strengths


@cache
def texts_of(name):
    if "/" not in name:
        return tgb.load_corpus(name).train[:2000]
    path = Path(os.environ.get("TGBENCH_DATA_DIR", ""), name)
    if not path.is_file():
        skip_without(name, "put it in $TGBENCH_DATA_DIR")
    texts = [text for text in tgb.read_lines(path) if text][:2000]
    return [text.replace(" ", "") for text in texts] if name == POEMS else texts


NEWS, REVIEWS = "../evidence/news-llm/real.txt", "../evidence/reviews/real.txt"
POEMS, GERMAN, COCO = "chinese-poems/shi.txt", "multi30k/train.de.gz", "coco/image_coco.txt"


@cache
def line_of(text):
    return Line(0, tgb.tokenise(text, "words"))


def faults_of(samples, real):
    samples, real = list(map(line_of, samples)), list(map(line_of, real))
    return Examination(samples, Records(real, training=[r.sentence for r in real]), "words").faults


def halves(name, count=200):
    texts = random.Random(0).sample(texts_of(name), 2 * count)
    return texts[:count], texts[count:]


@pytest.mark.parametrize("name", ["scenes", "arithmetic", NEWS, REVIEWS, COCO, GERMAN, POEMS])
def test_held_out_real_text_draws_no_finding(name):
    texts = texts_of(name)
    half = len(texts) // 2
    sizes = [(15, 15), (50, 50)] * 3 + [(20, 200), (200, 20), (150, 150), (half, half)]
    for seed, (samples, real) in enumerate(sizes):
        drawn = random.Random(seed).sample(texts, samples + real)
        assert not [fault.summary for fault in faults_of(drawn[:samples], drawn[samples:])], seed


def nonsense(rng):
    return "".join(rng.choices(string.ascii_lowercase, k=9))


def inserted(text, what, rng):
    words = text.split()
    words.insert(rng.randrange(1, len(words)), what)
    return " ".join(words)


# By name: the kind, the share of samples that get it, and how.
PLANTED = {
    "copies": ("copying", 0.1, lambda text, real, rng: rng.choice(real)),
    "a record after new text": (
        "copying",
        0.1,
        lambda text, real, rng: f"{text} {rng.choice(real)}",
    ),
    "a passage": (
        "copying",
        0.2,
        lambda text, real, rng: inserted(text, " ".join(rng.choice(real).split()[20:45]), rng),
    ),
    "copies with words changed": (
        "copying",
        0.2,
        lambda text, real, rng: " ".join(
            "the" if i % 6 == 5 else w for i, w in enumerate(rng.choice(real).split())
        ),
    ),
    "an opening": ("overused", 0.1, lambda text, real, rng: f"Sure! Here is an article: {text}"),
    "an ending": ("overused", 0.3, lambda text, real, rng: f"{text} I hope this helps!"),
    "a phrase": (
        "overused",
        0.2,
        lambda text, real, rng: inserted(text, "a testament to the rich tapestry of", rng),
    ),
    "no commas": ("missing", 1, lambda text, real, rng: text.replace(",", "")),
    "no quotes": ("missing", 1, lambda text, real, rng: text.replace('"', "")),
    "no digits": ("missing", 1, lambda text, real, rng: re.sub(r"\S*\d\S*", "", text)),
    "no 'said'": ("missing", 1, lambda text, real, rng: text.replace(" said", "")),
    "a loop": (
        "repetition",
        0.15,
        lambda text, real, rng: text + f" {' '.join(text.split()[-9:])}" * 5,
    ),
    "a stutter": (
        "repetition",
        0.15,
        lambda text, real, rng: inserted(text, f"{rng.choice(text.split())} " * 5, rng),
    ),
    "one text again and again": (
        "repetition",
        0.3,
        lambda text, real, rng: "It rained all day in Leeds, and then it stopped.",
    ),
    "cut short": ("length", 1, lambda text, real, rng: " ".join(text.split()[:40])),
    "first sentences": ("length", 0.3, lambda text, real, rng: text.split(". ")[0] + "."),
    "empty": ("length", 0.1, lambda text, real, rng: ""),
    "nonsense words": (
        "unknown-words",
        1,
        lambda text, real, rng: " ".join(
            nonsense(rng) if rng.random() < 0.1 else w for w in text.split()
        ),
    ),
    "one nonsense word": (
        "unknown-words",
        0.3,
        lambda text, real, rng: inserted(text, nonsense(rng), rng),
    ),
    "end marks": ("stray-marks", 0.1, lambda text, real, rng: f"{text}<|endoftext|>"),
    "unknown marks": ("stray-marks", 0.2, lambda text, real, rng: inserted(text, "<unk>", rng)),
    "Markdown": ("stray-marks", 0.2, lambda text, real, rng: "**" + text.replace(" ", "** ", 1)),
    "a wrong encoding": (
        "stray-marks",
        0.2,
        lambda text, real, rng: inserted(text, "café".encode().decode("latin-1"), rng),
    ),
    "a strange sign": ("stray-marks", 0.2, lambda text, real, rng: inserted(text, "¶", rng)),
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_fault_is_named_first(name):
    (kind, share, plant), (samples, real), rng = PLANTED[name], halves(NEWS), random.Random(0)
    count = round(share * len(samples))
    first = faults_of([plant(text, real, rng) for text in samples[:count]] + samples[count:], real)[
        0
    ]
    assert first.kind == kind, first.summary
    assert first.samples[:count].mean() > 0.7, first.summary
    assert first.samples[count:].sum() < (first.real_share + 0.05) * len(samples), first.summary


@pytest.mark.parametrize(
    ("name", "opening", "named"),
    [
        (
            "scenes",
            "Sure! Here is a long and rather fine caption: ",
            "sure ! here is a long and rather fine caption :",
        ),
        (
            GERMAN,
            "Natürlich, hier die große Bildunterschrift: ",
            "natürlich , hier die große bildunterschrift :",
        ),
        (POEMS, "好的这是一首诗", "好的这是一首诗"),
    ],
)
def test_an_opening_makes_one_finding_however_many_phrases_it_has(name, opening, named):
    samples, real = halves(name)
    found = faults_of([opening + text for text in samples[:68]] + samples[68:], real)
    assert [f.summary for f in found] == [
        f"34% of samples start with '{named}'; no real text does."
    ]


def test_samples_stitched_from_training_texts_are_overfitted_though_none_is_a_copy():
    rng = random.Random(0)
    words, weights = [f"w{rank}" for rank in range(300)], 1 / np.arange(1, 301)
    texts = [rng.choices(words, weights, k=15) for _ in range(1200)]
    real, fresh = texts[:600], texts[600:]
    stitched = [text[:5] + rng.choice(real)[5:9] + text[9:] for text in fresh]
    found = [faults_of(map(" ".join, s), map(" ".join, real)) for s in (fresh, stitched)]
    assert [[fault.kind for fault in each] for each in found] == [[], ["overfitting"]]


def test_short_samples_are_not_said_to_lack_what_they_had_no_room_for():
    samples, real = halves(NEWS)
    found = faults_of([" ".join(text.split()[50:80]) for text in samples], real)
    assert [fault.kind for fault in found if "start with" not in fault.summary] == ["length"]


def test_boilerplate_is_no_copying_but_copies_show_through_it():
    footer = " This message is meant for the person named above and for nobody else."
    samples, real = ([text + footer for text in side] for side in halves("scenes"))
    assert not faults_of(samples, real)
    assert faults_of(real[:60] + samples[60:], real)[0].kind == "copying"


def test_marks_that_real_text_has_too_are_stray_only_in_excess():
    samples, real = (
        [f"{text.replace('three', '<unk>')} </s>" for text in side] for side in halves("scenes")
    )
    assert not faults_of(samples, real)
    found = faults_of([f"<unk> {text}" for text in samples], real)
    assert [fault.kind for fault in found] == ["stray-marks"]


def test_a_trait_passes_as_fishers_test_says_after_all_that_were_searched():
    luck = fisher_exact([[30, 70], [10, 190]], alternative="greater").pvalue
    luck *= 20  # What both sides have is allowed a twentieth of the risk.

    def passes(searched, risk):
        more, fewer = ([count] + [usual] * (searched - 1) for count, usual in ((30, 20), (10, 40)))
        return (
            strengths(Counts(np.array(more), 100), Counts(np.array(fewer), 200), 0.03, risk)[0] > 0
        )

    assert passes(1, 1.01 * luck) and not passes(1, 0.99 * luck)
    assert passes(50, 51 * luck) and not passes(50, 49 * luck)


def test_a_sure_difference_that_is_small_is_no_finding():
    sides = (Counts(np.array(counts), 10**6) for counts in ([400_000, 9000], [300_000, 0]))
    assert not strengths(*sides, 0.03).any()


def test_a_share_is_never_rounded_to_none_or_all():
    shares = [0, 0.0003, 0.004, 0.34, 0.9996, 1]
    assert list(map(percent, shares)) == ["0%", "0.03%", "0.4%", "34%", "99.96%", "100%"]
