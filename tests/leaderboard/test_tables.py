"""The terminal table, chosen columns and the DataFrame."""

import csv
import io
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textgen_bench as tgb
from support import measured, record
from textgen_bench._leaderboard.boards import rank_records
from textgen_bench._store.disk import write_document

SCORES = {f"score-number-{i}": i for i in range(6)} | {"self-bleu-4": 0.5, "realism": 0.25}
FLAGS = ["memorised", "mode-collapse", "posterior-collapse"]


def wide(model, **changes):
    fields = {"scores": SCORES, "headline": [*SCORES], "better": {"self-bleu-4": "lower"}}
    return record(model, 0, **fields | changes)


def cells(line):
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in line)


def test_one_table_shows_what_matters_most_and_names_the_rest():
    text = tgb.render(rank_records([wide("a"), wide("b", flags=FLAGS)]), width=70)
    (header,) = (line for line in text.splitlines() if line.startswith("rank"))
    assert header.split() == ["rank", "range", "model", "realism", "↑", "self-bleu-4", "≈"]
    assert "No room for" in text
    assert "--all-scores" in text
    assert all(f"!{flag}" in text for flag in FLAGS)


def test_all_scores_continue_in_further_tables():
    text = tgb.render(rank_records([wide("a")]), width=70, all_scores=True)
    assert max(map(len, text.splitlines())) <= 70
    assert all(text.count(f"{name} ↑") == 1 for name in SCORES if "number" in name)
    assert "No room" not in text


@settings(max_examples=60)
@given(
    st.lists(st.text("ab模型[=,] ", min_size=1, max_size=90), min_size=2, max_size=2, unique=True),
    st.integers(45, 130),
    st.booleans(),
)
def test_no_line_is_too_wide_and_no_text_is_lost(names, width, all_scores):
    rows = rank_records(wide(name, flags=FLAGS, notes=[f"x{name}"], dataset=name) for name in names)
    text = tgb.render(rows, width=width, all_scores=all_scores)
    assert max(map(cells, text.splitlines())) <= width
    assert all("".join(f"x{name}".split()) in "".join(text.split()) for name in names)
    assert text.count("模") >= 3 * "".join(names).count("模")


def test_columns_line_up_after_wide_characters():
    text = tgb.render(rank_records([measured("模型一号", 0.125), measured("plain", 0.375)]))
    starts = {cells(line.partition("0.")[0]) for line in text.splitlines() if "0." in line}
    assert starts == {len("rank  range  ") + 8 + 2}


@pytest.mark.parametrize("format", ["table", "md", "latex"])
@pytest.mark.parametrize("name", ["rank", "model", "seeds"])
def test_a_score_may_share_its_name_with_another_column(name, format):
    rows = rank_records([record("mine", 0, scores={name: 0.625}, headline=[name])])
    for text in (tgb.render(rows, format), tgb.render(rows, format, columns=[name])):
        assert (text.count("mine"), text.count("0.625")) == (1, 1)


def test_a_note_is_printed_once_and_marked_on_its_rows():
    notes = {"one": ["slow"], "two": ["slow", "odd"], "three": []}
    text = tgb.render(rank_records(measured(name, 0.1, notes=notes[name]) for name in notes))
    assert all(part in text for part in ("one (a) ", "two (a,b) ", "(a) slow\n(b) odd"))


@pytest.fixture
def stored(tmp_path):
    for index, each in enumerate([wide("a", flags=FLAGS[:1]), record("b", 0.1, dataset="other")]):
        write_document(tmp_path / f"runs/{index}/record.json", each)


@pytest.mark.parametrize("format", ["table", "md", "csv", "latex"])
def test_chosen_columns(tgbench, stored, format):
    text = tgbench("leaderboard", "--format", format, "--columns", "score-number-3,self-bleu-4").out
    assert text.index("score-number-3") < text.index("self-bleu-4")
    assert "memorised" in text
    assert "score-number-2" not in text
    assert "other:" not in text


def test_bad_columns_are_refused(tgbench, stored):
    assert tgbench("leaderboard", "--columns", "realsim").refused("'realism'")
    assert tgbench("leaderboard", "--columns", ",").refused("No column")
    assert tgbench("leaderboard", "--columns", "rank", "--format", "json").refused("JSON")
    assert tgbench("leaderboard", "--columns", "rank", "--all-scores").refused("--all-scores")


def test_csv_keeps_the_interval_of_a_chosen_score():
    rows = rank_records([wide("a"), wide("a", seed=1)])
    (line,) = csv.DictReader(io.StringIO(tgb.render(rows, "csv", columns=["realism"])))
    assert [*line][-3:] == ["realism", "realism low", "realism high"]


def test_a_frame_has_a_line_for_each_seed():
    options = {"size": 8, "model": "=gpt", "target-distance": True, "orders": [1, 2]}
    hot = tgb.Decoding(temperature=0.7)
    frame = tgb.to_frame(
        rank_records(
            [
                record("real-text", 0, seed=None),
                record("a", 0.3, seed=4, options=options, decoding=hot),
                record("a", 0.1, seed=2, options=options, decoding=hot, flags=FLAGS[:2]),
                record("b", 0, scores={"other": 2}),
            ]
        )
    )
    assert [*frame["model"]] == ["real-text", "a", "a", "b"]
    lines = frame[frame["model"] == "a"].set_index("seed")
    assert lines["target-distance"].to_dict() == {2: 0.1, 4: 0.3}
    assert lines.loc[4, ["size", "options.model", "options.target-distance"]].tolist() == [
        *(8, "=gpt", True)
    ]
    assert lines.loc[4, ["orders", "temperature", "flags"]].tolist() == [
        *([1, 2], 0.7, "memorised; mode-collapse")
    ]
    assert frame["other"].isna().tolist() == [True, True, True, False]
    assert frame["size"].dtype == frame["seed"].dtype == "Int64"
    assert tgb.to_frame([]).empty
