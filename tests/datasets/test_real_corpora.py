from collections import Counter, defaultdict

import pytest

from support import load_corpus, sentences
from textgen_bench import discover, read_lines, tokenise
from tgbench_datasets import files

pytestmark = pytest.mark.usefixtures("real_data")


def test_coco():
    corpus = load_corpus("coco")
    sizes = [len(part) for part in (corpus.train, corpus.valid, corpus.test, corpus.training_file)]
    assert sizes == [9000, 1000, 10_000, 10_000]
    assert not set(corpus.train.sentences) & set(corpus.valid.sentences)
    known = {word for sentence in corpus.training_file for word in sentence}
    unknown = Counter(word not in known for sentence in corpus.test.sentences for word in sentence)
    assert unknown[True] / unknown.total() == pytest.approx(0.038, abs=0.0005)


def test_cranfield():
    corpus = load_corpus("cranfield")
    documents, queries, judgments, _ = vars(corpus.collection).values()
    assert len(documents) == 1400
    assert [id for id, title in documents.items() if not title] == ["471", "995"]
    assert list(queries) == list(judgments) == [str(number) for number in range(1, 226)]
    assert "heat conduction" in queries["3"]
    assert not any("\r" in query for query in queries.values())
    assert sum(map(len, judgments.values())) == 1612
    assert judgments["1"]["184"] == 3
    assert (len(corpus.train), len(corpus.valid), len(corpus.test)) == (1461, 81, 81)


def test_the_tagger_keeps_our_tokens():
    tag = discover().taggers["spacy"].resolve()
    plain, hyphened, empty = tag(sentences("the dog is chasing a red ball.", "a well-lit room", ""))
    assert plain == ("DET", "NOUN", "AUX", "VERB", "DET", "ADJ", "NOUN", "PUNCT")
    assert (len(hyphened), empty) == (3, ())


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("emnlp-news-small", [16_000, 2000, 2000]),
        ("snli-small", [27_481, 1527, 1527]),
        ("squad-qg-small", [19_080, 1122, 2245]),
    ],
)
def test_no_sentence_or_source_crosses_a_split(name, sizes):
    corpus = load_corpus(name)
    splits = [s.sources or s.sentences for s in (corpus.train, corpus.valid, corpus.test)]
    assert list(map(len, splits)) == sizes
    assert sum(len(set(split)) for split in splits) == len(set().union(*splits))


def test_no_film_crosses_a_split():
    films_of = defaultdict(set)
    for file in (files.CORNELL_VALID, files.CORNELL_TEST):
        columns = (read_lines(file.fetch(), name) for name in ("movie_id", "line", "reply"))
        for film, *pair in zip(*columns, strict=True):
            films_of[tuple(map(tokenise, pair))].add(film)
    corpus = load_corpus("cornell-small")
    # A few stock exchanges are in several films, and so name none.
    known = {pair: film for pair, (film, *others) in films_of.items() if not others}
    splits = [
        {known[pair] for pair in zip(split.sources, split.sentences, strict=True) if pair in known}
        for split in (corpus.train, corpus.valid, corpus.test)
    ]
    assert min(map(len, splits)) > 1
    assert sum(map(len, splits)) == len(set().union(*splits)) == len(set(known.values()))
