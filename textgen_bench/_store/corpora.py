"""Tokens and tags, stored so that workers, and machines without NLTK or spaCy, can read them."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from pydantic import Field

from textgen_bench._core.dataset import (
    Collection,
    Corpus,
    Labelled,
    Sentence,
    Split,
    Tagger,
    Texts,
    as_written,
    with_text,
)
from textgen_bench._core.digests import digest
from textgen_bench._core.errors import TgbenchError
from textgen_bench._data.splitting import split_corpus
from textgen_bench._data.tokeniser import TEXYGEN, published_name, signature
from textgen_bench._store.disk import LenientReader, read_document, write_document
from textgen_bench._store.documents import Document

_SPLITS = ("train", "valid", "test")
_TEXYGEN_IN_FORMAT_1 = {"tokeniser": "nltk-word", "case": "folded", "unicode": "nfc"}
_reader = LenientReader(logging.getLogger(__name__).warning)


class _Tokens(Document):
    """Each sentence is its tokens joined by spaces, which no token holds."""

    sentences: dict[str, list[str]]
    sources: dict[str, list[str]]
    labels: dict[str, list[str]] = Field(default_factory=dict)
    valid_from_train: bool
    collection: Collection | None
    tokeniser: str = TEXYGEN
    written: dict[str, list[str]] = Field(default_factory=dict)
    """For each split, the sentences and then the sources as they were written."""
    from_format_1: bool = False

    @classmethod
    def of(cls, corpus: Corpus, with_written: bool = True) -> "_Tokens":
        splits = _splits(corpus)
        return cls(
            sentences={name: _joined(split.sentences) for name, split in splits.items()},
            sources={name: _joined(split.sources or ()) for name, split in splits.items()},
            labels={name: list(split.labels) for name, split in splits.items() if split.labels},
            valid_from_train=corpus.valid_from_train,
            collection=corpus.collection,
            tokeniser=corpus.tokeniser,
            written=_written(corpus) if with_written else {},
        )

    def corpus(self) -> Corpus:
        splits = {}
        for name, lines in self.sentences.items():
            both = _divided([*lines, *self.sources[name]])
            if self.written:
                both = list(map(with_text, both, self.written[name]))
            splits[name] = Split(
                both[: len(lines)], sources=both[len(lines) :] or None, labels=self.labels.get(name)
            )
        return Corpus(
            **splits,
            valid_from_train=self.valid_from_train,
            collection=self.collection,
            tokeniser=self.tokeniser,
        )


class _Tags(Document):
    tags: dict[str, list[str]]


def corpus_checksum(corpus: Corpus) -> str:
    """Of the tokens and labels. What the first corpora lacked is left out, so that theirs hold."""
    corpus = replace(corpus, tokeniser=published_name(corpus.tokeniser))
    left_out = {"written", "from_format_1", *["tokeniser"] * (corpus.tokeniser == TEXYGEN)}
    left_out |= set() if corpus.train.labels else {"labels"}
    return digest(_Tokens.of(corpus, with_written=False).model_dump(mode="json", exclude=left_out))


def written_checksum(corpus: Corpus) -> str:
    return digest(_written(corpus))


def tokens_file(texts: Texts, tokeniser: str) -> str:
    """Named after the raw text, so that it can be found without a tokeniser."""
    collection = texts.collection and asdict(texts.collection)
    splits = [
        list(s) if isinstance(s, Sequence) else s for s in (texts.train, texts.valid, texts.test)
    ]
    how = _TEXYGEN_IN_FORMAT_1 if tokeniser == TEXYGEN else signature(tokeniser)
    # In JSON, a text with its label looks like a pair.
    kind = ["labelled"] * any(isinstance(each, Labelled) for each in texts.train[:1])
    return f"corpora/tokens-{digest(splits, collection, how, *kind)}.json"


def began_in_format_1(path: Path) -> bool:
    stored = LenientReader().document(path, _Tokens)
    return stored is not None and (stored.from_format_1 or not stored.written)


def prepare_tokens(path: Path, name: str, texts: Texts, tokeniser: str, write: bool) -> Corpus:
    if (stored := _reader.document(path, _Tokens)) and stored.written:
        return stored.corpus()
    corpus = split_corpus(name, texts, tokeniser)
    if write:
        write_document(path, _Tokens.of(corpus).model_copy(update={"from_format_1": bool(stored)}))
    return corpus


def has_tags(path: Path) -> bool:
    return _reader.document(path, _Tags) is not None


def write_tags(path: Path, corpus: Corpus, tagger: Tagger) -> None:
    tags = {}
    for name, split in _splits(corpus).items():
        tags[name] = _joined(tagger(split.sentences))
        if list(map(len, _divided(tags[name]))) != list(map(len, split.sentences)):
            raise TgbenchError("A tagger must give one tag, without spaces, for each token.")
    write_document(path, _Tags(tags=tags))


def read_corpus(tokens: Path, tags: Path | None) -> Corpus:
    corpus = read_document(tokens, _Tokens).corpus()
    if tags is None:
        return corpus
    lines = read_document(tags, _Tags).tags
    train, valid, test = (replace(s, tags=_divided(lines[n])) for n, s in _splits(corpus).items())
    return replace(corpus, train=train, valid=valid, test=test)


def _splits(corpus: Corpus) -> dict[str, Split]:
    return {name: getattr(corpus, name) for name in _SPLITS}


def _written(corpus: Corpus) -> dict[str, list[str]]:
    return {
        name: list(map(as_written, [*split.sentences, *(split.sources or ())]))
        for name, split in _splits(corpus).items()
    }


def _joined(sentences: Sequence[Sentence]) -> list[str]:
    return [" ".join(sentence) for sentence in sentences]


def _divided(lines: Sequence[str]) -> list[Sentence]:
    return [tuple(line.split()) for line in lines]
