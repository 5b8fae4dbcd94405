"""Where a table's header is, and what separates its cells."""

import csv
import logging
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from textgen_bench._data.forms.columns import Columns, NoColumnError
from textgen_bench._data.normal_form import normalise

logger = logging.getLogger(__name__)

UNDIVIDED = "\x1f"
"""The delimiter of a table with one column, in whose text a comma is a comma."""
BETWEEN_CELLS = "\x1e"
"""The delimiter of a table whose cells are known, as a spreadsheet's are."""

LINES_SEARCHED = 30
_EXCELS_HINT = re.compile(r'"?sep=([^\w"])"?[,;\t]*', re.IGNORECASE)
# Before a space only a few words will do, since "Great content" is a sample and no name.
USUAL_NAME = re.compile(
    r"(?:[a-z]+_|(?:generated|synthetic|model|real|output|sample|full|raw|review)[ -])?"
    r"(?:text|sentence|sample|output|generation|generated|prediction|hypothesis|reference"
    r"|response|completion|caption|content|review|summary|line|answer|target|source)s?|0"
)


class Header(NamedTuple):
    line: int
    """Rows start after it. It is 0 if they start the file."""
    names: list[str]
    delimiter: str


def find_header(path: Path, lines: list[str], columns: Columns, usual: str) -> Header | None:
    """None if the file is blank. `usual` is the delimiter that the file's name suggests."""
    numbered = ((n, line) for n, line in enumerate(lines, 1) if line.strip(f' \t,;"\n{usual}'))
    top = list(islice(numbered, LINES_SEARCHED))
    delimiters = usual if usual == BETWEEN_CELLS else "".join(dict.fromkeys(f"{usual},;\t|"))
    if top and (hint := _EXCELS_HINT.fullmatch(top[0][1].strip(" \n"))):
        top, delimiters = top[1:], hint[1]
    if not top:
        return None
    readings = [list(_readings(lines, number, delimiters)) for number, _ in top]
    named = [column for column in columns if column is not None]
    header = _naming(readings, named) if named else _of_one_column(path, readings)
    if header is None:
        shown = _of_a_table(readings) or readings[0][0]
        where = "its first row has" if shown.line == top[0][0] else f"line {shown.line} has"
        known = set(map(normalise, shown.names))
        missing = next((name for name in named if normalise(name) not in known), None)
        raise NoColumnError(path, missing, shown.names, where)
    if header.line > top[0][0]:
        logger.warning(
            "%s: line %d is its header, so what is above is left out.", path, header.line
        )
    return header


def _readings(lines: list[str], number: int, delimiters: str) -> Iterator[Header]:
    """Spreadsheets separate by semicolons in many locales, so the commonest sign is tried first."""
    counts = {each: lines[number - 1].count(each) * (each != "|") for each in delimiters}
    for delimiter in sorted(delimiters, key=lambda each: -counts[each]):
        below = lines[number - 1 : number + LINES_SEARCHED]
        reader = csv.reader(below, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            names = next(reader)
            yield Header(number + reader.line_num - 1, names, delimiter)
        except csv.Error:
            yield Header(number, below[0].rstrip("\n").split(delimiter), delimiter)


def _filled(header: Header) -> int:
    return sum(bool(name.strip()) for name in header.names)


def _naming(readings: list[list[Header]], columns: list[str]) -> Header | None:
    wanted = set(map(normalise, columns))
    for place, ways in enumerate(readings):
        for way in (way for way in ways if wanted <= set(map(normalise, way.names))):
            if place == 0 or _filled(way) == 1:
                return way
            # Under a row as wide as itself, it is a row that happens to hold the name.
            above = next(w for w in readings[place - 1] if w.delimiter == way.delimiter)
            if above.line < way.line - 1 or _filled(above) != _filled(way):
                return way
    return None


def _of_a_table(readings: list[list[Header]]) -> Header | None:
    """The first of a run of equally wide rows, with several columns, that reaches to the end."""
    for delimiter in (way.delimiter for way in readings[-1]):
        rows = [next(w for w in ways if w.delimiter == delimiter) for ways in readings]
        wide = [row for row in rows if len(row.names) == len(rows[-1].names) and _filled(row) > 1]
        if len(wide) > 1 and wide == rows[-len(wide) :] and len(wide) * 2 >= len(rows):
            return wide[0]
    return None


def _of_one_column(path: Path, readings: list[list[Header]]) -> Header | None:
    first = readings[0][0]
    if _filled(first) == 1 and len(first.names) > 1:
        return first
    if len(first.names) > 1 or _of_a_table(readings):
        return None
    single = [ways[0] for ways in readings[:3] if len(ways[0].names) == 1]
    if usual := [row for row in single if USUAL_NAME.fullmatch(normalise(row.names[0]))]:
        # A title such as "Our samples" may stand above the name.
        return min(usual, key=lambda row: " " in row.names[0].strip())
    is_name = re.fullmatch(r"\w{1,30}", first.names[0].strip())
    logger.warning(
        "%s: line %d, %r, is read as %s.",
        *(path, first.line, first.names[0][:40]),
        "the column's name. If it is text, put a line `text` above it"
        if is_name
        else f"text. If it names the column, give it as {path}:NAME",
    )
    return first if is_name else Header(0, [""], first.delimiter)
