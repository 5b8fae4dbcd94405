"""A rank is a place. Its range, bold type and the sentence on who leads follow one test."""

import csv
import io
import json
import re
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import textgen_bench as tgb
from support import measured, record
from textgen_bench._leaderboard.boards import rank_records
from textgen_bench._leaderboard.comparing import differences
from textgen_bench._leaderboard.ranking import lead_of
from textgen_bench._store.documents import Tuning


def seeds(model, *values, better="higher", score="s", **changes):
    fields = {"better": {score: better}, "headline": [score], **changes}
    return [measured(model, 0, scores={score: v}, seed=n, **fields) for n, v in enumerate(values)]


def file(model, value):
    return measured(model, 0, scores={"s": value}, headline=["s"], seed=None)


def bold(rows, score="s"):
    return re.findall(r"^([\w-]+).*\\textbf", tgb.render(rows, "latex", columns=[score]), re.M)


def ranges(records):
    return {row.model: row.rank_range for row in rank_records(records)}


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.integers(0, 40), st.lists(st.integers(0, 4), min_size=2, max_size=4)),
        min_size=2,
        max_size=6,
    ),
    st.sampled_from(["higher", "lower", "real"]),
)
def test_places_ranges_bold_type_the_lead_and_compare_agree(models, better):
    records = seeds("real-text", 25, better=better)
    for place, (level, noise) in enumerate(models):
        values = (level + each / 4 + seed / 100 for seed, each in enumerate(noise))
        records += seeds(f"m{place}", *values, better=better)
    _, *rows = everything = rank_records(records)
    assert [row.rank for row in rows] == list(range(1, len(rows) + 1))
    assert all(row.rank_range[0] <= row.rank <= row.rank_range[1] for row in rows)
    beaten = next((row.rank for row in rows if row.rank_range[0] > 1), len(rows) + 1)
    assert bold(everything) == [row.model for row in rows[: beaten - 1]]
    assert ("not significantly" in lead_of(everything)) == (rows[0].rank_range != (1, 1))
    for one, other in permutations(rows, 2):
        if one.rank_range[1] < other.rank_range[0]:
            assert differences(one, other)[0].winner == "first"


UNEVEN = [
    *seeds("real-text", 0.99),
    *seeds("top", 0.80, 0.81, 0.82),
    *seeds("middle", 0.70, 0.71, 0.72),
    *seeds("wide", 0.54, 0.84),
    *seeds("bottom", 0.40, 0.41, 0.42),
    *seeds("copier", 0.90, 0.91, 0.92, flags=["memorised"]),
    *seeds("stuck", 0.1, flags=["mode-collapse"]),
]


def test_noise_buys_a_wide_range_but_no_place_and_no_bold_type():
    rows = rank_records(UNEVEN)
    assert [(row.model, row.rank, row.rank_range) for row in rows] == [
        ("real-text", None, None),
        *(("top", 1, (1, 2)), ("middle", 2, (2, 3)), ("wide", 3, (1, 4)), ("bottom", 4, (3, 4))),
        *(("copier", 5, (5, 6)), ("stuck", 6, (5, 6))),
    ]
    assert bold(rows) == ["top"]
    assert json.loads(tgb.render(rows, "json"))[3]["rank_range"] == [1, 4]
    line = [*csv.DictReader(io.StringIO(tgb.render(rows, "csv")))][3]
    assert [line[n] for n in ("rank", "rank_best", "rank_worst", "seeds")] == ["3", "1", "4", "2"]
    assert all("1\N{EN DASH}4" in tgb.render(rows, each) for each in ("table", "md", "latex"))


def test_single_seeds_claim_no_lead_but_files_can():
    rows = rank_records([*seeds("a", 0.9), *seeds("b", 0.1)])
    assert [row.rank_range for row in rows] == [(1, 2), (1, 2)]
    assert "one seed its lead cannot be tested" in lead_of(rows)
    (found,) = differences(*rows)
    assert (found.p_value < 0.001, found.winner, found.seeds_needed) == (True, None, 3)
    assert ranges([file("a", 0.9), file("b", 0.1)]) == {"a": (1, 1), "b": (2, 2)}


def test_one_seed_borrows_the_spread_of_three_rows_that_have_several():
    lenders = [seeds(f"m{n}", 0.8, 0.81, 0.82 + n / 100) for n in range(3)]
    lone = [*seeds("near", 0.79), *seeds("far", 0.1)]
    found = ranges([*lone, *lenders[0], *lenders[1], *lenders[2]])
    assert (found["near"], found["far"]) == ((1, 4), (5, 5))
    assert ranges([*lone, *lenders[0], *lenders[1]])["far"] == (1, 4)


