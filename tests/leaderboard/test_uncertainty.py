import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.significance import estimate_ci
from scipy import stats

import textgen_bench as tgb
from support import record
from textgen_bench._leaderboard.boards import rank_records
from textgen_bench._leaderboard.significance import contrast
from textgen_bench._store.disk import write_document
from textgen_bench.stats import mean_interval
from textgen_bench.stats._differences import Estimate

values = st.lists(st.integers(0, 100).map(float), min_size=2, max_size=6, unique=True)


@given(values, values)
def test_intervals_equal_scipy(first, second):
    assert mean_interval(first) == pytest.approx(stats.ttest_1samp(first, 0).confidence_interval())
    welch = stats.ttest_ind(first, second, equal_var=False)
    ours = Estimate.of_mean(first) - Estimate.of_mean(second)
    assert ours.interval == pytest.approx(welch.confidence_interval())
    assert ours.p_value == pytest.approx(welch.pvalue)


def test_seeds_that_agree_exactly_have_an_interval_of_no_width():
    apart, equal = (Estimate.of_mean([3, 3]) - Estimate.of_mean([n, n]) for n in (1, 3))
    assert (apart.interval, apart.p_value) == ((2, 2), 0)
    assert (equal.interval, equal.p_value) == ((0, 0), 1)


def seeds(model, *realisms, **changes):
    return [
        record(
            model,
            1 - value,
            seed=seed,
            **{"scores": {"realism": value, "target-distance": value}, **changes},
        )
        for seed, value in enumerate(realisms)
    ]


RECORDS = [
    *seeds("good", 0.80, 0.82, 0.84),
    *seeds("alike", 0.78, 0.81, 0.83),
    *seeds("poor", 0.30, 0.31, 0.32),
    *seeds("once", 0.29),
    *seeds("copier", 0.80, 0.82, 0.84, flags=["memorised"]),
]


def test_one_seed_has_no_interval_unless_its_metric_gives_one():
    rows = rank_records(RECORDS)
    lines = {line[11:].split()[0]: line for line in tgb.render(rows).splitlines()[4:9]}
    assert "0.820 ± 0.050" in lines["good"]
    assert "±" not in lines["once"]
    table = {line["model"]: line for line in csv.DictReader(io.StringIO(tgb.render(rows, "csv")))}
    assert float(table["good"]["realism high"]) == pytest.approx(0.8697, abs=1e-4)
    assert table["once"]["realism high"] == ""


def test_a_score_that_should_match_real_text_ranks_by_its_distance():
    records = [
        record(model, 0, scores={"entropy": value}, better={"entropy": "real"})
        for model, value in {"real-text": 5, "over": 7, "under": 4, "near": 5.1}.items()
    ]
    assert [r.model for r in rank_records(records, "entropy")] == [
        "real-text",
        "near",
        "under",
        "over",
    ]


def test_the_weakest_part_is_shown():
    scores = {"realism": 0.1, "realism/length": 0.5, "realism/variety": 0.2}
    rows = rank_records([record("a", 0, scores=scores)])
    assert rows[0].weakest == "variety"
    assert "variety" in tgb.render(rows)


def scored(model, value, **changes):
    return record(model, 0, scores={"s": value}, headline=["s"], **changes)


def test_queries_are_paired():
    first, gain = np.random.default_rng(0).random((2, 40))
    second = first - 0.02 * (gain - 0.2)
    one, other = rank_records(
        scored(name, values.mean(), per_query={"s": list(values)}, seed=None)
        for name, values in (("a", first), ("b", second))
    )
    (found, over), paired = contrast(one, other, "s"), stats.ttest_rel(first, second)
    assert found.interval == pytest.approx(paired.confidence_interval())
    assert (found.p_value, over) == (pytest.approx(paired.pvalue), "queries")
    assert (one.rank_range, other.rank_range) == ((1, 1), (2, 2))
    assert other.intervals["s"][1] > one.scores["s"]


def test_a_query_is_averaged_over_seeds_before_its_interval_is_taken():
    base = np.random.default_rng(0).random(40)
    (row,) = rank_records(
        scored("a", values.mean(), per_query={"s": list(values)}, seed=seed)
        for seed, values in enumerate([base, base + 0.06])
    )
    expected = stats.ttest_1samp(base + 0.03, 0).confidence_interval()
    assert (row.intervals["s"], row.interval_over) == (pytest.approx(expected), {"s": "queries"})


def resampled(model, items, **changes):
    """A mean over test items, with the same 2,000 bootstrap draws for every row."""
    draws = np.random.default_rng(1).integers(len(items), size=(2000, len(items)))
    return scored(model, items.mean(), resamples={"s": list(items[draws].mean(1))}, **changes)


