"""A dataset's texts, and the pinned files behind it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from textgen_bench._core.dataset import Examples, Labelled, Pair, Split, Texts, as_written
from textgen_bench._core.download import Download
from textgen_bench._core.errors import InputError, unknown_name
from textgen_bench._core.names import AnyPath
from textgen_bench._data.opening import Encodings
from textgen_bench._plugins.choices import choose_dataset, corpus_of
from textgen_bench._plugins.registry import discover


@dataclass(frozen=True, kw_only=True)
class DataFile:
    owner: str
    """The dataset or tagger that reads it."""
    name: str
    url: str
    path: Path | None
    problem: str | None = None


def data_files(
    names: Sequence[str] = (), *, fetch: bool = False, plugins: Sequence[str] = ()
) -> list[DataFile]:
    """The files of the named datasets and taggers, or of all. `fetch` downloads missing ones."""
    registry = discover(plugins)
    downloads: dict[str, list[Download]] = {}
    for specs in (registry.datasets, registry.taggers):
        for name, spec in specs.items():
            downloads.setdefault(name, []).extend(spec.downloads)
    for name in names:
        if name not in downloads:
            raise unknown_name("dataset or tagger", name, downloads)
    return [file for name in names or downloads for file in _files(name, downloads[name], fetch)]


def load_corpus(
    dataset: AnyPath,
    *,
    tokeniser: str | None = None,
    encoding: Encodings = None,
    labels: str | None = None,
    plugins: Sequence[AnyPath] = (),
) -> Texts:
    """The three splits as a run has them, each a list of strings, `Pair`s or `Labelled` texts.

    >>> import textgen_bench as tgb
    >>> corpus = tgb.load_corpus("scenes[size=200]")
    >>> len(corpus.train), len(corpus.valid), len(corpus.test)
    (200, 25, 25)
    """
    registry, name = discover(plugins), os.fspath(dataset)
    corpus = corpus_of(choose_dataset(registry, name, "cpu", {}, tokeniser, encoding, labels))
    train, valid, test = map(_examples, (corpus.train, corpus.valid, corpus.test))
    return Texts(train=train, valid=valid, test=test, collection=corpus.collection)


def _examples(split: Split) -> Examples:
    texts = list(map(as_written, split.sentences))
    if split.labels:
        return list(map(Labelled, texts, split.labels))
    return list(map(Pair, map(as_written, split.sources), texts)) if split.sources else texts


def _files(owner: str, downloads: Sequence[Download], fetch: bool) -> Iterator[DataFile]:
    for download in downloads:
        path, problem = None, None
        try:
            path = download.fetch() if fetch else download.find()
        except InputError as error:
            problem = str(error)
        yield DataFile(
            owner=owner, name=download.path, url=download.url, path=path, problem=problem
        )
