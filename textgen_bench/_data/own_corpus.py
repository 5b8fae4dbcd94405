"""A user's own corpus, given by path, as a dataset."""

import logging
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from textgen_bench._core.dataset import Dataset, Examples, Labelled, Pair, Texts
from textgen_bench._core.errors import InputError
from textgen_bench._core.names import DEFAULT_TASK
from textgen_bench._core.options import Options
from textgen_bench._core.specs import DatasetSpec
from textgen_bench._data.files import (
    BINARY,
    NoColumnError,
    Source,
    ending,
    read_labelled,
    read_lines,
    read_rows,
)
from textgen_bench._data.forms.columns import Numbered
from textgen_bench._data.normal_form import normalise
from textgen_bench._data.opening import GZIP, Encodings
from textgen_bench._data.raw_outputs import clean_real_text, refuse_printed_values
from textgen_bench._data.samples import warn_of_marks
from textgen_bench._data.tokeniser import FOR_OWN_TEXT

logger = logging.getLogger(__name__)

Read = Callable[[str], Examples | None]
"""From a split's name to its examples, if it has a file."""

_STEMS = {
    "train": ("train", "training"),
    "valid": ("valid", "validation", "val", "dev"),
    "test": ("test",),
}
_TASKS: dict[type, str] = {str: DEFAULT_TASK, Pair: "conditional", Labelled: "labelled"}
_NOT_DATA = (".", "readme", "license", "licence", "__macosx")


def own_corpus(given: str, encoding: Encodings = None, labels: str | None = None) -> DatasetSpec:
    """`PATH[:COLUMN]` has sentences. `PATH:SOURCE+TARGET` and `PATH+PATH` have pairs."""
    source = Source.parse(given)
    read: Read
    if sides := _two_paths(given):
        name, read = "+".join(map(_name, sides)), partial(_aligned, *sides, encoding)
    elif source.column and "+" in source.column:
        name, read = _name(source), partial(_two_columns, source.path, source.column, encoding)
    elif labels is not None:
        return own_spec(_name(source), partial(_labelled, source, labels, encoding), Labelled)
    else:
        return own_spec(_name(source), partial(_sentences, source, encoding), str)
    if labels is not None:
        raise InputError(f"{given} has pairs, which take no labels. Drop --labels.")
    return own_spec(name, read, Pair)


def own_spec(name: str, read: Read | Texts, kind: type) -> DatasetSpec:
    """`kind` is that of its examples."""
    return DatasetSpec(
        name=name, load=partial(_Own, read), tasks=[_TASKS[kind]], tokeniser=FOR_OWN_TEXT
    )


def names_a_path(given: str) -> bool:
    return bool(os.path.exists(Source.parse(given).path) or _two_paths(given))


def paths_of(given: str) -> list[Path]:
    return [source.path for source in _two_paths(given) or [Source.parse(given)]]


def numbered_texts(
    given: str, encoding: Encodings = None, labels: str | None = None
) -> dict[Source, list[Numbered]]:
    """Every row of an own corpus with its line, by file. A row of pairs has its target last."""
    found = {}
    for path, column in _two_paths(given) or [Source.parse(given)]:
        columns: Sequence[str | None] = column.split("+", 1) if column else [None]
        for file in _files_of(path).values():
            source = Source(file, column)
            if labels is None:
                rows = read_rows(file, columns, encoding)
            else:
                rows = [(line, row[:1]) for line, row in read_labelled(source, labels, encoding)]
            sides = (clean_real_text(side) for side in zip(*(row for _, row in rows), strict=True))
            cleaned = zip(rows, zip(*sides, strict=True), strict=True)
            found[source] = [(line, list(row)) for (line, _), row in cleaned]
    return found


def _two_paths(given: str) -> tuple[Source, Source] | None:
    """A name may hold a plus, so the file system decides. A missing second file is named later."""
    if os.path.exists(Source.parse(given).path):
        return None
    for plus in (place for place, character in enumerate(given) if character == "+"):
        first, second = Source.parse(given[:plus]), Source.parse(given[plus + 1 :])
        if 0 < plus < len(given) - 1 and os.path.exists(first.path):
            return first, second
    return None


def _name(source: Source) -> str:
    """It leaves the folders out, because records get published."""
    return source.path.resolve().name + (f":{source.column}" if source.column else "")


class _Own(Dataset[Options]):
    def __init__(self, read: Read | Texts, options: Options) -> None:
        super().__init__(options)
        self._read = read

    def load(self) -> Texts:
        if isinstance(self._read, Texts):
            return self._read
        train, valid, test = map(self._read, _STEMS)
        return Texts(train=train or [], valid=valid or Texts.valid, test=test or Texts.test)


