"""Which rows share a ranking, and what it is called."""

import pytest

from support import measured, record
from textgen_bench._leaderboard.boards import rank_records
from textgen_bench._store.documents import Scores

TITLE = "own: generation, texygen protocol, cpu preset"


def counted(model, count, distance=0.5, at=(), **changes):
    at_count = {n: Scores(scores={"target-distance": value}) for n, value in dict(at).items()}
    return measured(model, distance, sample_count=count, at_count=at_count, **changes)


def boards(*records):
    found = {}
    for row in rank_records(records):
        found.setdefault(row.board.removeprefix(TITLE).strip(), []).append(row.model)
    return list(found.items())


def test_rows_of_near_counts_are_compared_at_the_smallest():
    own = {"scores": {"target-distance": 0.1, "ppl": 9}, "intervals": {"target-distance": (0, 1)}}
    rows = rank_records(
        [
            counted("real-text", 150, 0.01, {148: 0}, seed=None),
            counted("many", 150, at={148: 0.3, 100: 0.9}, flags=["posterior-collapse"], **own),
            counted("within-1%", 149, 0.4),
            counted("few", 148, 0.2),
        ]
    )
    assert [(row.board, row.model) for row in rows] == [
        (TITLE, model) for model in ["real-text", "few", "many", "within-1%"]
    ]
    _, few, many, _ = rows
    assert (many.scores, many.intervals) == ({"target-distance": 0.3, "ppl": 9}, {})
    assert many.flags == ["posterior-collapse"]
    assert many.notes[0] == "compared at 148 of its 150 samples"
    assert few.notes == []


def test_a_row_moves_only_with_all_its_seeds():
    assert boards(
        counted("real-text", 150, 0, {148: 0}),
        counted("half", 150, at={148: 0.1}),
        counted("half", 150, seed=1),
        counted("few", 148),
    ) == [("", ["real-text", "few"]), ("(separate ranking 2: 150 samples, not 148)", ["half"])]


def test_a_newcomer_does_not_take_real_text_from_a_larger_board():
    assert boards(
        counted("real-text", 150, 0, {148: 0}),
        *(counted(name, 150) for name in "abc"),
        counted("few", 148),
    ) == [("", ["real-text", *"abc"]), ("(separate ranking 2: 148 samples, not 150)", ["few"])]


def test_a_smaller_count_does_not_join_two_versions():
    older = counted("old", 150, at={148: 0.1})
    assert boards(older, counted("new", 148, metrics={"dataset-target": "2"})) == [
        ("", ["new"]),
        ("(separate ranking 2: 150 samples, not 148; dataset-target version 1, not 2)", ["old"]),
    ]


def test_an_older_version_comes_second_even_if_it_is_newer_and_has_real_text():
    assert boards(
        record("current", 0.5, metrics={"dataset-target": "10"}),
        record("real-text", 0, metrics={"dataset-target": "9"}),
        record("old", 0.1, metrics={"dataset-target": "9"}),
    ) == [
        ("", ["current"]),
        ("(separate ranking 2: dataset-target version 9, not 10)", ["real-text", "old"]),
    ]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"data": "xyz"}, "other data of the same name"),
        ({"metric_options": {"dataset-target": {"n": 1}}}, "other options of dataset-target"),
    ],
)
def test_a_separate_ranking_says_why(change, reason):
    assert boards(record("real-text", 0), record("b", 0.2, **change)) == [
        ("", ["real-text"]),
        (f"(separate ranking 2: {reason})", ["b"]),
    ]


def test_a_title_names_a_tokeniser_that_is_not_the_datasets_own():
    rows = rank_records(
        record(model, 0.1, dataset="scenes[size=200]", tokeniser=tokeniser)
        for model, tokeniser in (("old", None), ("new", "texygen"), ("other", "characters"))
    )
    assert [(row.model, row.board.partition("cpu preset")[2]) for row in rows] == [
        ("new", ""),
        ("old", ""),
        ("other", ", characters tokeniser"),
    ]
