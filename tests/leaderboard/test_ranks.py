"""Every rank follows from what `compare` prints, and rests on an interval."""

import csv
import io
import json
from itertools import groupby, permutations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import textgen_bench as tgb
from support import measured, record
from textgen_bench._leaderboard.boards import rank_records
from textgen_bench._leaderboard.comparing import differences
from textgen_bench._leaderboard.ranking import lead_of
from textgen_bench._store.disk import write_document

LOWERING = {"memorised", "mode-collapse"}


def derived(rows, compared):
    """The ranks that a reader works out from each pair's difference and p-value alone."""
    rivals, score = [row for row in rows if row.rank], next(r.ranked_by for r in rows if r.rank)
    ranks = {row.model: 1 for row in rivals}
    for one, other in permutations(rivals, 2):
        (found,) = (each for each in compared(one, other) if each.score == score)
        costs = {
            "higher": (-found.first, -found.second),
            "lower": (found.first, found.second),
        }.get(one.better[score]) or [
            sum(abs(value - found.target) for value in row.per_seed[score])
            / len(row.per_seed[score])
            for row in (one, other)
        ]
        is_better = found.p_value <= 0.05 and costs[0] < costs[1]
        assert is_better == (found.winner == "first")
        low, theirs = (bool(LOWERING & {*row.flags}) for row in (one, other))
        ranks[other.model] += is_better if low == theirs else theirs
    return ranks


def ranks_of(rows):
    return {row.model: row.rank for row in rows if row.rank}


def seeds(model, *values, better="higher", **changes):
    fields = {"better": {"s": better}, "headline": ["s"], **changes}
    return [measured(model, 0, scores={"s": v}, seed=n, **fields) for n, v in enumerate(values)]


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.lists(st.integers(10, 30), min_size=1, max_size=4), st.booleans()),
        min_size=1,
        max_size=6,
    ),
    st.sampled_from(["higher", "lower", "real"]),
)
def test_every_rank_follows_from_the_differences(models, better):
    records = seeds("real-text", 2.5, better=better)
    for place, (values, is_flagged) in enumerate(models):
        flags = ["memorised"] * is_flagged
        records += seeds(f"m{place}", *(v / 8 for v in values), better=better, flags=flags)
    rows = rank_records(records)
    assert len(ranks_of(rows)) == len(models)
    assert ranks_of(rows) == derived(rows, lambda one, other: differences(one, other, rows))


def test_every_published_rank_follows_from_the_differences():
    everything = tgb.leaderboard(Path(__file__).parents[2] / "leaderboards")
    boards = [list(rows) for _, rows in groupby(everything, lambda row: row.board)]
    for rows in filter(ranks_of, boards):
        assert all(row.ranked_by in row.intervals for row in rows if row.rank)
        assert ranks_of(rows) == derived(
            rows, lambda one, other, rows=rows: differences(one, other, rows, [one.ranked_by])
        )
    assert sum(map(len, map(ranks_of, boards))) > 50


# `wide` cannot be told from any other, though `middle` can be told from `top`.
UNEVEN = [
    *seeds("real-text", 0.99),
    *seeds("top", 0.80, 0.81, 0.82),
    *seeds("middle", 0.70, 0.71, 0.72),
    *seeds("wide", 0.55, 0.85),
    *seeds("bottom", 0.40, 0.41, 0.42),
    *seeds("once", 0.405),
    *seeds("copier", 0.90, 0.91, 0.92, flags=["memorised"]),
    *seeds("stuck", 0.1, flags=["mode-collapse"]),
]