def _sentences(
    source: Source, encoding: Encodings, split: str, are_sources: bool = False
) -> list[str] | None:
    if (file := _file_of(source.path, split)) is None:
        return None
    try:
        lines = read_lines(file, source.column, encoding=encoding)
    except NoColumnError as error:
        raise InputError(f"{error}, or for pairs as {source.path}:SOURCE+TARGET") from None
    return clean_real_text(lines, str(file)) if are_sources else _checked(lines, file)


def _labelled(source: Source, labels: str, encoding: Encodings, split: str) -> Examples | None:
    if (file := _file_of(source.path, split)) is None:
        return None
    rows = [row for _, row in read_labelled(Source(file, source.column), labels, encoding)]
    return list(map(Labelled, _checked([text for text, _ in rows], file), (row[1] for row in rows)))


def _checked(texts: list[str], file: Path) -> list[str]:
    """Of the texts that a model is to write. A source may be a list, or hold marks."""
    refuse_printed_values(texts, str(file))
    warn_of_marks(texts, str(file))
    return clean_real_text(texts, str(file))


def _two_columns(path: Path, columns: str, encoding: Encodings, split: str) -> list[Pair] | None:
    if (file := _file_of(path, split)) is None:
        return None
    try:
        rows = read_rows(file, columns.split("+", 1), encoding)
    except NoColumnError as error:
        raise InputError(f"{error.cause} Name two of them, as in {path}:SOURCE+TARGET") from None
    sources = clean_real_text([source for _, (source, _) in rows], str(file))
    pairs = zip(sources, _checked([target for _, (_, target) in rows], file), strict=True)
    return _pairs(list(zip((line for line, _ in rows), pairs, strict=True)), str(file))


def _aligned(
    sources: Source, targets: Source, encoding: Encodings, split: str
) -> list[Pair] | None:
    first = _sentences(sources, encoding, split, are_sources=True) or []
    second = _sentences(targets, encoding, split) or []
    if len(first) != len(second):
        one, other = (_files_of(side.path).get(split, side.path) for side in (sources, targets))
        raise InputError(
            f"{one} has {len(first):,} {split} lines and {other} has {len(second):,}. "
            "Give each source a target on the same line."
        )
    rows = list(enumerate(zip(first, second, strict=True), 1))
    return _pairs(rows, f"{sources.path} and {targets.path}") or None


def _pairs(rows: Sequence[tuple[int, Sequence[str]]], origin: str) -> list[Pair]:
    if halves := [line for line, sides in rows if sum(bool(normalise(s)) for s in sides) == 1]:
        logger.warning(
            "%s: %d pairs lack a source or a target, and are left out. The first is on line %d.",
            *(origin, len(halves), halves[0]),
        )
    return [Pair(*sides) for _, sides in rows]


def _file_of(path: Path, split: str) -> Path | None:
    files = _files_of(path)
    if split == "train" and path.is_dir():
        unused = [
            file.name
            for file in sorted(path.iterdir())
            if file not in files.values() and not file.name.lower().startswith(_NOT_DATA)
        ]
        listed = ", ".join(unused[:10]) + (f" and {len(unused) - 10} more" * (len(unused) > 10))
        if split not in files:
            raise InputError(
                f"{path}: no training file{f' among {listed}' * bool(unused)}. "
                "Add train.txt; valid.txt and test.txt are optional."
            )
        if unused:
            logger.warning(
                "%s: not used: %s. Splits are the files named train, valid and test, "
                "and a missing one is held out of train.",
                *(path, listed),
            )
    return files.get(split)


def _files_of(path: Path) -> dict[str, Path]:
    """By split."""
    if not path.is_dir():
        return {"train": path}
    try:
        present = sorted(path.iterdir())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give a readable folder.") from None
    return {split: file for split in _STEMS if (file := _split_file(path, present, split))}


def _split_file(folder: Path, present: list[Path], split: str) -> Path | None:
    found = [
        file for file in present if file.name.lower().removesuffix(ending(file)) in _STEMS[split]
    ]
    # Unpacking or converting a file often leaves the original beside it.
    found = [file for file in found if not ending(file).endswith((GZIP, *BINARY))] or found
    if len(found) > 1:
        names = " and ".join(file.name for file in found)
        raise InputError(f"{folder}: {names} could each be the {split} split. Keep one.")
    return found[0] if found else None
