from collections import Counter

import pytest

from support import load_corpus, sentences
from textgen_bench import discover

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


def test_no_news_sentence_crosses_a_split():
    corpus = load_corpus("emnlp-news-small")
    splits = [corpus.train.sentences, corpus.valid.sentences, corpus.test.sentences]
    assert list(map(len, splits)) == [16_000, 2000, 2000]
    assert sum(len(set(split)) for split in splits) == len(set().union(*splits))
