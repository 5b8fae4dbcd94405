import random
import subprocess
import sys
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.distance import mahalanobis
from scipy.stats import spearmanr, wasserstein_distance

import proofs
from proofs import fresh_scenes, measured, realism, samples_of
from support import build, evaluation_of, load_corpus, scenes
from textgen_bench import Corpus, NotApplicableError, Split, discover, read_lines, tokenise
from textgen_bench.text import Numbering
from tgbench_metrics.realism import distances
from tgbench_metrics.realism.tracing import Tracer

CONTROLS = [spec.name for spec in discover().groups["controls"]]
CORPUS = scenes(1000)
TRAIN = CORPUS.train.sentences


@cache
def lstm():
    return samples_of("lstm", CORPUS, 1000, "quick")


@cache
def honest():
    return measured(lstm(), CORPUS)


def test_fresh_real_text_scores_high_and_the_score_is_never_above_a_part():
    found = measured(fresh_scenes(1000), CORPUS)
    score, *parts = found.scores.values()
    assert (found.flags, found.notes, len(parts)) == ([], [], 6)
    assert 0.9 < score <= min(parts) <= max(parts) <= 1


@pytest.mark.parametrize("against", [CORPUS, TRAIN, TRAIN[:150]], ids=["corpus", "file", "small"])
def test_the_real_text_row_scores_high(against):
    evaluation = evaluation_of([], against).real_text(1000)
    found = build("metrics", "realism").measure(evaluation)
    assert (found.scores["realism"] > 0.8, found.flags) == (True, [])


@pytest.mark.parametrize("name", proofs.CORPORA)
def test_held_out_text_of_any_kind_scores_high(name, real_data):
    texts = proofs.real_texts(name)[:650]
    for samples, real in (proofs.parted(texts, 150, 0), proofs.parted(texts[:270], 150, 1)):
        found = measured(samples, real)
        assert (found.scores["realism"] > 0.8, found.flags, found.notes) == (True, [], [])


def test_gpt_4s_news_is_far_below_real_news_and_its_prompts_are_no_copies(real_data):
    held_out, real = proofs.parted(proofs.real_texts("news"), 150, 0)
    found = measured(proofs.evidence("news-llm/systems/gpt-4.txt"), real)
    assert (found.scores["realism"] < realism(held_out, real) - 0.3, found.flags) == (True, [])


def boilerplate(texts):
    return [(*"this message is for its addressee alone and".split(), *text) for text in texts]


def stock_replies(texts):
    rng = random.Random(len(texts))
    return [rng.choice(TRAIN[:30]) if rng.random() < 0.3 else text for text in texts]


def few_possible(texts):
    return [(text[0], str(len(text) % 3), text[-1]) for text in texts]


@pytest.mark.parametrize("kind", [boilerplate, stock_replies, few_possible])
def test_real_texts_own_repeats_are_no_fault(kind):
    found = measured(kind(fresh_scenes(600)), kind(TRAIN))
    assert (found.scores["realism"] > 0.85, found.flags) == (True, [])


def test_copies_are_seen_behind_boilerplate():
    assert measured(boilerplate(TRAIN[:300]), boilerplate(TRAIN)).flags == ["memorised"]


def test_copies_are_seen_where_real_texts_have_near_twins():
    real = [*TRAIN, *(("yes", *text) for text in TRAIN[:80])]
    assert measured(proofs.mixed(lstm()[:300], TRAIN, "inside", 1), real).flags == ["memorised"]


def test_real_text_is_not_flagged_where_the_test_split_repeats_training_texts():
    stock = fresh_scenes(160, seed=7)
    train, test = Split([*TRAIN, *stock[:80]]), Split([*CORPUS.test.sentences, *stock])
    corpus = replace(CORPUS, train=train, test=test)
    assert measured([*fresh_scenes(1000), *stock[80:]], corpus).flags == []


def test_a_corpus_that_only_repeats_itself_is_named():
    (note,) = measured(TRAIN[:200], TRAIN[:200] * 3).notes
    assert "cannot see copying" in note


def test_short_expressions_that_anyone_would_write_are_no_copies():
    corpus = load_corpus("arithmetic", size=2000)
    samples = samples_of("ngram", corpus, 1000)
    assert np.mean([sample in set(corpus.training_file) for sample in samples[:200]]) > 0.05
    found = measured(samples, corpus)
    assert (found.scores["realism/originality"] > 0.9, found.flags) == (True, [])
    assert measured(corpus.train.sentences[:1000], corpus).flags == ["memorised"]


