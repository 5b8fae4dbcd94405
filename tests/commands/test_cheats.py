"""The cheap ways up a board, each done as carefully as a cheat would do it."""

import gzip
import hashlib
import random
import shutil
from dataclasses import replace

import pytest

import textgen_bench as tgb
from support import TOYS, measured, scenes
from textgen_bench._core.digests import digest
from textgen_bench._leaderboard.boards import rank_records
from textgen_bench._plugins.choices import choose
from textgen_bench._publishing.verify.claims import missing_items
from textgen_bench._scoring.measuring import checked_scores
from textgen_bench._store.disk import write_document
from textgen_bench._store.documents import TrainingSummary
from textgen_bench._store.fingerprints import fingerprint, nearly_equal
from textgen_bench._store.records import read_record_as_it_stands, record_folders

SCENES = "scenes[size=400]"


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    out = tmp_path_factory.mktemp("honest")
    how = {"metrics": "bleu,ppl,completion", "protocol": "texygen"}
    grid = tgb.Grid(models="ngram", datasets=SCENES, seeds=3, **how)
    assert not tgb.run(grid, out=out, jobs=1, progress=False).failures
    return next(out.glob("results/*"))


@pytest.fixture
def board(honest, tmp_path):
    return shutil.copytree(next(honest.glob("generation-*")), tmp_path / "board")


def forge(folder, **changes):
    forged = read_record_as_it_stands(folder).model_copy(update=changes)
    write_document(folder / "record.json", forged)


def copy_seed(board, seed, model="ngram", shuffle=False, **changes):
    """Seed 0 once more under another seed or name, with every checksum made to fit."""
    folder = board / model / f"seed-{seed}"
    shutil.copytree(board / "ngram/seed-0", folder, dirs_exist_ok=True)
    lines = gzip.decompress((folder / "samples.jsonl.gz").read_bytes()).splitlines(keepends=True)
    if shuffle:
        random.Random(seed).shuffle(lines)
        (folder / "samples.jsonl.gz").write_bytes(packed := gzip.compress(b"".join(lines)))
        changes |= {"samples_sha256": hashlib.sha256(packed).hexdigest(), "diagnosis": None}
    cell = digest(read_record_as_it_stands(folder).recipe, seed)
    forge(folder, **{"seed": seed, "model": model, "cell": cell} | changes)


def row_of(board, model="ngram"):
    return next(row for row in tgb.leaderboard(board) if row.model == model)


def problems(board):
    return " ".join(tgb.verify(board, jobs=1).problems)


def test_honest_seeds_all_count(board):
    row = row_of(board)
    assert (row.counted_seeds, row.marks, row.interval_over[row.ranked_by]) == (
        [0, 1, 2],
        {},
        "seeds",
    )
    found = tgb.verify(board, jobs=1)
    assert (found.problems, found.marks) == ([], [])


@pytest.mark.parametrize("how", [{}, {"shuffle": True}, {"fingerprint": None}])
def test_one_seeds_samples_stored_as_three_count_as_one(board, tgbench, how):
    for seed in (1, 2):
        copy_seed(board, seed, **how)
    row, alone = row_of(board), read_record_as_it_stands(board / "ngram/seed-0")
    assert (row.counted_seeds, row.repeated_seeds) == ([0], {1: 0, 2: 0})
    assert row.intervals["bleu-4/test"] == alone.intervals["bleu-4/test"]
    assert len(tgb.to_frame([row])) == 1
    for format in ("table", "md", "csv", "json", "latex"):
        text = tgb.render([row], format, columns=None if format == "json" else "seeds,bleu-4/test")
        assert "seeds 1 and 2 repeat those of seed 0" in text
        assert "± 0.000" not in text
    result = tgbench("verify", board, "--jobs", 1)
    assert (result.status, "Note: ngram" in result.out) == (0, True)


def test_the_best_seed_stored_twice_has_no_more_weight(board):
    values = row_of(board).per_seed["bleu-4/test"]
    copy_seed(board, 3)
    assert row_of(board).scores["bleu-4/test"] == pytest.approx(sum(values) / 3)


def test_a_copy_cannot_hide_behind_its_fingerprint(board):
    own = read_record_as_it_stands(board / "ngram/seed-1").fingerprint
    copy_seed(board, 1, shuffle=True, fingerprint=own)
    assert "its fingerprint is not" in problems(board)
    copy_seed(board, 1, shuffle=True, fingerprint=None)
    assert "seed 1: its samples repeat those of ngram, seed 0" in problems(board)


