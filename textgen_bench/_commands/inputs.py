"""Samples and real text, from a file, a dataset's name, a list or a pandas Series."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

from textgen_bench._core.dataset import Dataset, Texts, as_written
from textgen_bench._core.errors import InputError
from textgen_bench._core.names import AnyPath
from textgen_bench._core.options import Options
from textgen_bench._core.specs import DatasetSpec
from textgen_bench._data.files import MAX_LINE_CHARACTERS, Source, read_rows
from textgen_bench._data.tokeniser import FOR_OWN_TEXT, TEXYGEN
from textgen_bench._plugins.choices import Choice, choose, choose_dataset, corpus_of
from textgen_bench._plugins.registry import Registry
from textgen_bench._store.corpora import corpus_checksum
from textgen_bench._store.records import RECORD, SAMPLES, read_record
from textgen_bench._store.samples import Written, read_samples

AnyTexts: TypeAlias = AnyPath | Iterable[str]
"""A file, as `PATH` or `PATH:COLUMN`, or the texts themselves."""


@dataclass(frozen=True)
class Lines:
    name: str
    texts: list[str]
    numbers: list[int]
    """Each text's line in its file, or its place in its list, from 1."""


def lines_of(
    given: AnyTexts,
    role: str,
    encoding: str | None = None,
    dataset: Choice[DatasetSpec] | None = None,
    keep_trailing: bool = False,
) -> Lines:
    """`role` names texts that come from no file. A record's own samples need their `dataset`."""
    if isinstance(given, str | os.PathLike):
        path, column = Source.parse(given)
        if dataset and path.name == SAMPLES and path.with_name(RECORD).exists():
            stored = _of_record(path.parent, dataset)
            return Lines(os.fspath(given), stored, list(range(1, len(stored) + 1)))
        rows = read_rows(path, [column], encoding, keep_trailing=keep_trailing)
        return Lines(os.fspath(given), [text for _, (text,) in rows], [line for line, _ in rows])
    if (
        getattr(given, "ndim", 1) != 1
        or isinstance(given, dict | bytes)
        or not isinstance(given, Iterable)
    ):
        raise InputError(
            f"The {role} must be a list of strings, or one column such as frame['text']."
        )
    # pandas has several values for a missing cell, and a Series knows them all.
    cells = given.astype(object).where(given.notna(), None) if hasattr(given, "notna") else given  # type: ignore[attr-defined]
    texts = ["" if text is None else text for text in cells]
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise InputError(
                f"Item {number} of the {role} is a {type(text).__name__}. Give strings."
            )
        if len(text) > MAX_LINE_CHARACTERS:
            raise InputError(
                f"Item {number} of the {role} passes {MAX_LINE_CHARACTERS:,} characters. Split it."
            )
    if not any(text.strip() for text in texts):
        raise InputError(f"The {role} hold no text. Give some strings.")
    return Lines(role, texts, list(range(1, len(texts) + 1)))


def dataset_of(
    registry: Registry, given: AnyTexts | Texts, tokeniser: str | None, encoding: str | None
) -> Choice[DatasetSpec]:
    """Texts that are not split yet are split as a user's file is."""
    if isinstance(given, str | os.PathLike):
        return choose_dataset(registry, os.fspath(given), "cpu", {}, tokeniser, encoding)
    texts = given if isinstance(given, Texts) else Texts(train=lines_of(given, "corpus").texts)
    is_paired = not all(isinstance(each, str) for each in texts.train)
    spec = DatasetSpec(
        name="corpus",
        load=partial(_InMemory, texts),
        tasks=["conditional" if is_paired else "generation"],
        tokeniser=tokeniser or FOR_OWN_TEXT,
    )
    return choose(spec, "cpu", {})


def _of_record(folder: Path, dataset: Choice[DatasetSpec]) -> list[str]:
    record, corpus = read_record(folder), corpus_of(dataset)
    if record.data != corpus_checksum(corpus):
        raise InputError(
            f"{folder / SAMPLES} points into {record.dataset}, with the tokeniser "
            f"{record.tokeniser or TEXYGEN}. Give that as --dataset."
        )
    return [
        each.text if isinstance(each, Written) else as_written(each.sentence(corpus))
        for each in read_samples(folder)
    ]


class _InMemory(Dataset[Options]):
    def __init__(self, texts: Texts, options: Options) -> None:
        super().__init__(options)
        self._texts = texts

    def load(self) -> Texts:
        return self._texts
