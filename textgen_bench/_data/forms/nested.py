"""Texts within nested rows, found by a path such as `choices.0.text` or `messages.assistant`."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from textgen_bench._core.errors import InputError
from textgen_bench._data.forms.columns import Columns, LabelColumn, NoColumnError, Numbered
from textgen_bench._data.forms.header import USUAL_NAME
from textgen_bench._data.normal_form import normalise

_ROWS_LOOKED_AT = 50
_DEEPEST = 12
_EVERY_ITEM = "*"
# The keys of a turn's speaker and words, in OpenAI's form, ShareGPT's and Gemini's.
_TURNS = (("role", "content"), ("from", "value"), ("role", "parts"))
_ROLES = {"human": "user", "gpt": "assistant", "model": "assistant", "bot": "assistant"}
_PROSE = re.compile(r"\S\s|[^\0-\x7f]")

_folded = lru_cache(maxsize=1024)(normalise)


def nested_rows(
    path: Path, values: Iterable[tuple[int, object]], columns: Columns, unit: str = "row"
) -> Iterator[Numbered]:
    """A value gives a row for each text that it has there. A lone cell goes with each of them."""
    top = list(islice(values := iter(values), _ROWS_LOOKED_AT))
    named = [column for column in columns if column is not None]
    only = _only_path(path, [value for _, value in top], named) if None in columns else ""
    paths = [only if column is None else column for column in columns]
    for number, value in chain(top, values):
        # Most rows are flat and plain, and need none of what follows.
        cells = list(map(value.get, paths)) if isinstance(value, dict) else [None]
        if len(plain := [c for c in cells if isinstance(c, str) and c.isascii()]) == len(cells):
            yield number, plain
            continue
        found = [_texts(path, f"{unit} {number}", value, each) for each in paths]
        count = max(map(len, found))
        if any(len(texts) not in (1, count) for texts in found):
            raise InputError(
                f"{path}: {unit} {number} has unequally many texts at {' and '.join(paths)}. "
                "Give each of one a partner in the other."
            )
        for place in range(count):
            yield number, [texts[place % len(texts)] for texts in found]


def starts_path(key: str, path: str) -> bool:
    """A key may hold a dot itself."""
    return f"{_folded(path)}.".startswith(f"{_folded(key)}.")


def is_chat(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(map(_turn, value))


def _turn(value: Any) -> tuple[str, object] | None:
    """Its role and its words."""
    for speaker, words in _TURNS if isinstance(value, dict) else ():
        if isinstance(role := value.get(speaker), str) and words in value:
            return _role(role), value[words]
    return None


def _role(name: str) -> str:
    return _ROLES.get(name.lower(), name.lower())


def _spoken(words: Any) -> object:
    """A turn may be a list of parts, of which images, calls and reasoning are no text."""
    if not isinstance(words, list):
        return words
    parts = (p.get("text") if isinstance(p, dict) and not p.get("thought") else p for p in words)
    return "\n".join(part for part in parts if isinstance(part, str))


def _at(value: Any, path: str) -> list[object]:
    """Raises `LookupError` if there is no such place."""
    if not path or value is None:
        return [value]
    step, _, rest = path.partition(".")
    if isinstance(value, dict):
        keys = [path] if path in value else [key for key in value if starts_path(key, path)]
        if keys:
            key = max(keys, key=len)
            found = _spoken(value[key]) if key == "content" and _turn(value) else value[key]
            return _at(found, ".".join(path.split(".")[key.count(".") + 1 :]))
        chats = list(filter(is_chat, value.values()))
        if step == "messages" and len(chats) == 1:
            return _at(chats[0], rest)
    elif isinstance(value, list):
        if re.fullmatch("-?[0-9]{1,9}", step):
            return _at(value[int(step)], rest)
        if step == _EVERY_ITEM:
            return [found for item in value for found in _at(item, rest)] or [None]
        wanted, turns = _role(path.removeprefix("messages.")), filter(None, map(_turn, value))
        if said := [_spoken(words) for role, words in turns if role == wanted]:
            # A turn that only calls a tool has no words.
            return list(filter(None, said)) or [None]
    raise LookupError(path)


def _strings(value: Any, steps: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Every string within a value, with its path."""
    if isinstance(value, str):
        yield ".".join(steps), value
    elif len(steps) < _DEEPEST and isinstance(value, dict):
        for key, item in value.items():
            is_words = key == "content" and _turn(value)
            yield from _strings(_spoken(item) if is_words else item, (*steps, key))
    elif is_chat(value):
        for role, words in filter(None, map(_turn, value)):
            yield from _strings(_spoken(words), (*steps, role))
    elif len(steps) < _DEEPEST and isinstance(value, list):
        for place, item in enumerate(value[:2]):
            yield from _strings(item, (*steps, str(place)))