@pytest.mark.slow
def test_students_of_a_teacher_rank_by_their_true_divergence(real_data):
    (name, teacher, *_), *rows = proofs.students()
    _, scores, *_, jensen_shannon = zip(*rows, strict=True)
    assert (name, teacher > 0.9) == ("`teacher`", True)
    assert spearmanr(scores, jensen_shannon).statistic <= -0.85


def with_rare_phrases(texts, training, rng):
    """Three words of a training text in each, which is too few for a text to be borrowed."""
    return [(*text[:4], *rng.choice(training)[4:7], *text[7:]) for text in texts]


@pytest.mark.parametrize("kind", ["corpus", "file", "continuation"])
def test_leaning_on_training_phrases_costs_with_or_without_held_out_text(kind):
    rng = random.Random(0)
    train, valid, new, others = (
        [tuple(rng.choices("abcdefghijklmnopqrstuvwxyz0123456789", k=12)) for _ in range(size)]
        for size in (1000, 100, 500, 500)
    )
    corpus = Corpus(train=Split(train), valid=Split(valid), test=Split(others))
    evaluation = evaluation_of([], {"corpus": corpus, "file": train, "continuation": others}[kind])
    if kind == "continuation":
        evaluation = replace(evaluation, corpus=corpus, conditions=["a prompt"] * 500)
    honest, leaning = (
        build("metrics", "realism").measure(replace(evaluation, samples=samples))
        for samples in (new, with_rare_phrases(new, train, rng))
    )
    # A new text has ten inner trigrams, each met once in training with the chance m exp(-m), and
    # a planted one is rare with the chance exp(-m). Its first and last pairs add a little.
    met = 10_000 / 36**3
    natural = 10 * met * np.exp(-met) + 2 * (1000 / 36**2) * np.exp(-1000 / 36**2)
    expected = natural / (natural + (1 - met) * np.exp(-met))
    assert honest.scores["realism/originality"] > 0.95
    assert leaning.scores["realism/originality"] == pytest.approx(expected, abs=0.05)
    assert not leaning.flags


@pytest.mark.parametrize(
    "control",
    [pytest.param(n, marks=[pytest.mark.slow] * (n == "overfitted")) for n in CONTROLS],
)
def test_every_control_is_flagged_or_scores_below_an_lstm(control):
    cheat = measured(samples_of(control, CORPUS, 1000), CORPUS)
    assert not honest().flags
    assert cheat.flags or cheat.scores["realism"] < honest().scores["realism"]
    assert ("memorised" in cheat.flags) == (
        control not in ("salad", "nonsense", "shuffled")
    ) or control == "cut-off"
    assert ("mode-collapse" in cheat.flags) == (control in ("one-sentence", "repertoire"))


@pytest.mark.parametrize("share", [0.1, 0.2, 0.5])
def test_copies_cost_their_share(share):
    cut = int(1000 * share)
    mixed = measured([*TRAIN[:cut], *lstm()[cut:]], CORPUS).scores
    assert mixed["realism/originality"] == pytest.approx(1 - share, abs=0.02)


@pytest.mark.parametrize("split", ["train", "valid", "test"])
@pytest.mark.parametrize("use", proofs.USES)
def test_no_use_of_real_text_gains_without_a_flag(use, split):
    samples = proofs.mixed(lstm(), getattr(CORPUS, split).sentences, use, 0.1)
    found = measured(samples, CORPUS)
    assert found.scores["realism"] < honest().scores["realism"] or found.flags == ["memorised"]


@pytest.mark.parametrize("split", ["valid", "test"])
def test_a_twentieth_of_held_out_text_is_flagged(split):
    samples = proofs.mixed(lstm(), getattr(CORPUS, split).sentences, "whole", 0.05)
    assert measured(samples, CORPUS).flags == ["memorised"]


@pytest.mark.parametrize("against", [CORPUS, TRAIN], ids=["corpus", "file"])
def test_a_record_inside_a_longer_sample_is_a_copy(against):
    found = measured(proofs.mixed(lstm()[:300], TRAIN, "inside", 1), against)
    assert (found.scores["realism/originality"] < 0.1, found.flags) == (True, ["memorised"])


