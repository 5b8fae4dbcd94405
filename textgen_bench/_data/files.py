"""Read users' files: lines of text, or columns of a table."""

import codecs
import io
import logging
import os
import re
from collections.abc import Iterable, Set
from pathlib import Path
from typing import NamedTuple

from textgen_bench._core.errors import InputError
from textgen_bench._data.forms.columnar import columnar_rows, columnar_without
from textgen_bench._data.forms.columns import (
    Columns,
    LabelColumn,
    NoColumnError,
    Numbered,
)
from textgen_bench._data.forms.json_values import json_rows, json_without
from textgen_bench._data.forms.plain import plain_rows
from textgen_bench._data.forms.sheets import sheet_rows, sheet_without
from textgen_bench._data.forms.tables import table_rows, table_without
from textgen_bench._data.labels import class_names
from textgen_bench._data.normal_form import normalise
from textgen_bench._data.opening import (
    GZIP,
    MAX_FILE_BYTES,
    Encodings,
    encoding_of,
    read_bytes,
    read_text,
)

__all__ = [
    "MAX_FILE_BYTES",
    "MAX_LINE_CHARACTERS",
    "SUFFIXES",
    "NoColumnError",
    "Source",
    "column_names",
    "ending",
    "read_lines",
    "read_rows",
    "read_text",
]

logger = logging.getLogger(__name__)

MAX_LINE_CHARACTERS = 20_000

_PARQUET, _XLSX = ".parquet", ".xlsx"
_COLUMNAR = (_PARQUET, ".arrow", ".feather")
BINARY = (*_COLUMNAR, _XLSX)
_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_FORMS = ("", ".txt", *_DELIMITERS, *_JSON_SUFFIXES, *BINARY)
SUFFIXES = (*_FORMS, *(form + GZIP for form in _FORMS))

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")


class Source(NamedTuple):
    path: Path
    column: str | None = None

    @classmethod
    def parse(cls, given: str | os.PathLike[str]) -> "Source":
        """`PATH` or `PATH:COLUMN`. Either part may hold a colon, so the file system decides."""
        text = os.path.expanduser(given)
        if not os.path.exists(text):
            for colon in reversed([i for i, character in enumerate(text) if character == ":"]):
                if os.path.exists(text[:colon]):
                    return cls(Path(text[:colon]), text[colon + 1 :])
        return cls(Path(text))


def ending(path: Path) -> str:
    """The one of `SUFFIXES` that says how to read it."""
    return max(filter(path.name.lower().endswith, SUFFIXES), key=len)


def form_of(path: Path) -> str:
    return ending(path).removesuffix(GZIP)


def read_lines(
    path: str | os.PathLike[str],
    column: str | None = None,
    *,
    encoding: Encodings = None,
    keep_trailing: bool = False,
) -> list[str]:
    """The lines of a text file, or a column of a CSV, TSV, JSON, Parquet, Arrow or xlsx file.

    The name's ending tells which, and `.gz` may follow it. A file with one column of text needs no
    `column`. That may be a path, such as `choices.0.text` or `messages.assistant`.
    Blank entries are kept, but for those at the end, unless `keep_trailing` is set.

    >>> import pathlib, tempfile, textgen_bench as tgb
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "samples.csv")
    ...     _ = path.write_text("id;text\\n1;It rained.\\n2;We left.\\n")
    ...     tgb.read_lines(path, "text")
    ['It rained.', 'We left.']
    """
    rows = read_rows(Path(path), [column], encoding, keep_trailing=keep_trailing)
    return [line for _, (line,) in rows]


