"""One board as plain text that fits a terminal."""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from textgen_bench._core.escaping import printable
from textgen_bench._leaderboard.columns import (
    MODEL,
    RANGE,
    RANK,
    SEEDS,
    TEMPERATURE,
    WEAKEST,
    Column,
    ranking_score,
)
from textgen_bench._leaderboard.key import Key, key_of, note_letters
from textgen_bench._leaderboard.row import Row

_GAP = "  "
_NARROWEST_NAMES = 12
_MOST_NAMED = 4
# Where a line may break, best first: between words, between options, within an option.
_BREAKS = ("(?= )", r"(?<=[,\[])", "(?<=[=/])")


def terminal_table(
    rows: Sequence[Row], columns: list[Column], width: int | None, keep_all: bool, key: Key
) -> str:
    """Columns that do not fit continue in further tables if `keep_all`, and are else named."""
    width, notes = width or sys.maxsize, note_letters(rows, key)
    if not keep_all and all(len(row.counted_seeds) < 2 for row in rows):
        columns = [column for column in columns if not column.is_fact(SEEDS)]
    ranks = [column for column in columns if column.is_fact(RANK, RANGE)]
    rest = [column for column in columns if not column.is_fact(RANK, RANGE, MODEL)]
    foremost = rest if keep_all else _by_importance(rest, rows)
    # However long the names are, they leave room for the widest column that must be shown.
    needed = sum(map(_span, ranks)) + max(map(_span, rest if keep_all else foremost[:1]), default=0)
    room = max(_NARROWEST_NAMES, min(_room_for_names(rows, width), width - needed))
    names = [*ranks, _models(rows, notes, room)]
    free = width + len(_GAP) - sum(map(_span, names))
    pages = _pages(foremost, free)
    if not keep_all:
        pages = [[column for column in rest if column in pages[0]]]
    shown = [column for page in pages for column in page]
    below = [
        *key_of(rows, [*names, *shown], key),
        *(f"({letter}) {note}" for note, letter in notes.items()),
        *_on_hidden([column.name for column in foremost if column not in shown]),
    ]
    blocks = [
        _paragraphs([rows[0].board], width),
        *("\n".join(_lines([*names, *page])) for page in pages),
        _paragraphs(below, width),
    ]
    return "\n\n".join(filter(None, blocks))


def _room_for_names(rows: Sequence[Row], width: int) -> int:
    """Two fifths of the width, or up to three if that keeps a name on one line."""
    sizes = (cell_len(row.model) + len(_GAP) for row in rows)
    return max([width * 2 // 5, *(size for size in sizes if size <= width * 3 // 5)])


def _by_importance(columns: list[Column], rows: Sequence[Row]) -> list[Column]:
    """The ranking score, the plots' axes, and then a score of each family before a second one."""
    about = rows[0].about
    axes = [*about.roles["quality"][:1], *about.roles["variety"][:1]]
    first = [ranking_score(rows), TEMPERATURE, SEEDS, *axes, WEAKEST]
    leading = [column for name in dict.fromkeys(first) for column in columns if column.name == name]
    families = {about.stem(column.name) for column in leading}
    seconds: list[Column] = []
    for column in columns:
        if column.name not in first:
            (seconds if about.stem(column.name) in families else leading).append(column)
            families.add(about.stem(column.name))
    return leading + seconds


def _pages(columns: list[Column], free: int) -> list[list[Column]]:
    pages: list[list[Column]] = [[]]
    for column in columns:
        if pages[-1] and sum(map(_span, [*pages[-1], column])) > free:
            pages.append([])
        pages[-1].append(column)
    return pages


def _models(rows: Sequence[Row], notes: dict[str, str], room: int) -> Column:
    """Notes and flags follow the name, where short names leave space for them anyway."""
    cells = []
    for row in rows:
        own = ",".join(notes[note] for note in row.all_notes if notes)
        letters = f" ({own})" if own else ""
        flags = "".join(f" !{flag}" for flag in row.flags)
        cells.append("\n".join(_wrapped(row.model + letters + flags, room)))
    return Column(MODEL, cells)


def _on_hidden(names: list[str]) -> Iterator[str]:
    if names:
        more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
        yield (
            f"No room for {', '.join(names[:_MOST_NAMED])}{more}. "
            "See `tgbench leaderboard --all-scores`, or choose with --columns."
        )


def _width(column: Column) -> int:
    texts = [printable(column.header), *column.cells]
    return max(cell_len(line) for text in texts for line in text.split("\n"))


def _span(column: Column) -> int:
    return _width(column) + len(_GAP)


def _lines(columns: list[Column]) -> Iterator[str]:
    widths = list(map(_width, columns))
    stacks = [
        [printable(column.header), "-" * width, *column.cells]
        for column, width in zip(columns, widths, strict=True)
    ]
    for cells in zip(*stacks, strict=True):
        for texts in zip_longest(*(cell.split("\n") for cell in cells), fillvalue=""):
            yield _GAP.join(map(_padded, texts, widths, columns)).rstrip()


def _padded(text: str, width: int, column: Column) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if column.is_count else text + padding


def _paragraphs(texts: list[str], width: int) -> str:
    return "\n".join(line for text in texts for line in _wrapped(text, width))


def _wrapped(text: str, width: int) -> list[str]:
    """By cells, since a CJK character takes two. Later lines are indented."""
    lines = [""]
    for piece in _pieces(printable(text), max(2, width - len(_GAP))):
        if cell_len(lines[-1] + piece) <= width:
            lines[-1] += piece
        else:
            lines.append(_GAP + piece.lstrip())
    return lines


def _pieces(text: str, longest: int, breaks: Sequence[str] = _BREAKS) -> Iterator[str]:
    for piece in re.split(breaks[0], text) if breaks else chop_cells(text, longest):
        if breaks and cell_len(piece.lstrip()) > longest:
            yield from _pieces(piece, longest, breaks[1:])
        else:
            yield piece
