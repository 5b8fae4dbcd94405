"""The tokenisers `words` and `characters`, which need no language to be named.

Each takes a normalised line. Unicode's own word boundaries would not give English its usual tokens
(they part "well-known" and keep "didn't"), so words are built from its scripts and its graphemes.
"""

import re
from functools import cache, lru_cache
from itertools import chain, pairwise

import regex

from textgen_bench._data.normal_form import normalise, one_spelling

PLACEHOLDER = (
    r"</?[a-z][a-z0-9_]{0,30}>|<[|\uff5c][^\s<>|\uff5c]{1,30}[|\uff5c]>"
    r"|\[(?:unk|unknown|oov|mask|cls|sep|pad|bos|eos|sos|num|unused[0-9]{1,4})\]"
)
"""`<unk>`, `[UNK]` and their kin. Square brackets also hold ordinary words, so those are listed."""

# Flags are paired here, because \X would count back through a run of them at each one.
_GRAPHEME = r"\p{Regional_Indicator}{1,2}|\X"
UNSPACED = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Yi}\p{Line_Break=Complex_Context}"
    r"\u3006\u30fc\uff70\uff9e\uff9f]"
)
_IN_WORD = rf"(?:[[[\p{{L}}\p{{N}}]--{UNSPACED}]\p{{M}}\u200c\u200d_/+=~^\|\\]|-(?!-))"
_WORD_ENDS = rf"(?:(?!{_IN_WORD})|(?=n't))"
_CLITIC = rf"(?:'(?:s|m|d|ll|re|ve)|n't){_WORD_ENDS}"
_LETTER = rf"(?:(?!{_CLITIC}){_IN_WORD})"
_JOINER = rf"(?!{_CLITIC})[.'\u00b7\u05f3\u05f4]|(?<=\d)[,:](?=\d)"
_WORD = rf"(?:\.(?=\d))?{_LETTER}++(?:(?:{_JOINER}){_LETTER}++)*+"

# Those of French, Italian and Catalan. "all" is an English word too, so it keeps no apostrophe.
_ELIDED = "[cdjlmnst]|(?:jus|lors|puis|quoi)?qu|(?:da|de|ne|su|que)ll|un|quest|anch|dov|senz"
_VOWEL = "[aeiouyhàáâèéêëìíîïòóôùúûœæ]"
_ELISION = rf"(?:{_ELIDED})'(?={_VOWEL})|(?<!')(?:{_ELIDED})'(?!{_IN_WORD})|all(?='{_VOWEL})"

# Case is folded, so no capital can tell an abbreviation from the end of a sentence.
_ABBREVIATED = (
    "mr|mrs|ms|messrs|mme|mlle|dr|prof|rev|hon|sr|jr|gov|sen|rep|gen|lt|col|maj|capt|sgt|cpl|adm"
    "|st|mt|ft|ave|blvd|rd|inc|ltd|co|corp|bros|dept|univ|jan|feb|apr|aug|sep|sept|oct|nov|dec"
    r"|calif|fla|vs|etc|al|cf|approx|oz|lb|lbs|ph\.d|bzw|usw"
)
_BEFORE_NUMBERS = frozenset({"no.", "nos.", "nr.", "fig.", "vol.", "pp.", "ca."})
_ABBREVIATION = (
    rf"(?:(?:{_ABBREVIATED})\.|{'|'.join(map(re.escape, sorted(_BEFORE_NUMBERS)))}"
    rf"|(?!i\.(?!\p{{Ll}}))(?:\p{{Ll}}\.){{1,6}})(?!\.|{_IN_WORD})"
)
_FUSED = {
    words.replace(" ", ""): tuple(words.split())
    for words in ("can not", "gim me", "gon na", "got ta", "lem me", "wan na")
}

