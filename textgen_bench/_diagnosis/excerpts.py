"""The part of a text, as it was written, that shows a finding."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

import regex

from textgen_bench._data.normal_form import normalise
from textgen_bench._data.words import UNSPACED
from textgen_bench._diagnosis.words import WORD, words_in

Pieces = list[tuple[str, bool]]
"""A text in parts, each with whether it is marked."""
_MOST_SOUGHT = 60
_IN_WORD = rf"[\w--{UNSPACED}]"
_QUOTES = "(?:[\"\u201c-\u201f]|``|'')"


class Excerpt(NamedTuple):
    before: str
    marked: str
    after: str

    def __str__(self) -> str:
        return "".join(self)


def excerpt(text: str, room: int, focus: Sequence[str] = (), at_end: bool = False) -> Excerpt:
    """At most `room` characters, between ellipses."""
    flags = regex.VERSION1 | regex.IGNORECASE | regex.REVERSE * at_end
    found = regex.search(_pattern(focus[:_MOST_SOUGHT]), text, flags) if focus else None
    return around(text, room, *(found.span() if found else (0, 0)))


def around(text: str, room: int, start: int, stop: int) -> Excerpt:
    margin = max(room // 8, (room - (stop - start)) // 2)
    first = max(0, min(start - margin, len(text) - room))
    if first:
        first = text.find(" ", first, start) + 1 or first
    last = first + room
    if last < len(text) and (space := text.rfind(" ", last - room // 4, last)) > start:
        last = space
    stop = min(stop, last)
    return Excerpt(
        "…" * (first > 0) + text[first:start],
        text[start:stop],
        text[stop:last] + "…" * (last < len(text)),
    )


def shared_parts(first: str, second: str) -> list[Pieces]:
    """In each, the runs of two or more words that the other has too are marked."""
    words = [list(WORD.finditer(text)) for text in (first, second)]
    plain = [[words_in(normalise(word[0])) for word in side] for side in words]
    blocks = SequenceMatcher(None, plain[0], plain[1]).get_matching_blocks()
    blocks = [block for block in blocks if block.size > 1]
    return [
        pieces(text, [(own[b[side]].start(), own[b[side] + b.size - 1].end()) for b in blocks])
        for side, (text, own) in enumerate(zip((first, second), words, strict=True))
    ]


def pieces(text: str, spans: list[tuple[int, int]]) -> Pieces:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return [(text[a:b], bool(i % 2)) for i, (a, b) in enumerate(pairwise(edges)) if a < b]


def _pattern(tokens: Sequence[str]) -> str:
    """Tokens have lost their case, their spaces and the shape of their quotes."""
    parts = []
    for token, following in pairwise([*tokens, ""]):
        spelled = regex.escape(token).replace("'", "['\u2018\u2019]")
        gap = r"\W*" if token[-1].isalnum() and following[:1].isalnum() else r"\s*"
        parts += [_QUOTES if token == '"' else spelled, gap]
    opens = f"(?<!{_IN_WORD})" * (
        bool(regex.match(_IN_WORD, tokens[0], regex.V1)) and tokens[0] != "n't"
    )
    return opens + "".join(parts[:-1]) + f"(?!{_IN_WORD})" * tokens[-1][-1].isalnum()