def test_a_rank_counts_the_better_rows_as_the_command_prints_them(tgbench, tmp_path):
    for index, each in enumerate(UNEVEN):
        write_document(tmp_path / f"runs/{index}/record.json", each)
    rows = tgb.leaderboard("runs")
    assert stats.ttest_ind([0.80, 0.81, 0.82], [0.55, 0.85], equal_var=False).pvalue > 0.05
    assert [(row.model, row.rank) for row in rows] == [
        *(("real-text", None), ("top", 1), ("middle", 2), ("wide", 1), ("bottom", 3)),
        *(("once", 3), ("copier", 6), ("stuck", 7)),
    ]

    def printed(one, other):
        found = tgbench("compare", one.model, other.model, "--json").json
        return [tgb.Difference(**each) for each in found]

    assert ranks_of(rows) == derived(rows, printed)
    assert tgbench("compare", "middle", "top").out.split()[-1] == "B"
    assert "can outrank a row above it" in tgb.render(rows)


def test_compare_tests_the_distance_from_real_text_where_ranks_do():
    values = {"real-text": [5], "over": [6, 6.1, 6.2], "under": [4, 3.95, 3.8]}
    rows = rank_records(r for m, v in values.items() for r in seeds(m, *v, better="real"))
    (found,) = differences(rows[1], rows[2], rows)
    welch = stats.ttest_ind([1, 1.1, 1.2], [1, 1.05, 1.2], equal_var=False)
    assert (found.target, found.p_value, found.winner) == (5, pytest.approx(welch.pvalue), None)
    assert not found.interval[0] < 0 < found.interval[1]
    assert [row.rank for row in rows] == [None, 1, 1]


def test_real_text_is_a_labelled_reference_in_every_format():
    rows = rank_records([*seeds("real-text", 0.5), *seeds("above", 0.9), *seeds("below", 0.1)])
    assert [(r.model, r.rank, r.is_reference) for r in rows] == [
        *(("real-text", None, True), ("above", 1, False), ("below", 2, False))
    ]
    for format in ("table", "md", "latex"):
        text = tgb.render(rows, format)
        line = next(line for line in text.splitlines() if "0.500" in line)
        assert line.strip("| ").startswith("ref ")
        assert "unranked" in text
        assert "variance" in text
    first, second, _ = csv.DictReader(io.StringIO(tgb.render(rows, "csv")))
    assert (first["rank"], first["is_reference"], second["interval_over"]) == (
        "",
        "True",
        "samples",
    )
    assert json.loads(tgb.render(rows, "json"))[0]["is_reference"] is True


def test_a_row_without_an_interval_has_no_rank_and_lowers_no_other():
    rows = rank_records([record("bare", 0.1), measured("tested", 0.5)])
    assert [(row.model, row.rank) for row in rows] == [("bare", None), ("tested", 1)]
    assert "no rank, because its target-distance has no interval" in tgb.render(rows)


def test_a_score_that_no_seed_moves_keeps_the_interval_of_its_test_items():
    (row,) = rank_records(seeds("counts", 20, 20, 20, self_reported=["s"]))
    assert (row.intervals["s"], row.interval_over["s"]) == ((19.99, 20.01), "test items")


@pytest.mark.parametrize(
    ("models", "is_significant", "words"),
    [
        ({"top", "middle", "wide"}, False, "not significantly better than wide."),
        ({"real-text", "top", "middle", "copier"}, True, "significantly better than every"),
        ({"top", "copier"}, False, "only ranked row"),
    ],
)
def test_a_lead_is_significant_only_over_every_rival(models, is_significant, words):
    lead = lead_of(rank_records(each for each in UNEVEN if each.model in models))
    assert (lead.row.model, lead.is_significant) == ("top", is_significant)
    assert words in lead.sentence


@pytest.mark.parametrize(("values", "is_cautious"), [((0.9,), True), ((0.9, 0.91, 0.92), False)])
def test_a_lead_of_one_seed_says_what_it_leaves_out(values, is_cautious):
    lead = lead_of(rank_records([*seeds("top", *values), *seeds("low", 0.1, 0.11, 0.12)]))
    assert lead.is_significant
    assert ("from one training to the next" in lead.sentence) == is_cautious