def _paths(values: list[object]) -> dict[str, bool]:
    """The paths that hold strings, each with whether those are prose. Such ones come first."""
    is_prose: dict[str, bool] = defaultdict(bool)
    for path, text in chain.from_iterable(map(_strings, values)):
        is_prose[path] |= bool(_PROSE.search(text))
    return dict(sorted(is_prose.items(), key=lambda item: not item[1]))


def _only_path(file: Path, values: list[object], named: list[str]) -> str:
    """The one plain reading: beside the text there may be only numbers, ids and the like."""

    def is_free(path: str) -> bool:
        return not any(starts_path(name, path) for name in named)

    first = values[0] if values else None
    keys = list(filter(is_free, first)) if isinstance(first, dict) else []
    # The first row's only key is every row's, or {"error": ...} would be read as a sample.
    if isinstance(first, dict) and len(keys) == 1 and isinstance(first[keys[0]], str | None):
        return str(keys[0])
    paths = {path: is_prose for path, is_prose in _paths(values).items() if is_free(path)}
    if not paths or paths.keys() & {"", "0"}:
        return ""
    lasts = {path: normalise(path.rpartition(".")[2]) for path in paths}
    usual = [p for p, last in lasts.items() if last == "assistant" or USUAL_NAME.fullmatch(last)]
    prose = [path for path, is_prose in paths.items() if is_prose]
    if len(plain := {*usual, *prose}) == 1 and (len(paths) == 1 or usual == prose):
        return plain.pop()
    raise NoColumnError(file, None, list(paths), "its rows have text at")


def _texts(file: Path, where: str, value: object, path: str) -> list[str]:
    try:
        found = _at(value, path)
    except LookupError:
        raise _missing(file, where, value, path) from None
    what, texts = repr(path[:80]) if path else "the value", []
    is_label = isinstance(path, LabelColumn)
    kinds = (str, int, float) if is_label else str
    for each in found:
        if isinstance(each, list) and len(each) == 1 and isinstance(each[0], kinds):
            (each,) = each
        if is_label and isinstance(each, int | float):
            each = "" if math.isnan(each) else str(each)
        if is_label and isinstance(each, list):
            raise InputError(f"{file}: {where} has no label or several labels. Give each text one.")
        if isinstance(each, list) and not is_chat(each):
            raise InputError(
                f"{file}: on {where}, {what} is a list and not text. Join its tokens into a "
                f"string, or if its items are texts, read them all as '{file}:"
                f"{f'{path}.*'.lstrip('.')}'"
            )
        if not isinstance(each, str | None):
            if within := list(_paths([value]) if isinstance(each, dict | list) else ()):
                raise NoColumnError(file, None, within, f"{where} has text at")
            raise InputError(f"{file}: on {where}, {what} is not text. Make it a string.")
        if each and not each.isascii() and each.encode(errors="replace").decode() != each:
            raise InputError(f"{file}: {where} holds half a surrogate pair. Remove it.")
        texts.append(each or "")
    return texts


def _missing(file: Path, where: str, value: object, path: str) -> InputError:
    if not isinstance(value, dict | list):
        return InputError(
            f"{file}: {where} is not a JSON object, so it has no {path!r}. "
            "Give every row as an object, or give strings and name no column."
        )
    keys = list(value) if isinstance(value, dict) else []
    if {"split", "index"} <= set(keys) <= {"split", "index", "source", "tokens", "spelling"}:
        return InputError(
            f"{file}: {where} holds no text, but the place of a sentence in a corpus, as a "
            "record's samples do. Give the --dataset that the record was made on."
        )
    flat = [key for key in keys if not isinstance(value[key], dict | list)]
    return NoColumnError(file, path, list(dict.fromkeys([*_paths([value]), *flat])), f"{where} has")
