"""What a model, its tokeniser or a wrong encoding left in the text as it was written."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import regex

from textgen_bench._diagnosis.faults import EXAMPLES, FLAW_GAP, Example, Fault, fault, listed
from textgen_bench.stats._shares import RISK, Counts, strengths

_UNKNOWN = r"(?i:<unk>|\[unk\]|<oov>|(?<!\S)_{0,2}unk_{0,2}(?!\S))|(?<!\S)__(?!\S)"
_MARKS = {
    "a mark for an unknown word": _UNKNOWN,
    "a model's mark or an HTML tag": (
        rf"(?!{_UNKNOWN})(?:</?[A-Za-z][\w:-]{{0,30}}(?: [\w-]+=[^<>]{{0,200}})? ?/?>"
        r"|<[|\uff5c][^\s<>]{1,30}[|\uff5c]>|\[/?(?i:cls|sep|pad|mask|bos|eos|sos|inst)\])"
    ),
    "Markdown": r"\*\*+|```+|(?<!\S)#{1,6}(?= \p{L})",
    "a piece of a word": r"@@(?!\S)|@[-.,]@|(?<!\S)##(?=\w)|[\u2581\u0120\u010a]",
    "an escaped character": r"\\[nrt\"]|\\u[0-9a-fA-F]{4}|&(?:[a-z]{2,6}|#\d{2,5});",
    "a blank that was not filled in": (
        r"\[(?i:your|insert) [^\[\]]{1,40}\]|\[[A-Z][a-z]+(?: [A-Z][a-z]+){0,2}\]"
        r"|\{\{[^{}]{1,40}\}\}"
    ),
    "a garbled character": r"\ufffd|[\u00c2\u00c3][\u0080-\u00bf]|\u00e2\u20ac.|[\p{Cc}--\s]",
    "an emoji": r"\p{Emoji_Presentation}",
}
_ANY = regex.compile("|".join(f"({pattern})" for pattern in _MARKS.values()), regex.VERSION1)
# Most texts have none of the signs that a mark needs, and this is far quicker to rule out.
_SUSPECT = re.compile(r"[^ -\"$%'-)+-;=?A-Z^a-z|~]")
_NAMED = 3


def stray_marks(
    samples: Sequence[str], real: Sequence[str], quote: Callable[[str], str]
) -> tuple[list[Fault], Callable[[str], str]]:
    """Also a function that removes those marks, so that no other check reports them again."""
    found: list[dict[int, list[str]]] = [{} for _ in _MARKS]
    for index, text in enumerate([*samples, *real]):
        for match in _ANY.finditer(text) if _SUSPECT.search(text) or "unk" in text.lower() else ():
            found[_kind(match)].setdefault(index, []).append(match[0])
    count = len(samples)
    has = np.zeros((len(_MARKS), count + len(real)), bool)
    for row, marks in zip(has, found, strict=True):
        row[list(marks)] = True
    sides = Counts(has[:, :count].sum(1), count), Counts(has[:, count:].sum(1), len(real))
    is_stray = strengths(*sides, FLAW_GAP, RISK) > 0

    faults = []
    for kind in np.flatnonzero(is_stray):
        own = {text: marks for text, marks in found[kind].items() if text < count}
        commonest = Counter(mark for marks in own.values() for mark in marks).most_common(_NAMED)
        names = listed([quote(mark) for mark, _ in commonest], "or")
        examples = [Example(text, own[text][:1]) for text in list(own)[:EXAMPLES]]
        does = f"contain {list(_MARKS)[kind]}, such as {names}"
        faults.append(fault("stray-marks", does, has[kind], count, examples))
    return faults, partial(_ANY.sub, lambda match: " " if is_stray[_kind(match)] else match[0])


def _kind(match: regex.Match[str]) -> int:
    return (match.lastindex or 1) - 1