@pytest.mark.parametrize(("gain", "ranks"), [(0, [1, 1]), (0.004, [1, 1]), (0.012, [1, 2])])
def test_test_items_are_paired_by_their_resamples(gain, ranks):
    rng = np.random.default_rng(0)
    second, noise = rng.random(300), rng.normal(0, 0.08, 300)
    first = second + gain + noise - noise.mean()
    rows = rank_records([resampled("a", first, seed=None), resampled("b", second, seed=None)])
    one, other = sorted(rows, key=lambda row: row.model)
    found, _ = contrast(one, other, "s")
    theirs = stats.bootstrap([first - second], np.mean, method="percentile", random_state=0)
    assert found.interval == pytest.approx(theirs.confidence_interval, abs=1e-3)
    assert found.p_value == pytest.approx(stats.ttest_rel(first, second).pvalue, rel=0.1, abs=0.01)
    assert [row.rank_range[0] for row in rows] == ranks
    # Unpaired, no gain here could be seen.
    assert other.intervals["s"][1] > one.scores["s"]
    _, half = estimate_ci(np.array(one.resamples["s"]))
    assert f"{first.mean():.3f} ± {half:.3f}" in (text := tgb.render(rows))
    assert "over test items. It leaves out training's variance." in text
    assert "resamples" not in tgb.render(rows, "json")


def test_resamples_are_averaged_over_seeds_and_equal_rows_have_p_1():
    items = np.random.default_rng(0).random(50)
    seeds = [resampled("a", items - 0.25), resampled("a", items + 0.25, seed=1)]
    one, other = rank_records([*seeds, resampled("b", items)])
    assert one.intervals["s"] == pytest.approx(other.intervals["s"])
    assert one.interval_over == other.interval_over == {"s": "test items"}
    assert contrast(one, one, "s").found.p_value == 1


@given(st.lists(st.integers(-3, 60), min_size=40, max_size=130))
def test_a_bootstrap_is_significant_just_when_its_interval_leaves_out_0(gaps):
    one, other = rank_records(
        scored(name, value, resamples={"s": draws})
        for name, value, draws in (("a", 1, gaps), ("b", 0, [0] * len(gaps)))
    )
    found, _ = contrast(one, other, "s")
    assert (found.p_value <= 0.05) != (found.interval[0] <= 0 <= found.interval[1])


def over_samples(model, samples, **changes):
    span = stats.norm.interval(0.95, samples.mean(), stats.sem(samples))
    return scored(model, samples.mean(), intervals={"s": span}, **changes)


def test_files_are_tested_by_their_intervals():
    first, second, third = np.random.default_rng(0).normal([[0.52], [0.5], [0.2]], 1, (3, 5000))
    records = [over_samples("a", first, seed=None), over_samples("b", second, seed=None)]
    rows = rank_records([*records, over_samples("c", third, seed=None)])
    assert [row.rank_range for row in rows] == [(1, 2), (1, 2), (3, 3)]
    found, over = contrast(rows[0], rows[1], "s")
    welch = stats.ttest_ind(first, second, equal_var=False)
    assert (found.p_value, over) == (pytest.approx(welch.pvalue, rel=1e-3), "samples")
    assert "over samples. It leaves out training's variance." in tgb.render(rows, "md")


def test_one_seed_is_tested_against_several():
    samples, means = np.random.default_rng(0).normal(0.5, 1, 5000), [0.55, 0.58, 0.62]
    seeds = [over_samples("a", samples - samples.mean() + m, seed=n) for n, m in enumerate(means)]
    rows = rank_records([*seeds, over_samples("b", samples)])
    assert rows[0].intervals["s"] == pytest.approx(mean_interval(means))
    (found, over), welch = contrast(*rows, "s"), stats.ttest_ind(means, samples, equal_var=False)
    assert found.p_value == pytest.approx(welch.pvalue, rel=1e-3)
    assert over == "samples and seeds"
    assert "over samples for a row of one seed or one file, otherwise over seeds" in tgb.render(
        rows
    )


@pytest.fixture
def stored(tmp_path):
    for index, each in enumerate([*RECORDS, *seeds("elsewhere", 0.5, dataset="other")]):
        write_document(tmp_path / f"runs/{index}/record.json", each)


def test_rank_by(tgbench, stored):
    rows = tgbench("leaderboard", "--rank-by", "target-distance", "--format", "json").json
    assert [row["model"] for row in rows[1:3]] == ["once", "poor"]
    assert tgbench("leaderboard", "--rank-by", "realsim").refused("'realism'")
    assert tgbench("run", "--models", "ngram", "--rank-by", "realsim").refused("'realism'")


def test_compare(tgbench, stored):
    found, _ = tgbench("compare", "good", "poor/own", "--json").json
    welch = stats.ttest_ind([0.80, 0.82, 0.84], [0.30, 0.31, 0.32], equal_var=False)
    assert (found["score"], found["difference"]) == ("realism", pytest.approx(0.51))
    assert found["interval"] == pytest.approx(welch.confidence_interval())
    assert (found["p_value"], found["over"]) == (pytest.approx(welch.pvalue), "seeds")
    close = stats.ttest_ind([0.80, 0.82, 0.84], [0.78, 0.81, 0.83], equal_var=False)
    assert f" {close.pvalue:.3f} " in tgbench("compare", "good", "alike").out
    assert tgbench("compare", "good", "poor").out.split()[-1] == "B"
    assert tgbench("compare", "good", "alike").out.split()[-2:] == ["neither", "47"]
    assert "needs two seeds" in tgbench("compare", "good", "once").out
    assert tgbench("compare", "goood", "poor").refused("'good'")
    assert tgbench("compare", "good", "elsewhere").refused("share no board")
