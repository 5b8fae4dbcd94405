import csv
import gzip
import io
import json
import unicodedata

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from support import SENTENCES, write
from textgen_bench import InputError, Pair, Texts, read_lines, tokenise
from textgen_bench._data import files, opening
from textgen_bench._data.forms import columnar as parquet_form
from textgen_bench._data.splitting import split_corpus
from textgen_bench._plugins.choices import choose_dataset
from textgen_bench._plugins.registry import Registry


def own(path):
    return split_corpus("own", choose_dataset(Registry(), str(path), "cpu", {}).build().load())


def quoted(text):
    return f'"{text}"'


def as_parquet(path, columns, **how):
    parquet.write_table(pyarrow.table(columns), path, **how)


RECORDS = [{"id": number, "text": text} for number, text in enumerate(SENTENCES)]
ROWS = [f"{number},{quoted(text)}" for number, text in enumerate(SENTENCES)]

FORMS = {
    "a.txt.GZ": lambda p: p.write_bytes(gzip.compress("\r\n".join(SENTENCES).encode())),
    "a.csv.gz:text": lambda p: p.write_bytes(gzip.compress("\n".join(["n,text", *ROWS]).encode())),
    "doubled.txt": lambda p: write(p, SENTENCES, newline="\r\r\n"),
    "colour.txt": lambda p: write(p, [f"\x1b[1;32m{s}\x1b[0m" for s in SENTENCES]),
    "a.parquet:text": lambda p: as_parquet(
        p, {"n": range(60), "text": SENTENCES}, row_group_size=7
    ),
    "one.parquet": lambda p: as_parquet(
        p, {"a.b": pyarrow.array(SENTENCES).dictionary_encode(), "__index_level_0__": range(60)}
    ),
    "strings.json": lambda p: write(p, [json.dumps(SENTENCES)]),
    "strings.jsonl": lambda p: write(p, list(map(json.dumps, SENTENCES))),
    "one-key.jsonl": lambda p: write(p, [json.dumps({"out": s}) for s in SENTENCES]),
    "objects.json:text": lambda p: write(p, [json.dumps(RECORDS, indent=2)], "utf-8-sig"),
    "jq.jsonl:text": lambda p: write(p, [json.dumps(r, indent=2) for r in RECORDS]),
    "wrapped.json:text": lambda p: write(p, [json.dumps({"model": "m", "data": RECORDS})]),
    "columns.json:text": lambda p: write(p, [json.dumps({"seed": 1, "text": SENTENCES})]),
    "pandas.json": lambda p: write(p, [json.dumps({"text": dict(enumerate(SENTENCES))})]),
    "one.csv": lambda p: write(p, ["Generated text", *map(quoted, SENTENCES)]),
    "one.tsv": lambda p: write(p, ["satz", *SENTENCES]),
    "bare.csv": lambda p: write(p, list(map(quoted, SENTENCES))),
    "pandas.csv": lambda p: write(p, [",0", *ROWS]),
    "titled-one.csv": lambda p: write(p, ["Our samples", "", "text", *map(quoted, SENTENCES)]),
    "titled.csv:text": lambda p: write(p, ['5" samples', "March, 2024", ",", "n,text", *ROWS]),
    "padded.csv:text": lambda p: write(p, ["Samples,", "n,text", *ROWS]),
    "sep.csv:text": lambda p: write(p, ["sep=|", "a,b,c|text", *(f"1|{s}" for s in SENTENCES)]),
    "joined.csv:text": lambda p: write(p, ["n,text", *ROWS[:9], "\ufeffn,text", *ROWS[9:]]),
    "long.csv:text": lambda p: write(p, ["n,text,page", ROWS[0] + "," + "x" * 200_000, *ROWS[1:]]),
    "bom.txt": lambda p: write(p, SENTENCES, "utf-8-sig"),
    "crlf.txt": lambda p: write(p, SENTENCES, newline="\r\n"),
    "cr.txt": lambda p: write(p, SENTENCES, newline="\r"),
    "upper.txt": lambda p: write(p, [s.upper() for s in SENTENCES]),
    "nfd.txt": lambda p: write(p, [unicodedata.normalize("NFD", s) for s in SENTENCES]),
    "spaces.txt": lambda p: write(
        p, [f"\t{s.replace(' ', chr(160) + ' ')}\u200b " for s in SENTENCES]
    ),
    "separators.txt": lambda p: write(p, [s.replace(" ", "\u2028\f", 1) for s in SENTENCES]),
    "blanks.txt": lambda p: write(p, ["", *SENTENCES[:9], " ", *SENTENCES[9:], "", ""]),
    "a.csv:text": lambda p: write(p, ["id,text", *(f"1,{quoted(s)}" for s in SENTENCES)]),
    "excel.CSV:text": lambda p: write(
        p, [" Text ;id;", *(f"{s};1;" for s in SENTENCES), ";;"], "utf-8-sig", "\r\n"
    ),
    "wrapped.csv:text": lambda p: write(
        p, ["text", *(quoted(s.replace(" ", "\n", 1)) for s in SENTENCES)]
    ),
    "a.tsv:text": lambda p: write(p, ["id\ttext", *(f"1\t{s}" for s in SENTENCES)]),
    "a.jsonl:text": lambda p: write(
        p, ["", *(json.dumps({"text": s}) for s in [*SENTENCES, None])]
    ),
    "a.jsonl:dc:title": lambda p: write(p, [json.dumps({"dc:title": s}) for s in SENTENCES]),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_corpus_reads_the_same_however_it_was_saved(name, tmp_path, corpus_file):
    FORMS[name](tmp_path / name.partition(":")[0])
    assert own(tmp_path / name) == own(corpus_file)


def read(folder, name, content, **how):
    name, _, column = name.partition(":")
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_lines(folder / name, column or None, **how)


CELLS = st.lists(st.text("ab \"',;", min_size=1).map(lambda text: text.strip() + "c"), min_size=1)


@given(CELLS, st.sampled_from(",;\t"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, cells, delimiter, quoting):
    cells, text = [*cells, "two\nlines", "a\ttab"], io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting)
    writer.writerows([("n", "text"), *enumerate(cells)])
    name = "a.tsv:text" if delimiter == "\t" else "a.csv:text"
    assert read(tmp_path_factory.getbasetemp(), name, text.getvalue()) == cells


@pytest.mark.parametrize("last", ["plain", 'closes it"', '"Stop," she said', 'a 5" nail'])
@pytest.mark.parametrize("row", ["{}\t1", "1\t{}", "{}\t1\t2"])
def test_a_raw_tsv_keeps_every_row_and_its_quotes(row, last, tmp_path):
    cells = ["first", '"never closed', "between", last]
    assert read(tmp_path, "a.tsv:text", "\n".join(map(row.format, ["text", *cells]))) == cells


def test_one_column_needs_no_quotes_round_its_commas(tmp_path):
    assert read(tmp_path, "a.csv", 'text\na, b\nc\n"d, e"\nf; g') == ["a, b", "c", "d, e", "f; g"]


@pytest.mark.parametrize(
    ("name", "content", "lines", "warning"),
    [
        ("a.csv:text", 'n,text\n1,"a\n2,b\n3,c"', 1, "quote on line 2 closes on line 4"),
        ("a.tsv:text", 'text\n"a\nb\nc"\nd', 2, "quote on line 2 closes on line 4"),
        ("a.tsv:text", 'text\tn\tm\n"a\t1\t1\nb\nc"\t3', 1, "quote on line 2 closes on line 4"),
        ("a.csv:text", "Title\nn,text\n1,a", 1, "line 2 is its header"),
        ("a.csv:text", "n,text\n1,a\n2,\n3,\n\n", 1, "2 rows at its end, from line 3"),
        ("a.csv:text", "n,text\n1,a\nn,text\n2,b", 2, "line 3 repeats the header"),
        ("a.json", '["a", ""]', 1, "1 rows at its end"),
        ("a.csv", "a cat\na dog", 2, "line 1, 'a cat', is read as text"),
        ("a.csv", "cat\na dog", 1, "line 1, 'cat', is read as the column's name"),
    ],
)
def test_whatever_may_be_lost_or_misread_is_named(name, content, lines, warning, tmp_path, caplog):
    assert len(read(tmp_path, name, content)) == lines
    assert warning in caplog.text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", 'Well, yes\nNo, thanks\n"Stop."\n\n'),
        ("a.txt", "[laughs] no\n{name} left\n"),
        ("a.txt", "\tindented\n\tagain"),
        ("a.csv", "text\na\nb\n\n"),
        ("a.csv:text", 'n,text\n1,"a\nb"\n,\n'),
    ],
)
def test_an_ordinary_file_gets_no_warning(name, content, tmp_path, caplog):
    read(tmp_path, name, content)
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "content", "rows"),
    [
        ("a.txt", "\na\n\n\n", [(1, ""), (2, "a"), (3, ""), (4, "")]),
        ("a.csv", 'sep=;\ntext\n"a\nb"\n""\n', [(3, "a\nb"), (5, "")]),
        ("a.jsonl", '"a"\n\n"b"\nnull\n', [(1, "a"), (3, "b"), (4, "")]),
        ("a.json", '["a", ""]', [(1, "a"), (2, "")]),
    ],
)
def test_rows_know_their_lines_and_can_keep_trailing_blanks(name, content, rows, tmp_path):
    (tmp_path / name).write_text(content)
    found = files.read_rows(tmp_path / name, [None], keep_trailing=True)
    assert found == [(line, [text]) for line, text in rows]