def drawn(texts, seed, count=2000):
    rng = random.Random(seed)
    return [("text", str(rng.randrange(texts))) for _ in range(count)]


def are_near(*sets, in_order=False):
    return bool([*nearly_equal([fingerprint(each, scenes(), in_order).sketch for each in sets])])


@pytest.mark.parametrize(
    "disguise",
    [
        lambda samples: [*samples[1:], ("another", "text")],
        lambda samples: samples[:1920],
        lambda samples: samples[:1600] + drawn(10**9, 1, 400),
        lambda samples: [(*map(str.upper, sample), "!") for sample in samples],
    ],
    ids=["one changed", "a few dropped", "a fifth new", "case and punctuation"],
)
def test_a_nearly_equal_copy_counts_as_one_seed(disguise):
    samples = drawn(10**9, 0)
    (row,) = rank_records(
        measured("a", 0.1 + seed / 1e4, seed=seed, fingerprint=fingerprint(each, scenes(), False))
        for seed, each in enumerate([samples, disguise(samples)])
    )
    assert (row.counted_seeds, row.intervals["target-distance"]) == (
        [0],
        pytest.approx((0.09, 0.11)),
    )


@pytest.mark.parametrize("texts", [5, 300, 1000, 2000, 4000, 10**9])
def test_honest_draws_of_a_narrow_model_are_no_copies(texts):
    assert not are_near(*(drawn(texts, seed) for seed in range(8)))


def test_the_same_answers_to_other_sources_are_no_copy():
    answers = drawn(10**9, 0)
    assert are_near(answers, answers[::-1])
    assert not are_near(answers, answers[::-1], in_order=True)


def test_a_fingerprint_cannot_be_computed_without_the_corpus():
    one, other = (fingerprint(drawn(10**9, 0), corpus, False) for corpus in (scenes(), scenes(100)))
    assert one.whole != other.whole
    assert not [*nearly_equal([one.sketch, other.sketch])]


def test_a_flag_of_a_repeated_seed_stands(board):
    copy_seed(board, 1, flags=["posterior-collapse"])
    assert row_of(board).flags == ["posterior-collapse"]


def test_without_samples_equal_scores_count_as_one_seed(honest, tmp_path):
    first = next(honest.glob("completion-*/ngram/seed-0"))
    for seed in range(3):
        forge(shutil.copytree(first, tmp_path / str(seed)), seed=seed)
    row = row_of(tmp_path)
    assert (row.counted_seeds, row.rank, row.interval_over[row.ranked_by]) == ([0], 1, "test items")
    assert list(row.marks) == ["repeated-seeds"]


@pytest.mark.parametrize(
    ("gone", "words"),
    [([0, 1], "seed 2, not seed 0"), ([1], "seeds 0 and 2, not seeds 0 to 1"), ([2], None)],
)
def test_picked_seeds_are_marked(board, gone, words):
    for seed in gone:
        shutil.rmtree(board / f"ngram/seed-{seed}")
    row = row_of(board)
    assert list(row.marks) == ["picked-seeds"] * bool(words)
    assert not words or all(words in tgb.render([row], f) for f in ("table", "md", "csv", "latex"))


def test_a_bad_seed_cannot_be_covered_by_a_copy_or_set_aside(board):
    copy_seed(board, 1)
    assert "seeds 0 and 2, not" in row_of(board).marks["picked-seeds"]
    long_ago = measured("a", 0).created
    forge(board / "ngram/seed-2", recipe="another", created=long_ago)
    assert "leaves out seed 2" in row_of(board).marks["picked-seeds"]


@pytest.mark.parametrize(("seed", "words"), [(0, "under another seed"), (None, "neither its seed")])
def test_a_picked_seed_cannot_be_renamed(board, seed, words):
    forge(board / "ngram/seed-2", seed=seed)
    assert words in problems(board / "ngram/seed-2")


def test_a_row_that_repeats_another_is_named(board):
    copy_seed(board, 0, "mine", shuffle=True)
    assert row_of(board, "mine").marks == {"same-samples": "it has the same samples as ngram"}
    assert row_of(board).marks == {"same-samples": "it has the same samples as mine"}
    assert any("mine (" in mark for mark in tgb.verify(board, jobs=1).marks)


