"""Texts within nested rows, Arrow and xlsx, and an encoding for each file."""

import json

import openpyxl
import pyarrow
import pytest
from pyarrow import feather, ipc, parquet

import textgen_bench as tgb
from support import SENTENCES, write

A, B = "A heron waits.", "A wren sings."


def chat(*answers):
    turns = [{"role": "system", "content": "Be brief."}]
    for answer in answers:
        turns += [{"role": "user", "content": "Name a bird."}, said(answer)]
    return turns


def said(answer):
    return {"role": "assistant", "content": answer}


def share_gpt(answer):
    return [{"from": "human", "value": "Name a bird."}, {"from": "gpt", "value": answer}]


def batch(answer):
    choice = {"index": 0, "message": said(answer) | {"refusal": None}, "finish_reason": "stop"}
    body = {"id": "chatcmpl-1", "model": "m", "choices": [choice]}
    return {"custom_id": "r-1", "response": {"status_code": 200, "body": body}, "error": None}


def jsonl(folder, rows):
    return write(folder / "a.jsonl", list(map(json.dumps, rows)))


@pytest.mark.parametrize(
    ("row", "path"),
    [
        (batch, "response.body.choices.0.message.content"),
        (batch, "response.body.choices.*.message.content"),
        (batch, None),
        (lambda text: {"messages": chat(text)}, "messages.assistant"),
        (lambda text: {"messages": chat(text)}, "messages.-1.content"),
        (chat, "assistant"),
        (chat, "messages.assistant"),
        (lambda text: {"id": "a", "conversations": share_gpt(text)}, "conversations.gpt"),
        (lambda text: {"conversations": share_gpt(text)}, "conversations.assistant"),
        (lambda text: {"conversations": share_gpt(text)}, "messages.assistant"),
        (lambda text: {"messages": [said(None), said(text)]}, "messages.assistant"),
        (lambda text: {"m": [said([{"type": "image"}, {"text": text}])]}, "m.assistant"),
        (lambda text: {"c": [{"role": "model", "parts": [{"text": text}]}]}, "c.assistant"),
        (lambda text: {"id": 1, "out": {"words": text}}, None),
        (lambda text: {"id": "a-1", "text": text, "tokens": [1, 2]}, None),
        (lambda text: {"a.b": {"c": text}, "a": {"b": "No."}}, "a.b.c"),
        (lambda text: {"Out": {"Text": text}}, "out.text"),
        (lambda text: {"samples": [text]}, "samples"),
        (lambda text: [{"generated_text": text}], None),
    ],
)
def test_a_path_or_a_role_finds_the_text(row, path, tmp_path):
    assert tgb.read_lines(jsonl(tmp_path, [row(A), row(B)]), path) == [A, B]
    (tmp_path / "a.json").write_text(json.dumps([row(A), row(B)], indent=1))
    assert tgb.read_lines(tmp_path / "a.json", path) == [A, B]


def test_each_turn_is_a_text_and_a_failed_request_an_empty_one(tmp_path):
    assert tgb.read_lines(jsonl(tmp_path, [{"m": chat(A, B)}]), "m.assistant") == [A, B]
    rows = [batch(A), {"response": None, "error": {"message": "It timed out."}}, batch(B)]
    path = "response.body.choices.0.message.content"
    assert tgb.read_lines(jsonl(tmp_path, rows), path) == [A, "", B]


def test_a_chat_gives_pairs(tmp_path):
    rows = [{"m": [{"role": "user", "content": f"Say {n}."}, said(f"{n}.")]} for n in range(20)]
    corpus = tgb.load_corpus(f"{jsonl(tmp_path, rows)}:m.user+m.assistant")
    assert all(source == f"Say {target}" for source, target in corpus.train)


