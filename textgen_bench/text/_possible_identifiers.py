"""The parts of a text that could identify someone, by their shape. Rarity decides the rest."""

import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import Literal, NamedTuple, TypeAlias

import regex

from textgen_bench._data.normal_form import normalise, one_spelling
from textgen_bench._data.words import UNSPACED

Kind: TypeAlias = Literal["number", "address", "code", "name", "record", "word"]

FEW, SEVERAL = 3, 10
"""Counts of records, up to which a thing is rare."""
LONG_NUMBER = 8
_UNCOMMON = 0.05
"""The share of records, up to which a word is uncommon."""
_SHORT_RECORD, _SHORT_UNSPACED_RECORD, _MOST_UNITS = 3, 5, 12

_LETTER = rf"[\p{{L}}--{UNSPACED}]"
_ALNUM = rf"[\p{{Nd}}\p{{M}}{_LETTER}]"
UNIT = regex.compile(rf"(?V1)\p{{Nd}}+|{_LETTER}[\p{{M}}{_LETTER}]*|{UNSPACED}\p{{M}}*")
"""A run of digits, a run of letters, or one character of a script that has no spaces."""
_ASCII_UNIT = re.compile("[0-9]+|[a-z]+")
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
_TELLS_CASE = re.compile(r" (?<=[\w,;] )([^\W\d_]++)(?![\w@]|\.\w)")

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


@lru_cache(maxsize=2**17)
def folded(unit: str) -> str:
    """With no case and no accents."""
    letters = unicodedata.normalize("NFKD", one_spelling(normalise(unit)))
    return "".join(filter(str.isalnum, letters))


def words_in(text: str) -> list[str]:
    """Its units, folded."""
    if text.isascii():
        return _ASCII_UNIT.findall(text.lower())
    return list(map(folded, UNIT.findall(text)))


def spans_in(text: str) -> list[tuple[int, int]]:
    """Where its units are."""
    units = _ASCII_UNIT.finditer(text.lower()) if text.isascii() else UNIT.finditer(text)
    return [unit.span() for unit in units]


def letters_of(text: str) -> str:
    """Its folded letters and digits, and nothing that stood between them."""
    return "".join(words_in(text))


class Lexicon:
    """How the records use each word, which is all that tells a name from another word."""

    def __init__(self, records: Sequence[str]) -> None:
        self._records = records
        self.words = [list(map(sys.intern, words_in(text))) for text in records]
        self._counts = Counter(chain.from_iterable(map(_words_and_pairs, records, self.words)))
        self._small: Counter[str] = Counter()
        """How much more often it is written small than with a capital."""
        for word, times in Counter(chain.from_iterable(map(_TELLS_CASE.findall, records))).items():
            self._small[folded(word)] += times if word.islower() else -times
        self._rare = max(SEVERAL, len(records) // 1000)
        self._rare_words = {
            word
            for word, count in self._counts.items()
            if count <= self._rare and len(word) > 2 and word.isalpha()
        }

    def candidates(self, with_words: bool) -> set[Candidate]:
        """Each as its folded letters and digits."""
        found: set[Candidate] = set()
        runs: set[str] = set()
        for text, words in zip(self._records, self.words, strict=True):
            found.update(_addresses(text), self._uncased(text, words))
            if _DIGIT.search(text):
                found.update(_numbers(text), _codes(text))
            runs.update(() if text.islower() else _CAPITALISED_RUN.findall(text))
        for run in runs:
            found.update(self._names([*map(letters_of, run.replace(".", " ").split())]))
        if with_words:
            found.update(self._any_words())
        return {(shape, letters) for shape, letters in found if len(letters) > 1}

    def _any_words(self) -> Iterator[Candidate]:
        """In a corpus with no capitals, a name or a street looks like any other pair of words."""
        counts, most = self._counts, _UNCOMMON * len(self._records)
        yield from ((WORD, word) for word in counts if len(word) > 2 or _UNSPACED_RUN.match(word))
        for words in self.words:
            # A passage is longer where a tokeniser parts letters, or most records have no spaces.
            if len(words) <= _MOST_UNITS:
                yield RECORD, "".join(words)
            for first, second in pairwise(words):
                if counts[first] <= most and counts[second] <= most:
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

    def _uncased(self, text: str, words: list[str]) -> Iterator[Candidate]:
        runs = [] if text.isascii() else _UNSPACED_RUN.findall(text)
        if len(words) <= _SHORT_UNSPACED_RECORD if runs else _is_short(text, words):
            yield RECORD, "".join(words)
        for pair in pairwise(words) if len(self._rare_words.intersection(words)) > 1 else ():
            if self._rare_words.issuperset(pair):
                most = max(self._counts[word] for word in pair)
                yield VERY_RARE_PAIR if most <= FEW else RARE_PAIR, "".join(pair)
        for pair in () if _TITLES.isdisjoint(words) else _INTRODUCED.findall(text):
            if all(self._counts[folded(word)] <= self._rare for word in pair):
                yield FULL_NAME, "".join(map(folded, pair))
        for run in map(letters_of, runs):
            for start in (start for start, first in enumerate(run) if first in _SURNAMES):
                name = run[start : start + 3]
                is_rare = max(self._counts[name[:2]], self._counts[name[-2:]]) <= self._rare
                yield RARE_CHINESE_NAME if is_rare else CHINESE_NAME, name
                yield PART_OF_NAME, name[:2]
            for before, after in _INTRODUCED_UNSPACED.findall(run):
                yield from ((CHINESE_NAME, (before or after)[:size]) for size in (2, 3, 4))


def _is_short(text: str, words: list[str]) -> bool:
    """One word, such as an address, may have many units."""
    return len(words) <= _MOST_UNITS and len(_JOINED.findall(text)) <= _SHORT_RECORD


def _words_and_pairs(text: str, words: list[str]) -> set[str]:
    """Where a script has no spaces, two characters stand in for a word."""
    runs = () if text.isascii() else map(letters_of, _UNSPACED_RUN.findall(text))
    return {*words, *(a + b for run in runs for a, b in pairwise(run))}


def _addresses(text: str) -> Iterator[Candidate]:
    if "@" in text:
        for found in _MAIL.finditer(text):
            yield ADDRESS, letters_of(found[0])
            parts = (word for word in words_in(found[1]) if len(word) > 2)
            yield from ((PART_OF_NAME, part) for part in (letters_of(found[1]), *parts))
        yield from ((ADDRESS, letters_of(name)) for name in _HANDLE.findall(text))
    if _INNER_STOP.search(text):
        for found in _WEB.finditer(text):
            if found["start"] or _DOMAIN.fullmatch(found["host"]):
                yield from ((ADDRESS, letters_of(found[part])) for part in (0, "rest"))


def _numbers(text: str) -> Iterator[Candidate]:
    for run in _NUMBER.findall(text):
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
    # A street and its number, in either order.
    for found in _BESIDE_NUMBER.finditer(text):
        if following := UNIT.match(text, found.end()):
            yield STREET, letters_of(found[0] + following[0])


def _codes(text: str) -> Iterator[Candidate]:
    for part in chain(_JOINED.findall(text), _SPACED_CODE.findall(text)):
        if part.isalpha() or (code := letters_of(part)).isdecimal() or len(code) < 4:
            continue
        if (digits := sum(map(str.isdecimal, code))) and not _AMOUNT.fullmatch(code):
            turns = sum(a.isdecimal() != b.isdecimal() for a, b in pairwise(code))
            yield CODE if len(code) >= 6 and (digits >= 4 or turns >= 3) else SHORT_CODE, code