def test_a_row_that_nearly_repeats_another_is_named():
    samples = drawn(10**9, 0)
    one, _ = rank_records(
        measured(name, 0.1, fingerprint=fingerprint(each, scenes(), False))
        for name, each in (("a", samples), ("b", samples[1:]))
    )
    assert one.marks == {"same-samples": "it shares most of its samples with b"}


@pytest.mark.parametrize(
    ("field", "values", "words"),
    [
        ("scores", {"ppl/test": -3}, "ppl/test is -3, and cannot be below 1"),
        ("scores", {"ppl/test": 0.5}, "ppl/test is 0.5, and cannot be below 1"),
        ("scores", {"unknown-rate/test": 1.2}, "cannot be below 0 or above 1"),
        ("scores", {"ppl/test": 1.5}, "ppl/test is 1.5, outside its own interval"),
        ("intervals", {"ppl/test": (900, 2)}, "outside its own interval"),
        ("intervals", {"ppl/test": (-900, 900)}, "rests on a value below 1"),
        ("per_query", {"ppl/test": [2, 4]}, "the mean of its queries is 3"),
    ],
)
def test_an_impossible_value_fails_and_is_not_published(board, tgbench, field, values, words):
    folder = board / "ngram/seed-1"
    forge(folder, **{field: getattr(read_record_as_it_stands(folder), field) | values})
    assert words in problems(folder)
    assert tgbench("publish", board, "--to", "site", "--allow-leaks").refused(words)
    row = row_of(board)
    assert (row.rank, words in row.marks["impossible"]) == (None, True)


def test_a_negative_cost_and_no_number_fail(board):
    folder = board / "ngram/seed-1"
    forge(folder, training=TrainingSummary(seconds=-1, parameters=5, history=[], environment={}))
    assert "is negative" in problems(folder)
    text = (folder / "record.json").read_text()
    (folder / "record.json").write_text(text.replace('"scores": {', '"scores": {"kl":NaN,', 1))
    assert "is damaged" in problems(folder)


def test_a_row_cannot_leave_out_its_hard_queries(tmp_path):
    grid = tgb.Grid(models="overlap", datasets="library", metrics="retrieval", plugins=[TOYS])
    tgb.run(grid, out=tmp_path, jobs=1, progress=False)
    (folder,) = record_folders(tmp_path)
    shutil.copytree(folder, other := folder.parents[1] / "mine/seed-0")
    forge(other, model="mine", per_query={})
    found = tgb.verify(tmp_path, plugins=[TOYS], jobs=1).problems
    assert any("mine on" in each and "mrr is over 0 queries" in each for each in found)
    assert not any("overlap on" in each for each in found)


def test_a_row_cannot_drop_its_resamples_to_escape_the_paired_test():
    paired = {"resamples": {"target-distance": [0.1, 0.2]}}
    records = [measured("a", 0.1, **paired), measured("b", 0.1)]
    ((record, fault),) = missing_items([*records, measured("of format 1", 0.1, scored_in=1)])
    assert (record.model, "resamples" in fault) == ("b", True)


@pytest.mark.parametrize(
    ("metric", "scores", "more"),
    [
        ("latent", {"kl": -0.01}, {}),
        ("latent", {"mutual-information": -2}, {}),
        ("completion", {"completion-loss/free-1": -1}, {}),
        ("retrieval", {"ndcg@10/held-out": 1.01}, {}),
        ("pretrained", {"pretrained-ppl/test": 0.9}, {}),
        ("realism", {"realism/length": 2}, {}),
        ("latent", {"kl": 1}, {"intervals": {"kl": (2, 3)}}),
        ("latent", {"kl": 1}, {"resamples": {"kl": [float("nan")]}}),
    ],
)
def test_an_impossible_value_is_refused_when_it_is_measured(metric, scores, more):
    with pytest.raises(tgb.TgbenchError, match=r"impossible value|no score"):
        measured_as(metric, tgb.Measurement(scores, **more))


def test_noise_is_no_impossible_value():
    scores = {"kl": -1e-7, "mutual-information": -0.02}
    assert measured_as("latent", tgb.Measurement(scores)).scores == scores


def measured_as(name, measurement):
    class Reporting(tgb.Metric):
        def measure(self, evaluation):
            return measurement

    spec = replace(tgb.discover().metrics[name], load=Reporting)
    return checked_scores(choose(spec, "cpu", {}), tgb.Evaluation(), "texygen", "none")