def test_self_bleu_is_best_near_real_texts():
    values = {"real-text": 0.55, "gibberish": 0.01, "near": 0.56, "dull": 0.9}
    how = {"score": "self-bleu-4", "better": "real"}
    records = (r for m, v in values.items() for r in seeds(m, v, v + 0.001, v - 0.001, **how))
    _, *rows = rank_records(records)
    assert [row.model for row in rows] == ["near", "dull", "gibberish"]
    # Also in a table that leaves real text out.
    assert bold(rows, "self-bleu-4") == ["near"]


def test_compare_tests_the_distance_from_real_text_where_ranks_do():
    values = {"real-text": [5], "over": [6, 6.1, 6.2], "under": [4, 3.95, 3.8]}
    rows = rank_records(r for m, v in values.items() for r in seeds(m, *v, better="real"))
    (found,) = differences(rows[1], rows[2])
    welch = stats.ttest_ind([1, 1.1, 1.2], [1, 1.05, 1.2], equal_var=False)
    assert (found.target, found.p_value, found.winner) == (5, pytest.approx(welch.pvalue), None)
    assert not found.interval[0] < 0 < found.interval[1]


@pytest.mark.parametrize(("gap", "needed"), [(0.01, 17), (0.005, 64), (0.1, None), (0, None)])
def test_seeds_needed_follow_the_gap_in_standard_deviations(gap, needed):
    values = (0.49, 0.5, 0.51)
    rows = rank_records([*seeds("a", *(v + gap for v in values)), *seeds("b", *values)])
    assert differences(*rows)[0].seeds_needed == needed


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
    assert (first["rank"], first["is_reference"]) == ("", "True")
    assert (second["interval_over"], second["seeds"]) == ("samples", "1")
    assert json.loads(tgb.render(rows, "json"))[0]["is_reference"] is True


def test_a_row_without_an_interval_has_its_place_and_could_have_any_rank():
    rows = rank_records([record("bare", 0.1, seed=None), measured("tested", 0.5, seed=None)])
    assert [(row.model, row.rank, row.rank_range) for row in rows] == [
        *(("bare", 1, (1, 2)), ("tested", 2, (1, 2)))
    ]
    assert "its target-distance has no interval" in tgb.render(rows)


def test_a_score_that_no_seed_moves_keeps_the_interval_of_its_test_items():
    (row,) = rank_records(seeds("counts", 20, 20, 20, self_reported=["s"]))
    assert (row.intervals["s"], row.interval_over["s"]) == ((19.99, 20.01), "test items")


@pytest.mark.parametrize(
    ("models", "words"),
    [
        ({"top", "middle", "wide"}, "not significantly better than wide."),
        ({"top", "middle", "copier"}, "every other ranked row that is not flagged memorised."),
        ({"top", "copier"}, "only ranked row"),
    ],
)
def test_a_lead_is_significant_only_over_every_rival(models, words):
    assert words in lead_of(rank_records(each for each in UNEVEN if each.model in models))


def test_a_long_name_keeps_what_sets_it_apart():
    shared = "batch_size=64,learning_rate=0.0001,max_texts=2048"
    names = [f"hf[{shared},model=openai/{model}]" for model in ("gpt2", "gpt2-large")]
    rows = rank_records([*seeds(names[0], 0.9), *seeds(names[1], 0.1)])
    assert [row.short_name for row in rows] == [
        "hf[model=openai/gpt2,batch_size=64,…]",
        "hf[model=openai/gpt2-large,batch_size=64,…]",
    ]
    assert lead_of(rows).startswith(rows[0].short_name)


def test_seeds_tuned_to_other_temperatures_are_one_row_that_shows_their_mean():
    how = {"tuning": Tuning(score="target-distance")}
    tuned = [
        measured("lstm", 0.1, seed=seed, decoding=tgb.Decoding(temperature=heat), **how)
        for seed, heat in enumerate((1.0, 1.08))
    ]
    paid = measured("chat", 0.5, tuning=Tuning(skipped="paid"))
    rows = rank_records([*tuned, paid])
    assert [(row.model, row.temperatures) for row in rows] == [("lstm", [1, 1.08]), ("chat", [])]
    for format in ("table", "md", "latex", "csv", "json"):
        assert all(words in tgb.render(rows, format) for words in ("1.04", "scored as it came"))
    assert [*tgb.to_frame(rows[:1])["temperature"]] == [1, 1.08]