def test_the_names_of_columns_are_found_under_a_title(tmp_path):
    write(tmp_path / "a.csv", ["Ratings", "system;fluency", "a;1", "b;2"])
    assert files.column_names(tmp_path / "a.csv") == ["system", "fluency"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "gb18030", "utf-8-sig"])
def test_a_named_encoding_is_read(encoding, tmp_path):
    content = gzip.compress("text\r\ncafé\r\n".encode(encoding))
    assert read(tmp_path, "a.csv.gz", content, encoding=encoding) == ["café"]


@pytest.mark.parametrize("encoding", ["klingon", "hex", "rot13", "punycode", "undefined", "a\0"])
def test_an_unknown_encoding_is_named(encoding, tmp_path):
    with pytest.raises(InputError, match=r"Unknown encoding.*cp1252"):
        read(tmp_path, "a.txt", "a", encoding=encoding)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.txt", None, "No such file"),
        ("empty.txt", b"", "empty"),
        ("blank.txt", b"\xef\xbb\xbf \r\n\n", "empty"),
        ("latin.txt", "a\ncafé".encode("latin-1"), "not UTF-8 text, by line 2.*--encoding"),
        ("packed.txt", gzip.compress(b"a", mtime=0), "gzip data"),
        ("unpacked.gz", b"text", "not a whole gzip"),
        ("cut.gz", gzip.compress(b"text" * 99, mtime=0)[:-9], "not a whole gzip"),
        ("a.pq", b"PAR1\0", "Parquet data"),
        ("a.parquet", b"PAR1\0", "not a whole Parquet"),
        ("a.docx", b"PK\3\4\0", "Office file"),
        ("a.xlsx:text", b"PK\3\4\0", "not a whole xlsx"),
        ("a.ipc", b"ARROW1\0", "Arrow data"),
        ("a.arrow", b"ARROW1\0", "not a whole Arrow"),
        ("a.txt", b'{"text": "a"}\n{"text": "b"}', "looks like JSON"),
        ("a.txt", b'[\n "a",\n "b"\n]', "looks like JSON"),
        ("a.out", b'[{"text": "a"}]', "looks like JSON"),
        ("a.txt", b'"a"\n"b"', "looks like JSON Lines"),
        ("a.txt", b"1\ta\n2\tb", "looks like a table with tabs"),
        ("a.txt", b'id,text\n1,"a, b"\n2,c', "looks like CSV"),
        ("a.csv", b"Title\nid,text\n1,a\n2,b", "name the column.*line 2 has 'id', 'text'"),
        ("a.csv", b"Title,\nid,text\n1,a", "name the column"),
        ("a.csv:text", b"id,kind\n1,text\n2,b", "no column 'text'"),
        ("a.csv:text", b"text\n1,a\n2,b", "line 2 has 2 fields"),
        ("a.csv:text", b'id,text\n1,a\n2,"b\n3,c\n', "starts on line 3"),
        ("a.json", b'["a",\n"b"', "line 2 column"),
        ("a.json", b'["a", 1]', "item 2, the value is not text"),
        ("a.json", b"[]", "empty"),
        pytest.param("a.json", b"[" * 100_000, "not a JSON", id="deep"),
        ("a.json:text", b'["a"]', "name no column"),
        ("a.jsonl", b'["a", "b"]\n["c"]', "line 1, the value is a list"),
        ("a.jsonl", b'{"prompt": "a b", "output": "c"}', "name the column.*'prompt', 'output'"),
        ("a.jsonl", b'{"out": "a"}\n{"error": "timed out"}', "no column 'out'; line 2"),
        ("a.jsonl", b'{"text": "a"}\n{"split": "test", "index": 0}', "line 2.*--dataset"),
        ("wide.txt", "cafe".encode("utf-16"), "not UTF-8"),
        ("bare-wide.txt", "cafe".encode("utf-16-le"), "not UTF-8"),
        ("long.txt", b"ok\n" + b"x" * 20_001, "line 2 has more than 20,000"),
        ("a.txt:text", b"a", "have columns"),
        ("a.csv", b"id,text\n1,a", "name the column.*'id', 'text'"),
        ("a.csv:txt", b"id,text\n1,a", "no column 'txt'"),
        ("a.csv:text", b"", "empty"),
        ("a.csv:text", b"id,text\n", "empty"),
        ("a.csv:text", b"text,Text\na,b", "2 columns"),
        ("a.csv:text", b"id,text\n1,a, b", "line 2 has 3 fields"),
        ("a.csv:text", b"id,text\n1", "line 2 has 1 field"),
        ("a.csv:text", b'id,text\n1,"a\n2,b\n', "quotes"),
        ("a.jsonl:text", b'{"text": "a"}\n{"text"', "line 2 is not a JSON object"),
        ("a.jsonl:text", b'{"text": "a"}\n{"body": "a"}', "line 2 has 'body'"),
        ("a.jsonl:text", b'{"text": ["a", "b"]}', r"a list and not text.*:text\.\*"),
        ("a.jsonl:text", b'{"text": "\\ud800"}', "surrogate"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(name, content, cause, tmp_path):
    name, _, column = name.partition(":")
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_lines(tmp_path / name, column or None)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(files.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than 256 MiB"):
        read_lines(tmp_path / "huge.txt")


def test_a_packed_file_is_held_to_the_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "MAX_FILE_BYTES", 2**20)
    monkeypatch.setattr(parquet_form, "MAX_FILE_BYTES", 2**20)
    monkeypatch.setattr(opening, "MAX_ROWS", 1000)
    (tmp_path / "large.gz").write_bytes(gzip.compress(b"a" * 2**21))
    (tmp_path / "many.gz").write_bytes(gzip.compress(b"\n" * 1001))
    (tmp_path / "many.json").write_text(json.dumps(["a"] * 1001))
    as_parquet(tmp_path / "large.parquet", {"text": ["a" * 2**21]})
    as_parquet(tmp_path / "large-repeats.parquet", {"text": ["a" * 10_000] * 200})
    as_parquet(tmp_path / "many.parquet", {"text": ["a"] * 1001})
    for path in tmp_path.iterdir():
        assert path.stat().st_size < 2**20
        with pytest.raises(InputError, match="larger than" if "large" in path.name else "1,000"):
            read_lines(path)


def test_a_parquet_column_must_hold_text(tmp_path):
    as_parquet(tmp_path / "a.parquet", {"tokens": [["a"], ["b"], []], "text": ["a", None, "b"]})
    assert read_lines(tmp_path / "a.parquet", "text") == ["a", "", "b"]
    with pytest.raises(InputError, match="'tokens' is a list and not text"):
        read_lines(tmp_path / "a.parquet", "tokens")


def test_one_file_is_split_80_10_10(corpus_file):
    corpus = own(corpus_file)
    assert (len(corpus.train), len(corpus.valid), len(corpus.test)) == (48, 6, 6)
    assert len(corpus.training_file) == 54


def test_a_folder_keeps_its_splits(tmp_path):
    for name, part in {
        "train": SENTENCES[:40],
        "dev": SENTENCES[40:45],
        "Test": SENTENCES[45:],
    }.items():
        write(tmp_path / f"{name}.txt", part)
    corpus = own(tmp_path)
    assert corpus.valid.sentences == [tokenise(s) for s in SENTENCES[40:45]]
    assert (len(corpus.training_file), len(corpus.test)) == (40, 15)
    write(tmp_path / "valid.txt", SENTENCES)
    with pytest.raises(InputError, match=r"dev\.txt and valid\.txt"):
        own(tmp_path)


def test_a_folder_reads_packed_splits_and_names_what_it_does_not_use(tmp_path, caplog):
    write(tmp_path / "train.txt", SENTENCES[:40])
    for name in ("test.txt.gz", "train.txt.gz", "eval.txt", "README.md", ".DS_Store"):
        (tmp_path / name).write_bytes(gzip.compress("\n".join(SENTENCES[45:]).encode()))
    corpus = own(tmp_path)
    assert (len(corpus.training_file), len(corpus.test)) == (40, 15)
    assert "not used: eval.txt, train.txt.gz. " in caplog.text


def test_half_a_pair_and_a_mark_in_a_corpus_are_named(tmp_path, caplog):
    write(tmp_path / "a.csv", ["in,out", *ROWS, "alone,", "1,<s> a cat"])
    own(tmp_path / "a.csv:in+out")
    assert (
        "1 pairs lack a source or a target, and are left out. The first is on line 62"
        in caplog.text
    )
    assert "1 of 62 lines hold a model's mark (<s>)" in caplog.text


def test_a_folder_needs_a_training_file(tmp_path):
    with pytest.raises(InputError, match="no training file"):
        own(tmp_path)


@given(st.lists(st.integers(1, 30), min_size=10, max_size=20))
def test_copies_of_a_sentence_never_cross_a_split(copies):
    lines = [f"sentence {i}" for i, count in enumerate(copies) for _ in range(count)]
    corpus = split_corpus("own", Texts(train=lines))
    splits = [corpus.train, corpus.valid, corpus.test]
    assert all(splits)
    assert sum(map(len, splits)) == len(lines)
    assert sum(len(set(split.sentences)) for split in splits) == len(copies)


def test_a_source_never_crosses_a_split():
    pairs = [Pair(f"source {i % 20}", f"reply {i}") for i in range(60)]
    corpus = split_corpus("own", Texts(train=pairs))
    assert not set(corpus.train.sources) & {*corpus.valid.sources, *corpus.test.sources}


def test_a_tiny_corpus_is_refused():
    with pytest.raises(InputError, match="too few"):
        split_corpus("own", Texts(train=["one", "two"] * 50))
