"""The parts of a text that could identify someone, by their shape. Rarity decides the rest."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import regex

from textgen_bench._data.words import UNSPACED
from textgen_bench.text._arrays import Mask, holders
from textgen_bench.text._key_search import LONG_NUMBER
from textgen_bench.text._tokens import Tokens
from textgen_bench.text._units import LETTER, UNIT, folded, letters_of, units_in

Kind: TypeAlias = Literal["number", "address", "code", "name", "record", "word"]

FEW, SEVERAL = 3, 10
"""Counts of records, up to which a thing is rare."""
_UNCOMMON = 0.05
"""The share of records, up to which a word is uncommon."""
_SHORT_RECORD, _SHORT_UNSPACED_RECORD, _MOST_UNITS = 3, 5, 12

_ALNUM = rf"[\p{{Nd}}\p{{M}}{LETTER}]"
_DIGIT, _INNER_STOP = re.compile(r"\d"), re.compile(r"\.\w")

# Each of these starts only where its run does and gives nothing back, so a search is linear.
_NUMBER = regex.compile(r"\d++(?:(?:[\s\p{Pd}\p{Cf}./()_·]{1,4}+|[,'])\d++)*+")
_JOINED = regex.compile(rf"(?V1){_ALNUM}++(?:[\p{{Pd}}_/.']{_ALNUM}++)*+")
_SPACED_CODE = regex.compile(r"\b[\p{Lu}\d]++\b(?:[ \p{Pd}][\p{Lu}\d]++\b)++")
_HOST = rf"[{_ALNUM}\-]++(?:\.[{_ALNUM}\-]++)++"
_MAIL = regex.compile(rf"(?V1)(?<![{_ALNUM}_.+'\-])([{_ALNUM}_.+'\-]++) ?@ ?{_HOST}")
_HANDLE = regex.compile(rf"(?V1)(?<!{_ALNUM})@([{_ALNUM}_]++)")
_WEB = regex.compile(
    rf"(?V1i)(?<![{_ALNUM}_.@\-])(?<start>[a-z]{{3,5}}://(?:www\.)?|www\.)?+"
    rf"(?<rest>(?<host>{_HOST})(?:/[!-~]++)?)"
)
_CAPITALISED = r"[\p{Lu}\p{Lt}][\p{L}\p{M}]*+(?:['\u2019\p{Pd}][\p{L}\p{M}]{2,}+)*+"
# An initial or a title ends with a stop, and some names have a small word inside.
_CAPITALISED_RUN = regex.compile(
    rf"(?V1)(?<!{_ALNUM}){_CAPITALISED}"
    rf"(?:(?:(?<=\b\p{{Lu}}\p{{Ll}}{{0,2}})\. ?|\s++(?:(?:v[ao]n|de[rln]?|d[aiu]|la) ){{0,2}})"
    rf"{_CAPITALISED})*+"
)
_BESIDE_NUMBER = regex.compile(rf"\b\d++ (?={_CAPITALISED})|\b{_CAPITALISED} (?=\d)")
_TITLES = frozenset({"name", "mr", "mrs", "ms", "dr"})
_INTRODUCED = regex.compile(
    rf"(?i)\b(?:{'|'.join(sorted(_TITLES))})(?: is)?+\W{{1,3}}(\p{{L}}++) (\p{{L}}++)"
)
# "I am", "my name is" and "name" come before one, and "Mr" and "Ms" after it.
_INTRODUCED_UNSPACED = re.compile("(?:我是|我叫|姓名)(.{2,4})|(..)(?=先生|女士|さん|様)")
_UNSPACED_RUN = regex.compile(rf"(?V1){UNSPACED}(?:\p{{M}}| ?{UNSPACED})*+")
# A word in an address is small whatever it is, and the first of a sentence is capitalised.
_TELLS_CASE, _GOES_ON = re.compile(r"[^\W\d_]++(?![\w@]|\.\w)"), re.compile(r"[\w,;]")

_DOMAIN = regex.compile(r"(?i).+\.(?:com|org|net|edu|gov|io|co\.[a-z]{2})|(?:\d+\.){3}\d+")
_YEAR = r"(?:19|20)\d\d"
_DATE = regex.compile(rf"{_YEAR}\D+(?:\d\d?\D+\d\d?|{_YEAR}|\d\d)|(?:\d\d?\D+){{1,2}}{_YEAR}")
_AMOUNT = regex.compile(rf"\d{{1,4}}\D+|\D+{_YEAR}s")
# The hundred commonest in China, in both scripts. Nothing else marks a name where there is no case.
_SURNAMES = frozenset(
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许邓韩冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏"
    "苏吕丁任卢姚沈钟姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵"
    "万覃武钱戴严莫孔向常張劉陳楊黃趙吳孫馬羅鄭謝許鄧韓馮蕭蔣葉蘇呂盧鍾譚陸韋賈鄒龍賀顧龔萬錢嚴"
)


class Shape(NamedTuple):
    rank: int
    """The most telling comes first."""
    kind: Kind
    common: float
    """If more than this share of the records have it, it identifies nobody."""
    is_sure: bool = False
    """Whether a rare one is an identifier in any corpus."""


SHAPES = (
    ADDRESS := Shape(0, "address", 0.5, is_sure=True),
    NUMBER := Shape(1, "number", 0.5, is_sure=True),
    CODE := Shape(2, "code", 0.5, is_sure=True),
    FULL_NAME := Shape(3, "name", 0.25, is_sure=True),
    RECORD := Shape(4, "record", 0, is_sure=True),
    PARTLY_A_NAME := Shape(5, "name", 0.25),
    CAPITALISED_WORDS := Shape(6, "name", 0.05),
    PART_OF_NUMBER := Shape(7, "number", 0.25),
    VERY_RARE_PAIR := Shape(8, "name", 0.05),
    RARE_CHINESE_NAME := Shape(9, "name", 0.25),
    SHORT_NUMBER := Shape(10, "number", 0.25),
    SHORT_CODE := Shape(11, "code", 0.25),
    RARE_PAIR := Shape(12, "name", 0.05),
    CHINESE_NAME := Shape(13, "name", 0.25),
    DATE := Shape(14, "number", 0.25),
    STREET := Shape(15, "address", 0.25),
    PART_OF_NAME := Shape(16, "name", 0.25),
    PROPER_NOUN := Shape(17, "name", 0.01),
    OPENING_WORD := Shape(18, "word", 0.01),
    UNCOMMON_PAIR := Shape(19, "word", 0.005),
    WORD := Shape(20, "word", 0),
)

Candidate: TypeAlias = tuple[Shape, str]


class Lexicon:
    """How the records use each word, which is all that tells a name from another word.

    What can be told from a word alone is done once for each, and then picks the records to read.
    """

    def __init__(self, records: Sequence[str]) -> None:
        self._records = records
        self._typed = typed = Tokens.of(map(str.split, records))
        self.units = units = typed.respelled(units_in)
        counts = np.bincount(holders(units.words, units.texts)[0]).tolist()
        self._counts = Counter(dict(zip(units.vocabulary, counts, strict=True)))
        unspaced = self._having(typed.where(_UNSPACED_RUN.search))
        self._unspaced = {
            text: [*map(letters_of, _UNSPACED_RUN.findall(text))] for text in unspaced
        }
        # Where a script has no spaces, two characters stand in for a word.
        for runs in self._unspaced.values():
            self._counts.update({a + b for run in runs for a, b in pairwise(run)})
        self._rare = max(SEVERAL, len(records) // 1000)
        self._small: Counter[str] = Counter()
        """How much more often it is written small than with a capital."""
        is_inside = typed.previous(typed.where(lambda word: _GOES_ON.match(word[-1])), False)
        uses = np.bincount(typed.words.compress(is_inside)).tolist()
        for word, times in zip(typed.vocabulary, uses, strict=False):
            if times and (found := _TELLS_CASE.match(word)):
                self._small[folded(found[0])] += times if found[0].islower() else -times

    def candidates(self, with_words: bool) -> set[Candidate]:
        """Each as its folded letters and digits."""
        typed, found = self._typed, set(self._uncased(with_words))
        for text in self._having(typed.where(lambda w: "@" in w or _INNER_STOP.search(w))):
            found.update(_addresses(text))
        with_digits = self._having(typed.where(_DIGIT.search))
        found.update(chain.from_iterable(map(_numbers, _distinct(_NUMBER, with_digits))))
        codes = _distinct(_JOINED, filter(_DIGIT.search, typed.vocabulary))
        found.update(_codes(codes | _distinct(_SPACED_CODE, with_digits)))
        found.update(chain.from_iterable(_streets(t) for t in with_digits if not t.islower()))
        for run in _distinct(_CAPITALISED_RUN, (t for t in self._records if not t.islower())):
            found.update(self._names([*map(letters_of, run.replace(".", " ").split())]))
        if with_words:
            found.update(self._any_words())
        return {
            (shape, letters)
            for shape, letters in found
            if len(letters) > 1 and (with_words or shape.kind != "word")
        }

    def _having(self, is_wanted: Mask, tokens: Tokens | None = None) -> list[str]:
        """The records with such a token."""
        places = np.flatnonzero((tokens or self._typed).sum(is_wanted))
        return [self._records[place] for place in places.tolist()]

    def _pairs(self, is_wanted: Mask) -> Iterator[tuple[str, str]]:
        """Each distinct pair of such units in a row."""
        units, size = self.units, len(self.units.vocabulary)
        ends = np.flatnonzero(is_wanted & units.previous(is_wanted, False))
        for pair in np.unique(units.words[ends - 1] * size + units.words[ends]).tolist():
            yield units.vocabulary[pair // size], units.vocabulary[pair % size]

    def _any_words(self) -> Iterator[Candidate]:
        """In a corpus with no capitals, a name or a street looks like any other pair of words."""
        counts, most = self._counts, _UNCOMMON * len(self._records)
        yield from ((WORD, word) for word in counts if len(word) > 2 or _UNSPACED_RUN.match(word))
        for first, second in self._pairs(self.units.where(lambda word: counts[word] <= most)):
            yield UNCOMMON_PAIR, first + second

    def _is_proper(self, word: str) -> bool:
        """A name is now and then typed small."""
        return self._small[word] <= 1

    def _names(self, run: list[str]) -> Iterator[Candidate]:
        alone = PROPER_NOUN if self._small[run[0]] < 0 else OPENING_WORD
        alone = PART_OF_NAME if sum(map(self._is_proper, run)) > 1 else alone
        yield from ((alone, word) for word in run if len(word) > 2 and self._is_proper(word))
        for size in (2, 3, 4):
            for start in range(len(run) - size + 1):
                words = run[start : start + size]
                if min(len(words[0]), len(words[-1])) > 1:
                    proper = self._is_proper(words[0]) + self._is_proper(words[-1])
                    yield (CAPITALISED_WORDS, PARTLY_A_NAME, FULL_NAME)[proper], "".join(words)

    def _uncased(self, with_words: bool) -> Iterator[Candidate]:
        units, counts = self.units, self._counts
        for place in np.flatnonzero(units.lengths <= _MOST_UNITS).tolist():
            # A passage is longer where a tokeniser parts letters, or most records have no spaces.
            if with_words or self._is_short(place):
                yield RECORD, letters_of(self._records[place])
        is_rare = units.where(lambda w: counts[w] <= self._rare and len(w) > 2 and w.isalpha())
        for pair in self._pairs(is_rare):
            yield (
                VERY_RARE_PAIR if max(counts[w] for w in pair) <= FEW else RARE_PAIR,
                "".join(pair),
            )
        for pair in _distinct(_INTRODUCED, self._having(units.where(_TITLES.__contains__), units)):
            if all(counts[folded(word)] <= self._rare for word in pair):
                yield FULL_NAME, "".join(map(folded, pair))
        for run in chain.from_iterable(self._unspaced.values()):
            yield from self._chinese_names(run)

    def _is_short(self, place: int) -> bool:
        """One word, such as an address, may have many units."""
        if (text := self._records[place]) in self._unspaced:
            return bool(self.units.lengths[place] <= _SHORT_UNSPACED_RECORD)
        return len(_JOINED.findall(text)) <= _SHORT_RECORD

    def _chinese_names(self, run: str) -> Iterator[Candidate]:
        for start in (start for start, first in enumerate(run) if first in _SURNAMES):
            name = run[start : start + 3]
            is_rare = max(self._counts[name[:2]], self._counts[name[-2:]]) <= self._rare
            yield RARE_CHINESE_NAME if is_rare else CHINESE_NAME, name
            yield PART_OF_NAME, name[:2]
        for before, after in _INTRODUCED_UNSPACED.findall(run):
            yield from ((CHINESE_NAME, (before or after)[:size]) for size in (2, 3, 4))


def _distinct(pattern: regex.Pattern[str], texts: Iterable[str]) -> set[Any]:
    return set(chain.from_iterable(map(pattern.findall, texts)))


def _addresses(text: str) -> Iterator[Candidate]:
    if "@" in text:
        for found in _MAIL.finditer(text):
            yield ADDRESS, letters_of(found[0])
            parts = (word for word in units_in(found[1]) if len(word) > 2)
            yield from ((PART_OF_NAME, part) for part in (letters_of(found[1]), *parts))
        yield from ((ADDRESS, letters_of(name)) for name in _HANDLE.findall(text))
    if _INNER_STOP.search(text):
        for found in _WEB.finditer(text):
            if found["start"] or _DOMAIN.fullmatch(found["host"]):
                yield from ((ADDRESS, letters_of(found[part])) for part in (0, "rest"))


def _numbers(run: str) -> Iterator[Candidate]:
    # Two numbers may stand side by side.
    for part in {run, *run.split()}:
        digits = letters_of(part)
        is_round = len(digits.strip("0")) <= 3 and digits.endswith("000")
        if _DATE.fullmatch(part):
            yield DATE, digits
        elif len(digits) >= 5 and not is_round:
            yield NUMBER if len(digits) >= 7 else SHORT_NUMBER, digits
    if len(digits := letters_of(run)) > LONG_NUMBER:
        starts = range(len(digits) - LONG_NUMBER + 1)
        yield from ((PART_OF_NUMBER, digits[i : i + LONG_NUMBER]) for i in starts)


def _streets(text: str) -> Iterator[Candidate]:
    """A street and its number, in either order."""
    for found in _BESIDE_NUMBER.finditer(text):
        if following := UNIT.match(text, found.end()):
            yield STREET, letters_of(found[0] + following[0])


def _codes(parts: Iterable[str]) -> Iterator[Candidate]:
    for part in parts:
        if part.isalpha() or (code := letters_of(part)).isdecimal() or len(code) < 4:
            continue
        if (digits := sum(map(str.isdecimal, code))) and not _AMOUNT.fullmatch(code):
            turns = sum(a.isdecimal() != b.isdecimal() for a, b in pairwise(code))
            yield CODE if len(code) >= 6 and (digits >= 4 or turns >= 3) else SHORT_CODE, code
