"""Chosen rows are written back in their file's own form."""

import gzip
import json
from functools import partial

import openpyxl
import pandas
import pytest
from pandas.testing import assert_frame_equal

import textgen_bench as tgb
from support import write
from textgen_bench._commands.inputs import sample_lines, write_kept

FRAME = pandas.DataFrame(
    {
        "id": [7, 8, 9, 10],
        "text": ['say "a, b"', "two\nlines", "<think>x</think> café", "two\nmore"],
        "label": ["x", "y", "x", "y"],
    }
)
FORMS = {
    "csv": (partial(FRAME.to_csv, index=False), pandas.read_csv),
    "csv.gz": (partial(FRAME.to_csv, index=False, sep=";"), partial(pandas.read_csv, sep=";")),
    "jsonl": (
        partial(FRAME.to_json, orient="records", lines=True),
        partial(pandas.read_json, lines=True),
    ),
    "list.json": (partial(FRAME.to_json, orient="records"), pandas.read_json),
    "columns.json": (FRAME.to_json, pandas.read_json),
    "parquet": (FRAME.to_parquet, pandas.read_parquet),
    "feather": (FRAME.to_feather, pandas.read_feather),
    "xlsx": (partial(FRAME.to_excel, index=False), pandas.read_excel),
}


@pytest.mark.parametrize("form", FORMS)
def test_kept_rows_have_all_their_columns_as_they_were(form, tmp_path):
    save, load = FORMS[form]
    save(tmp_path / f"in.{form}")
    lines = sample_lines(f"{tmp_path}/in.{form}:text", labels="label")
    assert write_kept(lines, [0, 2, 3], tmp_path / f"out.{form}") == 3
    kept = load(tmp_path / f"out.{form}").reset_index(drop=True)
    assert_frame_equal(kept, FRAME.iloc[[0, 2, 3]].reset_index(drop=True))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_text_file_keeps_its_encoding(encoding, tmp_path):
    path = write(tmp_path / "in.txt", ["é", "", "b", "c"], encoding)
    lines = sample_lines(path, None if "8" in encoding else f"{path}={encoding}")
    write_kept(lines, [0, 3], tmp_path / "out.txt.gz")
    assert gzip.decompress((tmp_path / "out.txt.gz").read_bytes()) == "é\nc\n".encode(encoding)


def test_a_chat_goes_if_any_of_its_answers_does(tmp_path):
    chats = [[{"role": "assistant", "content": text} for text in texts] for texts in ("ab", "cd")]
    rows = [json.dumps({"messages": chat}) for chat in chats]
    lines = sample_lines(f"{write(tmp_path / 'in.jsonl', rows)}:messages.assistant")
    assert write_kept(lines, [0, 2, 3], tmp_path / "out.jsonl") == 1
    assert (tmp_path / "out.jsonl").read_text() == f"{rows[1]}\n"


def test_a_text_in_a_workbook_becomes_no_formula(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"] = "text", "=1+1"
    book.active["A2"].data_type = "s"
    book.save(tmp_path / "in.xlsx")
    write_kept(sample_lines(tmp_path / "in.xlsx"), [0], tmp_path / "out.xlsx")
    assert tgb.read_lines(tmp_path / "out.xlsx") == ["=1+1"]


def test_rows_from_python_are_written_with_their_labels(tmp_path):
    write_kept(sample_lines([("a", 1), ("b", 2)]), [1], tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "text,label\nb,2\n"


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("in.csv", "is the input"),
        ("link.csv", "is the input"),
        ("real.csv", "is the input"),
        ("corpus/test.csv", "in the input folder"),
        ("out.jsonl", "End the name with .csv"),
        (".", "is a folder"),
    ],
)
def test_no_input_is_written_over(target, cause, tmp_path):
    (tmp_path / "corpus").mkdir()
    for name in ("in.csv", "real.csv"):
        write(tmp_path / name, ["text", "a", "b"])
    (tmp_path / "link.csv").hardlink_to(tmp_path / "in.csv")
    inputs = [f"{tmp_path}/real.csv:text", tmp_path / "corpus", ["a list"], None]
    with pytest.raises(tgb.InputError, match=cause):
        write_kept(sample_lines(tmp_path / "in.csv"), [0], tmp_path / target, inputs)
    assert {(tmp_path / name).read_text() for name in ("in.csv", "real.csv")} == {"text\na\nb\n"}