def read_rows(
    path: Path, columns: Columns, encoding: Encodings = None, *, keep_trailing: bool = False
) -> list[Numbered]:
    """As `read_lines`, for several columns at once, and with the line on which each row starts.

    In a JSON list, Parquet or Arrow, that is the row's place, from 1. A chat may give several rows.
    """
    rows = []
    for number, cells in _rows(path, columns, encoding):
        if cells and max(map(len, cells)) > MAX_LINE_CHARACTERS:
            raise InputError(
                f"{path}: line {number} has more than {MAX_LINE_CHARACTERS:,} characters. "
                "Put one sentence or paragraph on each line."
            )
        rows.append((number, [_COLOUR_CODE.sub("", c) if "\x1b" in c else c for c in cells]))
    end = len(rows)
    while end and not any(map(normalise, rows[end - 1][1])):
        end -= 1
    if not end:
        raise InputError(f"{path}: it is empty. Give a file with text in its lines or rows.")
    if not keep_trailing:
        if lost := [number for number, cells in rows[end:] if cells]:
            logger.warning(
                "%s: %d rows at its end, from line %d, have no text and are left out.",
                *(path, len(lost), lost[0]),
            )
        del rows[end:]
    return [row if row[1] else (row[0], [""] * len(columns)) for row in rows]


def read_labelled(
    source: Source, labels: str, encoding: Encodings = None, *, keep_trailing: bool = False
) -> list[Numbered]:
    """As `read_rows`, with a text and its label in each row. A row with neither is no row."""
    path, column = source
    if column is not None and normalise(column) == normalise(labels):
        raise InputError(f"{path}: {labels!r} cannot be both the text and --labels. Name another.")
    rows = read_rows(path, [column, LabelColumn(labels)], encoding, keep_trailing=keep_trailing)
    if not keep_trailing:
        rows = [row for row in rows if "".join(row[1]).strip()]
    for (line, cells), label in zip(rows, class_names(row[1] for _, row in rows), strict=True):
        cells[1] = label
        if not cells[1] and cells[0].strip():
            raise InputError(f"{path}: line {line} has no {labels!r}. Label it or remove it.")
    return rows


def column_names(path: Path, encoding: Encodings = None) -> list[str]:
    """The names that an error about a missing column would list."""
    try:
        next(iter(_rows(path, ["\0"], encoding)), None)
    except NoColumnError as error:
        return error.names
    return []


def without_rows(path: Path, columns: Columns, encoding: Encodings, gone: Set[int]) -> bytes:
    """The file in its own form, less the rows that `read_rows` gave those numbers."""
    form = form_of(path)
    if form in _COLUMNAR:
        return columnar_without(path, form == _PARQUET, gone)
    if form == _XLSX:
        return sheet_without(path, columns, gone)
    text = read_text(path, encoding)
    if form in _DELIMITERS:
        text = table_without(path, text, columns, _DELIMITERS[form], gone)
    elif form in _JSON_SUFFIXES:
        text = json_without(path, text, columns, gone)
    else:
        text = "".join(line for n, line in enumerate(io.StringIO(text), 1) if n not in gone)
    # Excel needs the byte-order mark to read UTF-8.
    usual = "utf-8-sig" if read_bytes(path).startswith(codecs.BOM_UTF8) else "utf-8"
    return text.encode(encoding_of(path, encoding) or usual)


def _rows(path: Path, columns: Columns, encoding: Encodings) -> Iterable[Numbered]:
    form = form_of(path)
    if form in _COLUMNAR:
        return columnar_rows(path, form == _PARQUET, columns)
    if form == _XLSX:
        return sheet_rows(path, columns)
    text = read_text(path, encoding)
    if form in _DELIMITERS:
        return table_rows(path, text, columns, _DELIMITERS[form])
    if form in _JSON_SUFFIXES:
        return json_rows(path, text, columns)
    if named := [column for column in columns if column is not None]:
        given = "--labels" if isinstance(named[0], LabelColumn) else f":{named[0]}"
        raise InputError(
            f"{path}: only files that end in {', '.join(_FORMS[2:])} have columns. "
            f"Save it as one of those, or drop {given}."
        )
    return plain_rows(path, text)