@pytest.mark.parametrize(
    ("row", "path", "listed"),
    [
        ({"messages": chat(A)}, None, "'messages.user', 'messages.assistant'"),
        ({"messages": chat(A)}, "messages", "'messages.assistant'"),
        ({"messages": chat(A)}, "messages.bard", "'messages.assistant'"),
        (batch(A), "response.body.text", "'response.body.choices.0.message.content'"),
        (batch(A) | {"prompt": "Name a bird."}, None, "content', 'prompt'"),
        ({"question": "Name a bird.", "bird": "Wren"}, None, "'question', 'bird'"),
        ({"id": "a-1", "tokens": [1, 2]}, None, "'id'"),
        ({"out": [A, B], "n": 1}, None, "'out.0', 'out.1'"),
    ],
)
def test_with_no_plain_reading_the_error_lists_the_paths(row, path, listed, tmp_path):
    with pytest.raises(tgb.InputError, match=listed):
        tgb.read_lines(jsonl(tmp_path, [row, row]), path)


def as_stream(table, path):
    with ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table, max_chunksize=1)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.parquet", parquet.write_table),
        ("a.feather", feather.write_feather),
        ("a.arrow", feather.write_feather),
        ("a.arrow", as_stream),
    ],
)
def test_columnar_files_are_read_by_column_or_path(name, save, tmp_path):
    rows = [{"n": 1, "text": text, "messages": chat(text)} for text in (A, B)]
    save(pyarrow.Table.from_pylist(rows), str(tmp_path / name))
    for path in ("text", "messages.assistant"):
        assert tgb.read_lines(tmp_path / name, path) == [A, B]
    with pytest.raises(tgb.InputError, match=r"no column 'txt'.*'text'"):
        tgb.read_lines(tmp_path / name, "txt")


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_is_read_as_a_table(tmp_path, caplog):
    cells = ['"Stop", he said; "now', 42, "NA", "two\nlines"]
    rows = [["Our samples"], [], ["n", "Text"], *enumerate(cells)]
    found = tgb.read_lines(workbook(tmp_path / "a.xlsx", [["Notes"]], rows), "text")
    assert [text.split() for text in found] == [str(cell).split() for cell in cells]
    assert "line 3 is its header" in caplog.text and "only the sheet 'Sheet2'" in caplog.text
    assert tgb.read_lines(workbook(tmp_path / "b.xlsx", [["a, b"], ["c, d"]])) == ["a, b", "c, d"]
    with pytest.raises(tgb.InputError, match="empty"):
        tgb.read_lines(workbook(tmp_path / "c.xlsx"))


@pytest.mark.parametrize("first", ["Great content", "Nice review", "No answer", "Thin line"])
def test_a_first_sample_that_ends_in_a_usual_name_is_no_header(first, tmp_path):
    assert tgb.read_lines(write(tmp_path / "a.csv", [first, A, first])) == [first, A, first]
    assert tgb.read_lines(write(tmp_path / "a.csv", [A, first, B])) == [A, first, B]


def test_the_encoding_that_an_error_advises_is_for_that_file_alone(tgbench, tmp_path):
    texts = [f"Déjà {text}" for text in SENTENCES]
    write(tmp_path / "samples.txt", texts)
    write(tmp_path / "real=1.txt", texts, "cp1252")
    command = "score samples.txt --references real=1.txt --metrics bleu --json".split()
    advice = tgbench(*command).err.split()[-2:]
    assert advice == ["--encoding", "real=1.txt=cp1252"]
    assert tgbench(*command, *advice).json[0]["scores"]["bleu-4"] == 1
    both = ["--encoding", "cp1252", "--encoding", "./samples.txt=utf-8"]
    assert tgbench(*command, *both).json[0]["scores"]["bleu-4"] == 1
    assert "FILE=cp1252" in tgbench(*command, "--encoding", "cp1252").err
    assert tgbench(*command, "--encoding", "gone.txt=cp1252").refused("no such file")


def test_a_folder_has_an_encoding_and_a_file_in_it_another(tmp_path):
    write(tmp_path / "train.txt", [f"Déjà {text}" for text in SENTENCES], "utf-16")
    write(tmp_path / "test.txt", ["Déjà vu"], "cp1252")
    named = [f"{tmp_path / 'test.txt'}=cp1252", f"{tmp_path}=utf-16"]
    assert tgb.load_corpus(tmp_path, encoding=named).test == ["Déjà vu"]
