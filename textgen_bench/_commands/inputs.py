"""Samples and real text, from a file, a dataset's name, a list, or a pandas Series or frame."""

import gzip
import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from textgen_bench._core.dataset import Labelled, Pair, Texts, as_written
from textgen_bench._core.errors import InputError
from textgen_bench._core.names import AnyPath
from textgen_bench._core.specs import DatasetSpec
from textgen_bench._data.files import (
    MAX_LINE_CHARACTERS,
    Source,
    form_of,
    read_labelled,
    read_rows,
    without_rows,
)
from textgen_bench._data.forms.columns import Columns
from textgen_bench._data.labels import class_names
from textgen_bench._data.opening import GZIP, Encodings
from textgen_bench._data.own_corpus import own_spec, paths_of
from textgen_bench._data.prompts import without_own_prompts
from textgen_bench._data.raw_outputs import clean_real_text, clean_samples, refuse_printed_values
from textgen_bench._data.tokeniser import TEXYGEN
from textgen_bench._plugins.choices import Choice, choose, choose_dataset, corpus_of
from textgen_bench._plugins.registry import Registry
from textgen_bench._store.corpora import corpus_checksum
from textgen_bench._store.disk import write_bytes
from textgen_bench._store.records import RECORD, SAMPLES, read_record
from textgen_bench._store.samples import Written, read_samples

AnyTexts: TypeAlias = AnyPath | Iterable[str] | Iterable[tuple[str, object]]
"""A file, as `PATH` or `PATH:COLUMN`, or the texts themselves, each perhaps with its label."""
AnyLabels: TypeAlias = str | Iterable[object] | None
"""The name of a file's or a frame's column, or a label for each text."""


class _File(NamedTuple):
    path: Path
    columns: Columns
    encoding: Encodings


@dataclass(frozen=True)
class Lines:
    name: str
    texts: list[str]
    numbers: list[int]
    """Each text's line in its file, or its place in its list, from 1."""
    labels: list[str] | None = None
    """Only an empty text may have an empty one."""
    before_cleaning: list[str] | None = None
    file: _File | None = None

    @property
    def raw(self) -> list[str]:
        """The texts as they stood in the input."""
        return self.before_cleaning or self.texts


def sample_lines(
    given: AnyTexts,
    encoding: Encodings = None,
    dataset: Choice[DatasetSpec] | None = None,
    keep_trailing: bool = False,
    labels: AnyLabels = None,
    prompts: Lines | None = None,
) -> Lines:
    """A generator's answers alone. A record's own samples need their `dataset`."""
    lines = _read(given, "samples", encoding, dataset, keep_trailing or bool(prompts), labels)
    texts = clean_samples(lines.texts, lines.name)
    if prompts:
        # Blank lines at the end are empty samples, as far as there are prompts for them.
        count = len(texts)
        while count > len(prompts.texts) and not lines.texts[count - 1].strip():
            count -= 1
        texts = without_own_prompts(texts[:count], prompts.texts, lines.name)
        labelled = lines.labels and lines.labels[:count]
        lines = replace(lines, numbers=lines.numbers[:count], labels=labelled)
    return replace(lines, texts=texts, before_cleaning=lines.texts[: len(texts)])


def lines_of(
    given: AnyTexts,
    role: str,
    encoding: Encodings = None,
    dataset: Choice[DatasetSpec] | None = None,
    keep_trailing: bool = False,
    labels: AnyLabels = None,
) -> Lines:
    """Real text or prompts. `role` names texts that come from no file."""
    lines = _read(given, role, encoding, dataset, keep_trailing, labels)
    texts = clean_real_text(lines.texts, lines.name)
    return replace(lines, texts=texts, before_cleaning=lines.texts)


def dataset_of(
    registry: Registry,
    given: AnyTexts | Texts,
    tokeniser: str | None,
    encoding: Encodings,
    labels: AnyLabels = None,
) -> Choice[DatasetSpec]:
    """Texts that are not split yet are split as a user's file is. Only a column labels them."""
    column = labels if isinstance(labels, str) else None
    if isinstance(given, str | os.PathLike):
        return choose_dataset(registry, os.fspath(given), "cpu", {}, tokeniser, encoding, column)
    if not isinstance(given, Texts):
        lines = lines_of(given, "corpus", labels=column)
        pairs = list(map(Labelled, lines.texts, lines.labels or ()))
        given = Texts(train=pairs or lines.texts)
    kind = next((k for k in (Pair, Labelled) if any(isinstance(e, k) for e in given.train)), str)
    spec = own_spec("corpus", given, kind)
    return choose(replace(spec, tokeniser=tokeniser or spec.tokeniser), "cpu", {})


def check_target(lines: Lines, target: AnyPath, inputs: Iterable[object] = ()) -> None:
    """Refuse a place for `write_kept`. Of `inputs`, those that are no paths are passed over."""
    target, own = Path(target).expanduser(), lines.file and lines.file.path
    given = (os.fspath(each) for each in inputs if isinstance(each, str | os.PathLike))
    for path in filter(None, [own, *(path for each in given for path in paths_of(each))]):
        if any(p.exists() and path.exists() and path.samefile(p) for p in (target, target.parent)):
            where = "in the input folder" if path.is_dir() else "the input"
            raise InputError(f"{target} is {where} {path}. Give another path for the kept rows.")
    if target.is_dir():
        raise InputError(f"{target} is a folder. Give the name of a file for the kept rows.")
    plain = ("", ".txt")
    if (
        own
        and (form := form_of(own)) != form_of(target)
        and not {form, form_of(target)} <= {*plain}
    ):
        raise InputError(
            f"{target}: the kept rows have the form of {own}. End the name with {form or '.txt'}"
        )
    if not own and form_of(target) not in (".csv", ".jsonl", *plain * (not lines.labels)):
        raise InputError(f"{target}: these rows come from no file. End the name with .csv")