_OPENING, _CLOSING = "``", "''"
_AFTER_LAST_STOP = frozenset({")", "]", "}", ">", "»", "'", _CLOSING})
_QUOTE = re.compile("\"|``|''")
_TYPOGRAPHY = re.compile("[\u2010\u2011\u2018-\u201f\u02bc\u2026]")
_TYPED = {
    **dict.fromkeys("\u2010\u2011", "-"),
    **dict.fromkeys("\u2018\u2019\u201a\u201b\u02bc", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u201f", '"'),
    "\u2026": "...",
}
_SIGNS = r"+=~^|\\"
_MAY_BE_CODE = re.compile(f"[{_SIGNS}]")
_OPERATOR = re.compile(f"({PLACEHOLDER})|[{_SIGNS}]")
# A hyphen or a slash joins words, except in a line with an equals sign.
_IN_FORMULA = re.compile(f"({PLACEHOLDER})|[{_SIGNS}/\u2010\u2011-]")
# Control characters, the soft hyphen, and the marks of writing direction.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u00ad\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def split_characters(line: str) -> list[str]:
    return list(chain.from_iterable(map(_character().findall, _visible(line).split())))


def split_words(line: str) -> list[str]:
    if not line.isascii():
        line = " ".join(map(one_spelling, _visible(line).split()))
    if _MAY_BE_CODE.search(line):
        operator = _IN_FORMULA if "=" in line else _OPERATOR
        line = operator.sub(lambda found: found[1] or f" {found[0]} ", line)
    return split_as_typed(line)


def split_as_typed(line: str) -> list[str]:
    if not (line := _visible(line)).isascii():
        line = _TYPOGRAPHY.sub(lambda found: _TYPED[found[0]], line)
    if '"' in line or _OPENING in line or _CLOSING in line:
        line = _with_quotes_apart(line)
    tokens = list(chain.from_iterable(map(_between_spaces, line.split())))
    if not _BEFORE_NUMBERS.isdisjoint(tokens):
        tokens = [
            part
            for token, following in pairwise([*tokens, ""])
            for part in (
                (token[:-1], ".")
                if token in _BEFORE_NUMBERS and not following[:1].isdecimal()
                else (token,)
            )
        ]
    # The stop of an abbreviation that ends the line is the sentence's too.
    last = len(tokens) - 1
    while last > 0 and tokens[last] in _AFTER_LAST_STOP:
        last -= 1
    if tokens and tokens[last][-1] == "." and tokens[last][-2:-1].islower():
        tokens[last : last + 1] = tokens[last][:-1], "."
    return tokens


def _visible(line: str) -> str:
    return line if line.isprintable() else normalise(_UNSEEN.sub("", line))


def _with_quotes_apart(line: str) -> str:
    """Spaces tell whether a quote opens or closes. Where they do not, quotes take turns."""
    last = _CLOSING

    def named(quote: re.Match[str]) -> str:
        nonlocal last
        before, after = line[quote.start() - 1 : quote.start()], line[quote.end() : quote.end() + 1]
        may_open, may_close = before in " ([{<", after in " )]}>.,;:?!"
        if quote[0] != '"':
            last = quote[0]
        elif may_open != may_close:
            last = _OPENING if may_open else _CLOSING
        else:
            last = _OPENING if last == _CLOSING else _CLOSING
        return f" {last} "

    return _QUOTE.sub(named, line)


@lru_cache(maxsize=2**16)
def _between_spaces(run: str) -> tuple[str, ...]:
    found = [run] if run.isascii() and run.isalnum() else _token().findall(run)
    return tuple(part for token in found for part in _FUSED.get(token, (token,)))


@cache
def _token() -> regex.Pattern[str]:
    kinds = (
        *(PLACEHOLDER, _OPENING, _CLOSING, "--", r"\.{2,}", rf"'[nt]{_WORD_ENDS}"),
        *(_CLITIC, _ELISION, _ABBREVIATION, _WORD, _GRAPHEME),
    )
    return regex.compile("|".join(kinds), regex.VERSION1)


@cache
def _character() -> regex.Pattern[str]:
    return regex.compile(f"{PLACEHOLDER}|{_GRAPHEME}")
