"""The words within tokens. Leaks are found in these, so that punctuation hides none."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

import regex

from textgen_bench._core.dataset import Sentence, as_written
from textgen_bench._data.normal_form import one_spelling
from textgen_bench._data.words import UNSPACED

_LETTERS = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}][[\p{{L}}\p{{N}}\p{{M}}]--{UNSPACED}]*"
WORD = regex.compile(rf"{UNSPACED}\p{{M}}*|{_LETTERS}(?:[-'.,]{_LETTERS})*", regex.VERSION1)
_BETWEEN_UNSPACED = regex.compile(rf"(?<={UNSPACED}) (?={UNSPACED})", regex.VERSION1)
_IS_UNSPACED = regex.compile(UNSPACED, regex.VERSION1)
_ACCENT = regex.compile(r"\p{Block=Combining_Diacritical_Marks}")
_QUOTES = {"``": '"', "''": '"'}
_LOOKED_AT = 3000


class Unit(NamedTuple):
    name: str
    long_run: int
    """How many of them say about as much as eight words do."""


def words_of(sentence: Sentence) -> Sentence:
    return tuple(chain.from_iterable(map(words_in, sentence)))


@lru_cache(maxsize=2**17)
def words_in(token: str) -> Sentence:
    """One for each match of `WORD`, however it is spelled or accented."""
    return tuple(map(_bare, WORD.findall(token)))


def _bare(word: str) -> str:
    if word.isascii():
        return word
    return _ACCENT.sub("", unicodedata.normalize("NFD", one_spelling(word))) or word


def unit_of(texts: Iterable[Sentence]) -> Unit:
    """Words, unless the script has no spaces or the tokeniser parts letters."""
    words = list(islice(chain.from_iterable(map(words_of, texts)), _LOOKED_AT))
    if sum(bool(_IS_UNSPACED.match(word)) for word in words) > len(words) / 2:
        return Unit("characters", 12)
    # One-letter words, as in arithmetic, are the only other way to have no longer token.
    if words and max(map(len, words)) == 1 and sum(map(str.isalpha, words)) > len(words) / 2:
        return Unit("characters", 40)
    return Unit("words", 8)


def spelled(tokens: Sequence[str], source: Sentence) -> str:
    """In lower case, but with the letters that folding changed in `source`, as it does ß."""
    unfolded = {word.casefold(): word.lower() for word in WORD.findall(as_written(source))}
    return _BETWEEN_UNSPACED.sub("", " ".join(unfolded.get(t, t) for t in plain(tokens)))


def plain(tokens: Sequence[str]) -> Iterator[str]:
    """A reader knows the tokenisers' two spellings of a quotation mark as one."""
    return map(_QUOTES.get, tokens, tokens)