def write_kept(
    lines: Lines, kept: Collection[int], target: AnyPath, inputs: Iterable[object] = ()
) -> int:
    """Write the rows of the texts at those places as the input has them, and count the rows.

    A row with several texts, such as a chat, stays only if all of them do.
    """
    check_target(lines, target, inputs)
    target, kept = Path(target).expanduser(), set(kept)
    gone = {number for place, number in enumerate(lines.numbers) if place not in kept}
    if lines.file:
        data = without_rows(*lines.file, gone)
    else:
        data = _as_file(lines, sorted(kept), form_of(target)).encode()
    write_bytes(target, gzip.compress(data) if target.suffix.lower() == GZIP else data)
    return len(set(lines.numbers) - gone)


def _as_file(lines: Lines, places: Sequence[int], form: str) -> str:
    import pandas

    columns = {"text": lines.raw, **({"label": lines.labels} if lines.labels else {})}
    frame = pandas.DataFrame(columns).iloc[list(places)]
    if form == ".csv":
        return frame.to_csv(index=False, lineterminator="\n")
    if form == ".jsonl":
        return frame.to_json(orient="records", lines=True, force_ascii=False)
    return "".join(" ".join(text.splitlines()) + "\n" for text in frame["text"])


def _read(
    given: AnyTexts,
    role: str,
    encoding: Encodings,
    dataset: Choice[DatasetSpec] | None,
    keep_trailing: bool,
    labels: AnyLabels,
) -> Lines:
    column = labels if isinstance(labels, str) else None
    if isinstance(given, str | os.PathLike):
        lines = _of_file(os.fspath(given), encoding, dataset, keep_trailing, column)
    else:
        lines = _in_memory(given, role, column)
    if labels is not None and column is None:
        lines = _with_labels(lines, labels)
    if role != "prompts":
        refuse_printed_values(lines.texts, lines.name)
    return lines


def _of_file(
    given: str,
    encoding: Encodings,
    dataset: Choice[DatasetSpec] | None,
    keep_trailing: bool,
    labels: str | None,
) -> Lines:
    path, column = source = Source.parse(given)
    if dataset and path.name == SAMPLES and path.with_name(RECORD).exists():
        stored = _of_record(path.parent, dataset)
        return Lines(given, stored, list(range(1, len(stored) + 1)))
    if labels is None:
        rows = read_rows(path, [column], encoding, keep_trailing=keep_trailing)
    else:
        rows = read_labelled(source, labels, encoding, keep_trailing=keep_trailing)
    return Lines(
        given,
        [cells[0] for _, cells in rows],
        [line for line, _ in rows],
        None if labels is None else [cells[1] for _, cells in rows],
        file=_File(path, [column] if labels is None else [column, labels], encoding),
    )


def _in_memory(given: Any, role: str, column: str | None) -> Lines:
    if column is not None and hasattr(given, "columns"):
        others = [name for name in given.columns if name != column]
        others = ["text"] if "text" in others else others
        if column not in given.columns or len(others) != 1:
            raise InputError(
                f"The {role} need a column {column!r}, and one other or one named 'text'. "
                f"They have {', '.join(map(repr, given.columns))}."
            )
        return _with_labels(_in_memory(given[others[0]], role, None), given[column])
    if (
        getattr(given, "ndim", 1) != 1
        or isinstance(given, dict | bytes)
        or not isinstance(given, Iterable)
    ):
        raise InputError(
            f"The {role} must be a list of strings, or one column such as frame['text']."
        )
    cells = _cells(given)
    if cells and all(type(cell) in (tuple, Labelled) and len(cell) == 2 for cell in cells):
        lines = _in_memory([text for text, _ in cells], role, None)
        return _with_labels(lines, [label for _, label in cells])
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
    if column is not None:
        raise InputError(
            f"The {role} have no column {column!r}. Give a DataFrame, or (text, label) pairs."
        )
    return Lines(role, texts, list(range(1, len(texts) + 1)))


def _cells(given: Any) -> list[Any]:
    # pandas has several values for a missing cell, and a Series knows them all.
    return list(
        given.astype(object).where(given.notna(), None) if hasattr(given, "notna") else given
    )


def _with_labels(lines: Lines, given: Iterable[object]) -> Lines:
    labels = class_names(_cells(given))
    if len(labels) != len(lines.texts):
        raise InputError(
            f"{lines.name}: {len(lines.texts):,} texts and {len(labels):,} labels. Give one each."
        )
    for number, text, label in zip(lines.numbers, lines.texts, labels, strict=True):
        if text.strip() and not label:
            raise InputError(f"{lines.name}: item {number} has no label. Label it or remove it.")
    return replace(lines, labels=labels)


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
