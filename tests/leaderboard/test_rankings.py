"""Which rows share a ranking, and what it is called."""

import pytest

from support import measured, record
from textgen_bench._leaderboard.boards import rank_records

TITLE = "own: generation, texygen protocol, cpu preset"


def boards(*records):
    found = {}
    for row in rank_records(records):
        found.setdefault(row.board.removeprefix(TITLE).strip(), []).append(row.model)
    return list(found.items())


def test_counts_within_a_twentieth_compare_as_they_are_with_a_note():
    counts = {"real-text": 150, "same": 150, "few": 143, "fewer": 142}
    rows = rank_records(measured(m, 1 / n, sample_count=n) for m, n in counts.items())
    assert [(row.board.removeprefix(TITLE), row.model, row.notes) for row in rows] == [
        ("", "real-text", []),
        ("", "same", []),
        ("", "few", ["143 samples, not 150"]),
        (" (separate ranking 2: 142 samples, not 150)", "fewer", []),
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
        ({"task_revision": "0"}, "the task version 0, not 1"),
        ({"several_targets": True}, "every target of a source"),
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
        for model, tokeniser in (("new", "texygen"), ("other", "characters"))
    )
    assert [(row.model, row.board.partition("cpu preset")[2]) for row in rows] == [
        ("new", ""),
        ("other", ", characters tokeniser"),
    ]