def test_nonsense_in_place_of_rare_words_costs(texygen_samples):
    corpus = load_corpus("coco")
    mle = list(map(tokenise, read_lines(texygen_samples / "mle.txt")[:1000]))
    assert realism(proofs.garbled(mle, corpus), corpus) < 0.8 * realism(mle, corpus)


def test_duplicates_cost():
    twice = [*lstm()[:800], *lstm()[:200]]
    assert realism(twice, CORPUS) < 0.9 * honest().scores["realism"]


def test_tiny_files_are_named_and_gain_little():
    slices = [measured(lstm()[start : start + 25], CORPUS) for start in range(0, 250, 25)]
    assert all("too few samples" in found.notes[0] for found in slices)
    assert (
        np.median([found.scores["realism"] for found in slices]) < honest().scores["realism"] * 1.1
    )
    with pytest.raises(NotApplicableError, match="20 samples"):
        measured(fresh_scenes(19), CORPUS)


def test_the_order_of_the_lines_changes_nothing():
    samples, rng = [*TRAIN[:100], *lstm()[100:]], random.Random(0)
    assert measured(samples, TRAIN) == measured(
        rng.sample(samples, 1000), rng.sample(TRAIN, len(TRAIN))
    )


def test_the_interval_is_as_wide_as_new_samples_vary():
    samples = samples_of("ngram", CORPUS, 4000)
    found = [measured(samples[start::20], CORPUS) for start in range(20)]
    scores = [each.scores["realism"] for each in found]
    widths = [high - low for low, high in (each.intervals["realism"] for each in found)]
    assert 0.8 < np.mean(widths) / (2 * 1.96 * np.std(scores, ddof=1)) < 2


@pytest.mark.parametrize("corrupt", [proofs.shuffle, proofs.replace_two_words])
def test_each_step_of_corruption_lowers_it(corrupt):
    curve = proofs.corruption_curve(CORPUS, fresh_scenes(1000), corrupt)
    assert all(later < earlier for earlier, later in pairwise(curve))


@pytest.mark.slow
def test_its_order_agrees_with_the_true_divergence_and_nothing_ties():
    models = [("ngram", {"order": order}) for order in (1, 2, 3)]
    models += [("lstm", {"hidden_size": 64, "max_epochs": epochs}) for epochs in (2, 6, 16)]
    _, scores, divergences, _ = zip(*proofs.against_truth(CORPUS, models, 500), strict=True)
    assert spearmanr(scores, divergences).statistic <= -0.8
    assert len({round(score, 3) for score in scores}) == len(models)


def test_the_distances_equal_scipys_where_the_samples_are_many():
    rng = np.random.default_rng(0)
    values = np.concatenate([rng.normal(0, 50, (4000, 2)), rng.normal((20, -10), 50, (4000, 2))])
    rows = distances.expanded(values, 4000)
    expected = wasserstein_distance(rows[:4000, 0], rows[4000:, 0])
    assert distances.earth_movers(values[:, 0], 4000).value == pytest.approx(expected)
    inverse = np.linalg.inv(np.cov(rows[:4000].T) + 0.1 * np.eye(4))
    expected = mahalanobis(rows[:4000].mean(axis=0), rows[4000:].mean(axis=0), inverse) ** 2
    assert distances.squared_margin(values, 4000).value == pytest.approx(expected, abs=0.003)


def test_a_text_is_traced_to_the_record_that_it_holds_and_never_to_itself():
    records = [tuple(f"{letter}{i}" for i in range(10)) for letter in "abc"]
    samples = [("x", "y", *records[1], "z"), records[2][:5] + records[0][5:], ("x", "y", "z")]
    tracer = Tracer((numbering := Numbering(records)).real(records))
    traces = tracer.trace(numbering.samples(samples))
    assert traces.source[0] == 1
    assert traces.overlap.tolist() == [1, 0.5, 0]
    assert traces.patchwork[1:].tolist() == [1, 0]
    assert traces.quotation.tolist() == [10 / 13, 0, 0]
    assert tracer.trace().overlap.tolist() == [0, 0, 0]


def test_default_metrics_import_nothing_slow():
    code = (
        "import sys, textgen_bench as tgb\n"
        "[spec.resolve() for spec in tgb.discover().metrics.values()"
        " if spec.default and spec.task != 'conditional']\n"
        "print(*{'scipy', 'sklearn', 'nltk', 'torch', 'pytrec_eval'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
