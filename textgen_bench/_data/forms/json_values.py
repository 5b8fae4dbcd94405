"""JSON Lines and JSON, whose rows are strings, objects or chats."""

import json
import re
from collections.abc import Iterator, Set
from itertools import chain, islice
from pathlib import Path

from textgen_bench._core.errors import InputError
from textgen_bench._data.forms.columns import Columns, NoColumnError, Numbered
from textgen_bench._data.forms.nested import is_chat, nested_rows, starts_path
from textgen_bench._data.opening import check_rows

_BETWEEN_VALUES = re.compile(r"[\s\ufeff]*")


def json_rows(path: Path, text: str, columns: Columns) -> Iterator[Numbered]:
    """The rows of a list are numbered by their place in it, since one line may hold them all."""
    # An empty object takes 3 bytes in a file and 70 in memory.
    check_rows(path, (text.count("{") + text.count("[")) // 2)
    values = ((line, value) for line, value, _ in _values(path, text))
    first = list(islice(values, 2))
    if len(first) == 1 and (items := _items(path, first[0][1], columns)) is not None:
        check_rows(path, len(items))
        return nested_rows(path, enumerate(items, 1), columns, "item")
    return nested_rows(path, chain(first, values), columns, "line")


def json_without(path: Path, text: str, columns: Columns, gone: Set[int]) -> str:
    values = list(_values(path, text))
    if len(values) != 1 or (items := _items(path, whole := values[0][1], columns)) is None:
        return "".join(f"{text[span]}\n" for line, _, span in values if line not in gone)

    def cut(rows: object) -> object:
        if len(listed := _as_list(rows) or []) != len(items):
            return rows
        kept = [row for number, row in enumerate(listed, 1) if number not in gone]
        return dict(enumerate(kept)) if isinstance(rows, dict) else kept

    left = {key: cut(v) for key, v in whole.items()} if isinstance(whole, dict) else cut(whole)
    return json.dumps(left, ensure_ascii=text.isascii(), indent=1 if "\n" in text.strip() else None)


def _values(path: Path, text: str) -> Iterator[tuple[int, object, slice]]:
    decode, line, start, end = json.JSONDecoder().raw_decode, 1, 0, 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = decode(text, start)
        except (ValueError, RecursionError) as error:
            where = f" ({error})" if isinstance(error, json.JSONDecodeError) else ""
            raise InputError(
                f"{path}: line {line} is not a JSON object, string or list{where}. "
                "Mend it, or if the file is plain text, end its name with .txt."
            ) from None
        yield line, value, slice(start, end)


def _items(path: Path, whole: object, columns: Columns) -> list[object] | None:
    """The rows of a file that is one value: a list, or an object of lists."""
    # In JSON Lines an object is a row, and a list within it is more likely its tokens.
    if not isinstance(whole, dict) or ".json" not in map(str.lower, path.suffixes):
        return whole if isinstance(whole, list) else None
    lists = {key: items for key, value in whole.items() if (items := _as_list(value))}
    tables = [items for items in lists.values() if isinstance(items[0], dict)]
    named = [column for column in columns if column is not None]
    keys = [key for key in whole for column in named if starts_path(key, column)]
    if len(tables) == 1 and not keys:
        return None if is_chat(tables[0]) else tables[0]
    keys = list(lists) if None in columns else keys
    if not keys or any(key not in lists or isinstance(lists[key][0], dict) for key in keys):
        return None
    if len({len(lists[key]) for key in keys}) > 1:
        if None in columns:
            raise NoColumnError(path, None, keys, "it has the lists")
        raise InputError(f"{path}: the lists {keys} differ in length. Give each row both.")
    rows = zip(*(lists[key] for key in keys), strict=True)
    return [dict(zip(keys, row, strict=True)) for row in rows]


def _as_list(value: object) -> list[object] | None:
    """By default, pandas writes a column as an object whose keys count its rows."""
    if isinstance(value, dict) and all(map(str.isdecimal, value)):
        return list(value.values())
    return value if isinstance(value, list) else None
