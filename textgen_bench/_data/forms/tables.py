"""CSV and TSV files."""

import csv
import io
import logging
from collections.abc import Iterator, Set
from pathlib import Path
from typing import NamedTuple

from textgen_bench._core.errors import InputError
from textgen_bench._data.forms.columns import Columns, NoColumnError, Numbered, position
from textgen_bench._data.forms.header import UNDIVIDED, Header, find_header
from textgen_bench._data.opening import MAX_FILE_BYTES

logger = logging.getLogger(__name__)


class _Row(NamedTuple):
    line: int
    last_line: int
    cells: list[str]


def table_rows(path: Path, text: str, columns: Columns, usual: str) -> Iterator[Numbered]:
    lines = _lines(text)
    if (header := find_header(path, lines, columns, usual)) is None:
        return
    rows, width = _rows(path, lines, header), len(header.names)
    places = [
        _only_column(path, header, rows, columns)
        if column is None
        else position(path, header.names, column, "its header has")
        for column in columns
    ]
    for line, _, cells in rows:
        if not "".join(cells).strip():
            yield line, []
        elif len(cells) <= max(places) or "".join(cells[width:]).strip():
            raise InputError(
                f"{path}: line {line} has {len(cells)} fields and the header has {width}. "
                f"Put quotes round any text that holds {header.delimiter!r}, "
                "and remove any line that is no row."
            )
        elif width > 1 and [cell.lstrip("\ufeff") for cell in cells] == header.names:
            logger.warning("%s: line %d repeats the header, and is left out.", path, line)
        else:
            yield line, [cells[place] for place in places]


def table_without(path: Path, text: str, columns: Columns, usual: str, gone: Set[int]) -> str:
    lines = _lines(text)
    header = find_header(path, lines, columns, usual)
    for row in _rows(path, lines, header) if header else ():
        if row.line in gone:
            lines[row.line - 1 : row.last_line] = [""] * (row.last_line - row.line + 1)
    return "".join(lines)


def _lines(text: str) -> list[str]:
    # The limit on length is for the columns that are read.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    return io.StringIO(text).readlines()


def _only_column(path: Path, header: Header, rows: list[_Row], columns: Columns) -> int:
    """Beside it there may be empty columns, and the unnamed row numbers of pandas or R."""
    taken = [position(path, header.names, c, "its header has") for c in columns if c is not None]
    free = [i for i, name in enumerate(header.names) if name.strip() and i not in taken]
    if taken and len(free) != 1:
        raise NoColumnError(path, None, header.names, "its header has")
    place = free[0] if free else 0
    rest = [i for i in range(len(header.names)) if i != place and i not in taken]
    for line, _, cells in rows if rest else ():
        others = "".join(cells[i] for i in rest if i < len(cells)).strip()
        if others and not others.isdecimal():
            raise NoColumnError(path, None, cells, f"line {line} has")
    return place


def _rows(path: Path, lines: list[str], header: Header) -> list[_Row]:
    """Quotes are CSV's, unless a TSV file is a whole table only when they are part of its text."""
    raw = _raw_rows(lines, header) if header.delimiter == "\t" else None
    try:
        rows = _quoted_rows(path, lines, header)
    except InputError:
        if raw is None:
            raise
        return raw
    width = len(header.names)
    if width == 1 and header.delimiter != "\t" and _are_divided_text(rows):
        return _rows(path, lines, header._replace(delimiter=UNDIVIDED))
    if raw is not None and width > 1 and _shape(raw) != _shape(rows):
        return raw
    joined = [row for row in rows if row.last_line > row.line]
    if joined and all(_may_be_rows(lines[r.line - 1 : r.last_line], header) for r in joined):
        logger.warning(
            "%s: the quote on line %d closes on line %d, so those lines are one row (%d such). "
            "If each is a row, put quotes round its text and double those within it.",
            *(path, joined[0].line, joined[0].last_line, len(joined)),
        )
    return rows


def _quoted_rows(path: Path, lines: list[str], header: Header) -> list[_Row]:
    # Strict, or an unclosed quote would silently swallow the rows after it.
    reader = csv.reader(
        lines[header.line :], delimiter=header.delimiter, skipinitialspace=True, strict=True
    )
    rows, line = [], header.line + 1
    try:
        for cells in reader:
            rows.append(_Row(line, header.line + reader.line_num, cells))
            line = rows[-1].last_line + 1
    except csv.Error as error:
        raise InputError(
            f"{path}: the row that starts on line {line} is not valid CSV ({error}). "
            "Put quotes round any text that holds a quote, and double those within it."
        ) from None
    return rows


def _raw_rows(lines: list[str], header: Header) -> list[_Row] | None:
    """None unless each line is a row, with the header's number of tabs."""
    rows = [
        _Row(number, number, line.rstrip("\n").split("\t"))
        for number, line in enumerate(lines[header.line :], header.line + 1)
    ]
    return rows if all(width == len(header.names) for _, width in _shape(rows)) else None


def _shape(rows: list[_Row]) -> list[tuple[int, int]]:
    return [(row.line, len(row.cells)) for row in rows if "".join(row.cells).strip()]


def _are_divided_text(rows: list[_Row]) -> bool:
    """With one column, commas need no quotes. Rows that all divide alike are several columns."""
    divided = any("".join(row.cells[1:]).strip() for row in rows)
    return divided and len({width for _, width in _shape(rows)}) > 1


def _may_be_rows(lines: list[str], header: Header) -> bool:
    counts = [line.count(header.delimiter) for line in lines if line.strip()]
    needed = len(header.names) - 1
    return min(counts) >= needed or (header.delimiter == "\t" and sum(counts) > needed)
