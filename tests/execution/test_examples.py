"""What a record shows of a model at work, and how a finished cell gains what it lacks."""

from pathlib import Path

import textgen_bench as tgb
from support import scorer_of, sentences
from textgen_bench._execution.examples import examples_of
from textgen_bench._store.disk import read_document, write_document
from textgen_bench._store.documents import Measured, PageExamples, StoredExample
from textgen_bench._store.records import RECORD, read_record, record_folders
from toy_plugin import Overlap


def corpus_of(pairs, collection=None):
    sources, targets = (sentences(*side) for side in zip(*pairs, strict=True))
    split = tgb.Split(targets, sources=sources)
    return tgb.Corpus(train=split, valid=split, test=split, collection=collection)


def test_a_retrieved_document_is_shown_by_its_number_and_the_words_of_the_query():
    documents = {"7": "secret plans", "8": "the Red fox hid", "9": "a quick red fox jumps"}
    corpus = corpus_of([("a", "b")], tgb.Collection(documents=documents, queries={}, judgments={}))
    model, query = Overlap(tgb.Options()), "quick and red fox cubs"
    (example,) = examples_of(model, scorer_of(corpus, "retrieval"), None, [query]).examples
    assert query in example.title
    assert list(zip(example.labels, example.texts, strict=True)) == [
        ("1. document 9, of length 5", "Has 3 of the query's 5 words. Lacks: and, cubs"),
        ("2. document 8, of length 4", "Has 2 of the query's 5 words. Lacks: quick, and, cubs"),
        (
            "3. document 7, of length 2",
            "Has 0 of the query's 5 words. Lacks: quick, and, red, fox, cubs",
        ),
    ]


def test_a_stock_reply_is_shown_and_a_rare_or_long_one_is_withheld():
    long = "one two three four five six seven eight"
    pairs = [("a", "meet me at noon")] * 3 + [(s, t) for s in "bcd" for t in ("no .", long)]

    class Talker:
        def respond(self, sources, seed):
            return ["no ."] if seed is None else ["meet me at noon", "no .", "no .", long, "new"]

    (example,) = examples_of(
        Talker(), scorer_of(corpus_of(pairs), "conditional"), None, ["well?"]
    ).examples
    assert list(zip(example.labels, example.texts, strict=True)) == [
        ("likeliest, and 2 of 5 draws", "no ."),
        ("1 of 5 draws; the 4-word text of train line 3", None),
        ("1 of 5 draws; the 8-word text of train line 9", None),
        ("1 of 5 draws", "new"),
    ]


def test_a_repeated_run_renews_an_earlier_edition_with_no_training(tgbench):
    grid = tgb.Grid(
        models="ngram,echo",
        datasets="scenes[size=200],scenes-pairs[size=200]",
        metrics="distinct,corpus-bleu",
        preset="quick",
    )

    def statuses():
        return {cell.status for cell in tgb.run(grid, jobs=1, progress=False).cells}

    def stored():
        return {path: read_record(path) for path in record_folders(Path("runs"))}

    def untouchable():
        patterns = ("*/fit.json", "*/samples/*", "*/scores/distinct*")
        return {f: f.stat().st_mtime_ns for p in patterns for f in Path("runs/cells").glob(p)}

    statuses()
    whole, files = stored(), untouchable()
    assert any(record.diagnosis is not None for record in whole.values())
    assert any(record.showing.examples and record.resamples for record in whole.values())
    lacking = {"edition": 0, "intervals": {}, "resamples": {}}
    for path, record in whole.items():
        old = [StoredExample(title="Drawn replies", texts=[None])] * bool(record.showing.examples)
        changes = lacking | {"diagnosis": None, "showing": PageExamples(examples=old)}
        write_document(path / RECORD, record.model_copy(update=changes))
    for path in Path("runs/cells").glob("*/scores/corpus-bleu*"):
        write_document(path, read_document(path, Measured).model_copy(update=lacking))

    assert (statuses(), statuses()) == ({"done"}, {"cached"})
    assert untouchable() == files
    for path, record in stored().items():
        assert record.model_copy(update={"created": whole[path].created}) == whole[path]
