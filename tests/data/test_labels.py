"""Labels beside texts: read, split, stored and exported."""

import csv
import io
import json
from collections import Counter

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgen_bench as tgb
from support import SENTENCES, write
from textgen_bench import Labelled, Pair, Texts
from textgen_bench._commands.inputs import sample_lines
from textgen_bench._data.splitting import split_corpus
from textgen_bench._store.corpora import corpus_checksum, prepare_tokens, read_corpus, tokens_file

FRAME = pandas.DataFrame({"text": SENTENCES, "class": [n % 3 for n in range(len(SENTENCES))]})
LABELS = list(map(str, FRAME["class"]))


def of_sizes(sizes):
    return [
        Labelled(f"text {n} of {k}", f"c{k}") for k, size in enumerate(sizes) for n in range(size)
    ]


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.csv", lambda frame, path: frame.to_csv(path)),
        ("a.csv", lambda frame, path: frame.astype({"class": float}).to_csv(path, index=False)),
        ("a.csv:text", lambda frame, path: frame.assign(by="me").to_csv(path, sep=";")),
        ("a.jsonl", lambda frame, path: frame.to_json(path, orient="records", lines=True)),
        ("a.json", lambda frame, path: frame.to_json(path)),
        ("a.parquet", lambda frame, path: frame.to_parquet(path)),
        ("a.xlsx", lambda frame, path: frame.to_excel(path)),
    ],
)
def test_labels_read_the_same_in_every_form(name, save, tmp_path):
    save(FRAME, tmp_path / name.partition(":")[0])
    lines = sample_lines(tmp_path / name, labels="class")
    assert (lines.texts, lines.labels) == (SENTENCES, LABELS)


def test_a_blank_row_is_none_and_letter_case_makes_no_new_class(tmp_path):
    rows = ["text,class", "a,Card", ",", "b, card ", "", "c,card", ",fee"]
    lines = sample_lines(write(tmp_path / "a.csv", rows), labels="class")
    assert (lines.texts, lines.labels) == (["a", "b", "c", ""], ["card", "card", "card", "fee"])
    test = [Labelled("one", "C0"), Labelled("two", "C1")]
    assert split_corpus("own", Texts(train=of_sizes([9, 9]), test=test)).test.labels == ["c0", "c1"]


def test_labels_in_python():
    for samples, labels in [
        (FRAME, "class"),
        (FRAME["text"], FRAME["class"]),
        (zip(SENTENCES, FRAME["class"].to_numpy(), strict=True), None),
    ]:
        lines = sample_lines(samples, labels=labels)
        assert (lines.texts, lines.labels) == (SENTENCES, LABELS)
    with pytest.raises(tgb.InputError, match="60 texts and 2 labels"):
        sample_lines(SENTENCES, labels=["a", "b"])
    with pytest.raises(tgb.InputError, match="item 2 has no label"):
        sample_lines(["a", "b"], labels=pandas.Series([1, None]))


@pytest.mark.parametrize(
    ("name", "lines", "cause"),
    [
        ("a.csv", ["text,class", "a,1", "b,"], "line 3 has no 'class'"),
        ("a.csv", ["text,kind", "a,1"], "no column 'class'.*--labels"),
        ("a.csv", ["by,text,class", "me,a,1"], "name the column"),
        ("a.csv:class", ["text,class", "a,1"], "both the text and --labels"),
        ("a.txt", ["a"], "drop --labels"),
        ("a.jsonl", [json.dumps({"text": "a", "class": ["x", "y"]})], "several labels"),
    ],
)
def test_bad_labels_are_named(name, lines, cause, tmp_path):
    write(tmp_path / name.partition(":")[0], lines)
    with pytest.raises(tgb.InputError, match=cause):
        sample_lines(tmp_path / name, labels="class")


@given(st.lists(st.integers(3, 60), min_size=4, max_size=8))
def test_each_class_has_its_share_of_each_split(sizes):
    corpus = split_corpus("own", Texts(train=of_sizes(sizes)))
    for split in (corpus.valid, corpus.test):
        assert Counter(split.labels) == {
            f"c{k}": max(1, round(0.1 * n)) for k, n in enumerate(sizes)
        }
    for split in (corpus.train, corpus.valid, corpus.test):
        assert [f"c{text[-1]}" for text in split.sentences] == split.labels


def test_a_rare_class_stays_in_training_and_is_named(caplog):
    corpus = split_corpus("own", Texts(train=of_sizes([20, 1, 2])))
    assert set(corpus.train.labels) == {"c0", "c1", "c2"}
    assert "in the test split: 'c1'." in caplog.text
    assert "in the valid split: 'c1', 'c2'." in caplog.text
    split_corpus("own", Texts(train=of_sizes([20, 20]), test=of_sizes([1, 1, 1])))
    assert "in the train split: 'c2'." in caplog.text


def test_a_text_with_two_labels_stays_in_one_split():
    texts = of_sizes([30, 30])
    corpus = split_corpus("own", Texts(train=texts + [Labelled(t, "c0") for t, _ in texts[30:]]))
    assert not {*corpus.train.sentences} & {*corpus.valid.sentences, *corpus.test.sentences}


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (Texts(train=of_sizes([20])), "same label"),
        (Texts(train=of_sizes([1] * 20)), "each class several"),
        (Texts(train=of_sizes([20, 20]), test=["no label"]), "only some texts"),
    ],
)
def test_labels_that_make_no_classes_are_refused(texts, cause):
    with pytest.raises(tgb.InputError, match=cause):
        split_corpus("own", texts)


def test_labels_are_stored_and_are_part_of_the_checksum(tmp_path):
    texts = Texts(train=of_sizes([20, 20]))
    corpus = prepare_tokens(tmp_path / "a.json", "own", texts, "words", write=True)
    assert read_corpus(tmp_path / "a.json", None) == corpus and corpus.test.labels
    renamed = Texts(train=[Labelled(text, label.upper()) for text, label in texts.train])
    assert corpus_checksum(split_corpus("own", renamed, "words")) != corpus_checksum(corpus)
    pairs = Texts(train=[Pair(*each) for each in texts.train])
    assert tokens_file(pairs, "words") != tokens_file(texts, "words")


def test_a_labelled_split_is_exported_as_csv(tgbench, tmp_path):
    FRAME.to_csv(tmp_path / "a.csv", index=False)
    header, *rows = csv.reader(
        io.StringIO(tgbench(*"data export a.csv --labels class".split()).out)
    )
    assert header == ["text", "label"] and len(rows) == 6
    assert set(map(tuple, rows)) <= set(zip(SENTENCES, LABELS, strict=True))


def test_banking77_has_its_published_sizes(real_data):
    corpus = tgb.load_corpus("banking77")
    assert (len(corpus.train) + len(corpus.valid), len(corpus.test)) == (10_003, 3_080)
    for split in (corpus.train, corpus.valid, corpus.test):
        assert len({label for _, label in split}) == 77
