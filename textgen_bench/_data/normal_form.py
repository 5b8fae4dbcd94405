"""The form in which text is compared."""

import re
import unicodedata
from functools import lru_cache

import regex

# A byte-order mark (joined files have them inside too) and the two spaces of no width.
_INVISIBLE = re.compile("[\ufeff\u200b\u2060]")

# Wide, bold and joined forms of letters and digits. Raised and lowered ones mean something else.
_COMPATIBLE = regex.compile(r"(?V1)[[\p{L}\p{M}\p{Nd}\p{Nl}]--\p{dt=Super}--\p{dt=Sub}]+")
_OPTIONAL = regex.compile(
    # What has no shape, such as a variation selector, unless it joins emoji into one.
    r"(?V1)(?!\u200d\p{Extended_Pictographic}|[\U000e0020-\U000e007f])"
    r"\p{Default_Ignorable_Code_Point}"
    # The stroke that stretches a word, and the vowel points that most writers leave out.
    r"|[\p{Lm}&&\p{Joining_Type=Join_Causing}]"
    r"|[\p{Mn}&&[\p{scx=Arabic}\p{scx=Hebrew}]--\p{Block=Combining_Diacritical_Marks}]"
    # What is left of a Turkish or Lithuanian capital I.
    r"|(?<=\p{Soft_Dotted})\N{COMBINING DOT ABOVE}"
)
_DIGIT = regex.compile(r"(?V1)[\p{Nd}--\p{ASCII}]")
# What keyboards type for one another. Python carries none of Unicode's data on that.
_TYPED_ALIKE = str.maketrans(
    "\N{ARABIC LETTER FARSI YEH}\N{ARABIC LETTER KEHEH}"
    "\N{HEBREW PUNCTUATION GERESH}\N{HEBREW PUNCTUATION MAQAF}",
    "\N{ARABIC LETTER YEH}\N{ARABIC LETTER KAF}'-",
)
_GERSHAYIM = regex.compile(
    r"(?<=\p{WB=Hebrew_Letter})(?:[\"\u201c\u201d]|['\u2019]{2})(?=\p{WB=Hebrew_Letter})"
)


def normalise(text: str) -> str:
    """Remove the differences that must change no score: case, normal form and white space."""
    if text.isascii():
        return " ".join(text.lower().split())
    folded = unicodedata.normalize("NFD", _INVISIBLE.sub("", text)).casefold()
    return " ".join(unicodedata.normalize("NFC", folded).split())


@lru_cache(maxsize=2**16)
def one_spelling(word: str) -> str:
    """The same for all the ways in which a normalised word can be typed. It may be empty."""
    if word.isascii():
        return word
    word = _COMPATIBLE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), word)
    # By way of capitals, where the dotless i of Turkish meets the dotted one.
    word = _OPTIONAL.sub("", unicodedata.normalize("NFD", word.upper().casefold()))
    word = _DIGIT.sub(lambda found: str(unicodedata.decimal(found[0], found[0])), word)
    word = _GERSHAYIM.sub("\N{HEBREW PUNCTUATION GERSHAYIM}", word.translate(_TYPED_ALIKE))
    return normalise(word)
