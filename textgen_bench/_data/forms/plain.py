"""Plain text, with one row on each line. Any other layout would score wrongly, so is refused."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

from textgen_bench._core.errors import InputError
from textgen_bench._data.forms.columns import Numbered
from textgen_bench._data.marks import is_mark, runs_over_lines

_LINES_LOOKED_AT = 20
_LONGEST_LOOKED_AT = 100_000
_HEADER = re.compile(r'(?:"?\w[\w .-]{0,30}"?)?(?:([,;])"?\w[\w .-]{0,30}"?)+')
_OPENS_JSON = re.compile(r'\s*(?:\[\s*(?:\{\s*)?|\{\s*)"(?:[^"\\\n]|\\.)*+"\s*[]:,]')

_LOGS = {
    re.compile(
        r"^[HD]-\d+\t-?(?:\d|inf)", re.MULTILINE
    ): "fairseq. Keep its outputs alone, as with: grep ^D- FILE | sort -V | cut -f3",
    re.compile(r"PRED \d+: .*\n.*PRED SCORE"): "OpenNMT. Give the file that -output names",
}
_BAR = r"(?:[-=*#_~+\u2014\u2500-\u257f] ?){3,}+"
_DIVIDER = re.compile(
    rf"{_BAR}(?:[\w /:#\[\]()]{{1,40}}{_BAR})?"
    rf"|(?:{_BAR}|#+ |\[|(?=sample|output|generat))[a-z #]{{0,30}}\d+(?: ?(?:/|of) ?\d+)?[\]:]?",
    re.IGNORECASE,
)
_LONGEST_DIVIDER = 250
_LINES_TO_A_TEXT = 200
_NUMBER = re.compile(r"\d+")
_AS_JSON = "Put each text on one line, or save each as a string in a .jsonl file."


def plain_rows(path: Path, text: str) -> Iterator[Numbered]:
    lines = text.removesuffix("\n").split("\n")
    if form := _other_form(text, lines):
        raise InputError(
            f"{path}: it looks like {form[0]}, and not one text to a line. End its name with "
            f"{form[1]}. If each line is a text, markup and all, save it as a string in .jsonl."
        )
    for log, maker in _LOGS.items():
        if log.search(text, 0, _LONGEST_LOOKED_AT):
            raise InputError(f"{path}: it is a log of {maker}")
    if number := runs_over_lines(lines):
        raise InputError(
            f"{path}: from line {number}, a model's reasoning or a chat's turn runs over "
            f"several lines. {_AS_JSON}"
        )
    if number := _first_divider(lines):
        raise InputError(
            f"{path}: lines such as line {number}, {' '.join(lines[number - 1].split())[:60]!r}, "
            f"separate its texts, which may run over several lines. Remove them. {_AS_JSON}"
        )
    return ((number, [line] if line.strip() else []) for number, line in enumerate(lines, 1))


def _first_divider(lines: list[str]) -> int | None:
    """A model may write a bar now and then. Dividers are alike, apart, and all through a file."""
    filled, alike = list(filter(None, map(str.strip, lines))), defaultdict(list)
    for place, line in enumerate(filled):
        if len(line) < _LONGEST_DIVIDER and (_DIVIDER.fullmatch(line) or is_mark(line)):
            alike[_NUMBER.sub("0", line)].append(place)
    for shape, places in alike.items():
        gaps = [b - a for a, b in pairwise([-1, *places, len(filled)])]
        # A model that writes nothing gives a lone mark, so that must stand between longer texts.
        is_apart = min(gaps[1:-1], default=max(gaps)) >= (3 if is_mark(shape) else 2)
        numbers = [int(n[0]) for place in places if (n := _NUMBER.search(filled[place]))]
        is_counted = numbers[:1] in ([0], [1]) and all(b == a + 1 for a, b in pairwise(numbers))
        is_regular = max(gaps) <= min(_LINES_TO_A_TEXT, 4 * len(filled) / len(places))
        is_enough = len(places) > (1 if len(filled) <= _LINES_LOOKED_AT else 2)
        opens_the_count = (
            is_counted and (len(places) > 1 or places == [0]) and gaps[0] < _LINES_TO_A_TEXT
        )
        if is_apart and (opens_the_count or (is_regular and is_enough)):
            return 1 + list(map(str.strip, lines)).index(filled[places[0]])
    return None


def _other_form(text: str, lines: list[str]) -> tuple[str, str] | None:
    filled = (line[:_LONGEST_LOOKED_AT] for line in lines if line.strip())
    top = list(islice(filled, _LINES_LOOKED_AT))
    if _OPENS_JSON.match(text) and all(line.strip()[:1] in '[]{}"' for line in top[:3]):
        return "JSON or JSON Lines", ".json or .jsonl"
    if len(top) < 2:
        return None
    if all(map(_is_json_string, top)):
        return "JSON Lines", ".jsonl"
    tabs = {line.count("\t") for line in top}
    if len(tabs) == 1 and all("\t" in line.strip() for line in top[1:]):
        return "a table with tabs", ".tsv"
    if header := _HEADER.fullmatch(top[0]):
        widths = [len(next(csv.reader([line], delimiter=header[1]))) for line in top]
        if widths.count(widths[0]) > 0.8 * len(widths):
            return "CSV", ".csv"
    return None


def _is_json_string(line: str) -> bool:
    try:
        return line.startswith('"') and isinstance(json.loads(line), str)
    except ValueError:
        return False
