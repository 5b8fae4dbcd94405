"""The letters and digits of texts, with no case, accent, spacing or punctuation."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

import regex

from textgen_bench._data.normal_form import normalise, one_spelling
from textgen_bench._data.words import UNSPACED

LETTER = rf"[\p{{L}}--{UNSPACED}]"
UNIT = regex.compile(rf"(?V1)\p{{Nd}}+|{LETTER}[\p{{M}}{LETTER}]*|{UNSPACED}\p{{M}}*")
"""A run of digits, a run of letters, or one character of a script that has no spaces."""
_ASCII_UNIT = re.compile("[0-9]+|[a-z]+")

Ends = tuple[int, int]


@lru_cache(maxsize=2**17)
def folded(unit: str) -> str:
    """With no case and no accents."""
    letters = unicodedata.normalize("NFKD", one_spelling(normalise(unit)))
    return "".join(filter(str.isalnum, letters))


def units_in(text: str) -> list[str]:
    """Folded."""
    if text.isascii():
        return _ASCII_UNIT.findall(text.lower())
    return list(map(folded, UNIT.findall(text)))


def letters_of(text: str) -> str:
    """Its folded letters and digits, and nothing that stood between them."""
    return "".join(units_in(text))


def in_characters(text: str, parts: Iterable[Ends]) -> Iterator[Ends]:
    """Where parts of its `letters_of` lie in the text itself."""
    found = _ASCII_UNIT.finditer(text.lower()) if text.isascii() else UNIT.finditer(text)
    units = [unit.span() for unit in found]
    edges = [0, *accumulate(map(len, units_in(text)))]
    for start, stop in parts:
        first, last = bisect_right(edges, start) - 1, bisect_left(edges, stop) - 1
        # Only a number is ever cut, and its digits fold one to one.
        yield (
            units[first][0] + start - edges[first],
            units[last][1] + stop - edges[last + 1],
        )
