"""Words from the pieces that a subword tokeniser made of them."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

# In ordinary text a tokeniser's sign is rare, or mostly stands where no piece would.
_LEAST_SHARE = 0.02
_NEARLY_ALL = 0.9
_LEAST_WORDS_TO_A_PIECE = 0.3

# Byte-level BPE spells each unprintable byte, in order, as a letter from U+0100 on.
_UNPRINTABLE = [*range(0x21), *range(0x7F, 0xA1), 0xAD]
_BYTES = {0x100 + place: byte for place, byte in enumerate(_UNPRINTABLE)}
_BYTE_LETTERS = re.compile("[!-~\xa1-\u0143]+")
_FALLBACK_BYTES = re.compile("(?:<0x[0-9A-F]{2}>)+")
_SPECIAL = re.compile(r"<[|\uff5c][^\s<>]{1,40}>|</?\w{1,30}>|\[[A-Z]{3,4}\]")
_SPACE_SIGN = re.compile(r"(<\uff5c[^\s<>]{1,40}>)|\u2581")
_GLUED = re.compile(r"\w[^\w\s'.?!-]|[^\w\s'-]\w|##")
# BERT's tokeniser also parts these, and leaves no sign of it.
_PARTED = re.compile(
    r"(?<=\w) (['\u2019]) (?=(?:s|t|m|d|ll|re|ve)\b)|(?<=\w) ([-/_]) (?=\w)"
    r"|(?<=\b[odl]) (['\u2019]) (?=\w)|(?<=\.) (?=\.)"
    r"|(?<=\d) ([.:]) (?=\d)|(?<=\d) (,) (?=\d{3}\b)"
)


class _Scheme(NamedTuple):
    sign: re.Pattern[str]
    fits: Callable[[str], object]
    """Whether the tokeniser could have written this text."""
    join: Callable[[str], str]


def join_pieces(texts: Sequence[str]) -> list[str]:
    """The texts are judged together, since one alone may show too little."""
    texts, filled = list(texts), sum(map(bool, texts))
    whole = " ".join(texts)
    for sign, fits, join in (scheme for scheme in _SCHEMES if scheme.sign.search(whole)):
        signed = [place for place, text in enumerate(texts) if sign.search(text)]
        fitting = sum(bool(fits(texts[place])) for place in signed)
        if fitting and fitting >= max(len(signed) / 2, _LEAST_SHARE * filled):
            is_whole = sum(bool(text and fits(text)) for text in texts) >= _NEARLY_ALL * filled
            for place in range(len(texts)) if is_whole else signed:
                texts[place] = join(texts[place])
    return texts


def _opens_words(sign: str, text: str) -> bool:
    pieces = _SPECIAL.sub(" ", text).split()
    signs = sum(piece.count(sign) for piece in pieces)
    return signs > 1 and signs >= _LEAST_WORDS_TO_A_PIECE * len(pieces)


def _is_sentencepiece(text: str) -> bool:
    """A chart drawn in blocks has the same sign."""
    opens = _SPECIAL.sub("", text).lstrip().startswith("\u2581") or _opens_words("\u2581", text)
    return opens and not re.search("[\u2582-\u2588]", text) and any(map(str.isalnum, text))


def _from_sentencepiece(text: str) -> str:
    spaced = _SPACE_SIGN.sub(lambda found: found[1] or " ", text.replace(" ", ""))
    return _FALLBACK_BYTES.sub(
        lambda found: bytes.fromhex(re.sub("<0x|>", "", found[0])).decode(errors="replace"), spaced
    ).strip()


def _is_byte_level(text: str) -> bool:
    """Maltese and other languages have these letters too, but seldom as valid UTF-8."""
    bare = _SPECIAL.sub("", text).replace(" ", "")
    if not _BYTE_LETTERS.fullmatch(bare) or "\ufffd" in (
        read := _from_bytes(bare).rstrip("\ufffd")
    ):
        return False
    is_dense = _opens_words("\u0120", text) or re.search("[a-z][\u0120\u010a]", text)
    return bool(is_dense) or sum(not character.isascii() for character in read) > len(read) / 2


def _from_bytes(text: str) -> str:
    return _BYTE_LETTERS.sub(
        lambda found: found[0].translate(_BYTES).encode("latin-1").decode(errors="replace"),
        text.replace(" ", ""),
    ).strip()


def _is_wordpiece(text: str) -> bool:
    """Its punctuation stands apart, as that of Markdown and code does not."""
    return not _GLUED.search(re.sub(r"(?<=\w) ##(?=\w)", "", _SPECIAL.sub(" ", text)))


def _from_wordpiece(text: str) -> str:
    return _PARTED.sub(lambda found: found[0].strip(), re.sub(r"(?<=\S) ##(?=[^\s#])", "", text))


_SCHEMES = (
    _Scheme(re.compile("\u2581"), _is_sentencepiece, _from_sentencepiece),
    _Scheme(re.compile("[\u010a\u0120-\u0143]"), _is_byte_level, _from_bytes),
    _Scheme(re.compile(r" ##\w"), _is_wordpiece, _from_wordpiece),
    _Scheme(
        re.compile(r"@@(?: |$)"),
        lambda text: "@@" not in re.sub(r"(?<=\S)@@(?= \S|\s*$)", "", text),
        lambda text: re.sub(r"(?<=\S)@@(?: |$)", "", text),
    ),
    _Scheme(
        re.compile("</w>"),
        lambda text: "</w>" in text and not re.search("<w[ >]", text),
        lambda text: text.replace(" ", "").replace("</w>", " ").strip(),
    ),
    _Scheme(re.compile("\uffed"), bool, lambda text: re.sub(" ?\uffed ?", "", text)),
)
