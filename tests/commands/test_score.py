from functools import partial

import pytest

import textgen_bench as tgb
from support import SENTENCES, TOYS, write


@pytest.fixture
def score(tgbench, tmp_path):
    def call(samples, references, *flags):
        write(tmp_path / "samples.txt", samples)
        write(tmp_path / "references.txt", references)
        return tgbench("score", "samples.txt", "--references", "references.txt", "--json", *flags)

    return call


def test_no_reference_is_cut(score):
    (entry,) = score(["a b c d e"], [f"other {i}" for i in range(500)] + ["a b c d e"]).json
    assert entry["scores"]["bleu-4"] == 1
    assert "|references:501|" in entry["signatures"]["bleu-4"]
    assert set(entry) >= {"file", "scores", "signatures", "flags", "intervals", "real", "notes"}


def test_case_is_folded_and_the_signature_says_so(score):
    (entry,) = score(["A cat"], ["a cat"]).json
    assert entry["scores"]["bleu-2"] == 1
    assert "|case:folded|" in entry["signatures"]["bleu-2"]


def test_empty_samples_score_zero_and_are_counted(score):
    result = score(["", "a cat", " ", "a cat", "", ""], ["", "a cat"])
    assert result.json[0]["scores"]["bleu-2"] == 0.5
    assert "2 of 4 samples are empty" in result.err
    assert "|references:1|" in result.json[0]["signatures"]["bleu-2"]


def test_words_after_the_end_mark_are_dropped(score):
    result = score(["a cat </s> dog"], ["a cat"])
    assert result.json[0]["scores"]["bleu-2"] == 1
    assert "</s>" in result.err


def test_a_mark_in_the_references_is_named(score):
    result = score(["a cat"], ["a cat </s>", "a dog"])
    assert "references.txt: 1 of 2 lines hold a model's mark (</s>)" in result.err


def test_one_sentence_forever_is_flagged(score):
    assert score(SENTENCES[:1] * 1000, SENTENCES).json[0]["flags"] == ["mode-collapse"]
    assert score(SENTENCES[::2], SENTENCES).json[0]["flags"] == []


@pytest.mark.parametrize(
    ("metric", "reason"),
    [
        ("kl", "needs a trained model"),
        ("dataset-target", "--dataset"),
        ("oracle-nll", "scenes"),
        ("self-bleu", "two samples"),
        ("blue", "'bleu'"),
    ],
)
def test_a_metric_that_does_not_apply_is_refused(score, metric, reason):
    assert score(["a cat"], ["a cat"], "--metrics", metric).refused(reason)


def test_a_score_that_is_not_a_number_is_never_printed(score):
    result = score(["a"], ["a"], "--metrics", "not-a-number", "--plugin", TOYS)
    assert (result.status, result.out) == (1, "")
    assert "gave nan" in result.err


def test_bad_usage_is_one_line(tgbench, corpus_file):
    assert tgbench("score", corpus_file).refused("--dataset", "--references")
    assert tgbench("score", "nope.txt", "--dataset", "scenes").refused("nope.txt", "No such file")
    assert tgbench("score", corpus_file, "--dataset", "sceens").refused("'scenes'")
    assert tgbench("score", corpus_file, "--protocol", "theses").refused("'thesis'")
    assert tgbench("score", corpus_file, "--dataste", "x").refused("--dataset")


def test_python_gives_what_the_command_does(tgbench, corpus_file):
    (entry,) = tgbench("score", corpus_file, "--dataset", corpus_file, "--json").json
    (result,) = tgb.score(corpus_file, dataset=corpus_file)
    assert vars(result) == entry
    assert (
        f"{result.scores['bleu-4/test']:.4f}"
        in tgbench("score", corpus_file, "--dataset", corpus_file).out
    )


def test_score_shows_a_few_scores_beside_real_text_and_warns_of_sizes(
    tgbench, corpus_file, tmp_path
):
    mixed = [f"{a[:14]} {b[14:]}" for a, b in zip(SENTENCES, reversed(SENTENCES), strict=True)]
    files = [write(tmp_path / f"{count}.txt", mixed[:count]) for count in (50, 30)]
    result = tgbench("score", *files, "--dataset", corpus_file)
    header, _, *lines = result.out.splitlines()
    assert header.split()[:2] + header.split()[-2:] == ["score", "better", "real", "text"]
    assert ["samples", "50", "30"] in map(str.split, lines)
    assert len(lines) < 16
    assert lines[-1].startswith("To see why, run: tgbench diagnose")
    assert "from 30 to 50 samples" in result.err
    assert "novelty-4" in tgbench("score", files[0], "--dataset", corpus_file, "--all-scores").out


@pytest.mark.parametrize(
    ("requirement", "status"),
    [("bleu-2>=0.5", 0), ("bleu-2 > 0.5", 1), ("bleu-2<=.4", 1), ("bleu-2<1e0", 0)],
)
def test_a_requirement_sets_the_exit_status_and_the_scores_are_still_printed(
    score, requirement, status
):
    result = score(["a cat", "", "a cat", "no"], ["a cat"], "--require", requirement)
    assert (result.status, '"bleu-2": 0.5' in result.out) == (status, True)
    assert ("Failed: samples.txt: bleu-2 is 0.5" in result.err) == bool(status)


def test_a_requirement_that_cannot_be_tested_never_passes(score):
    check = partial(score, SENTENCES, SENTENCES[::2], "--metrics", "bleu", "--require")
    assert check("bleu-2").refused("'realism>=0.5'")
    assert check("blue-2>=0").refused("'bleu-2'")
    result = score(["a cat"], ["a cat"], "--require", "self-bleu-2<=1")
    assert (result.status, "self-bleu-2 is missing" in result.err) == (1, True)
