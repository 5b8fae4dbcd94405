"""From what a generator wrote to its answer: no pieces, reasoning, echoed turns or marks."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Literal, NamedTuple

from textgen_bench._core.errors import InputError
from textgen_bench._data.pieces import join_pieces

logger = logging.getLogger(__name__)

_THOUGHT = r"(?:[a-z]+[:_])*(?:think|thinking|thoughts?|reasoning|scratchpad|reflection|analysis)"
# Whatever has a bar inside its bracket is a special token. Other brackets also hold HTML, a
# template's blanks and stage directions, so there the name must speak of a boundary.
_MARK = re.compile(
    r"<[|\uff5c](?!(?:unk|mask)\|)/?\w[^\s<>|\uff5c]{0,40}[|\uff5c]?>|<\w{1,40}\|>|\[\|\w{1,40}\|\]"
    r"|<(?:/?s|(?:\w+:)?(?:[bs]o[sp]|eo[stdmp]|pad)(?:_token)?|go|start|end|extra_id_\d+"
    r"|(?:start|begin|end)_?of_?\w{1,20}|(?:im|turn|text|message)_(?:start|begin|end))>"
    r"|\[(?:(?<!\w\[)|(?-i:(?=[A-Z/])))(?:cls|sep|pad|[bes]os|/?inst|/?system_prompt|end of text)\]"
    r"|<</?sys>>"
    rf"|</?{_THOUGHT}>|(?-i:\[/?THINK\])|\u25c1/?think\u25b7",
    re.IGNORECASE,
)
_ASKING = re.compile(r"\b(?:user|human|system|sys|developer|prompter)\b|^inst$")
_ANSWERING = re.compile(r"\b(?:assistant|model|chatbot|bot)\b|^/ inst$")
_CLOSING = re.compile(r"^/|\b(?:end\w*|eo[a-z]|stop|return|sep)\b")
_OPENS_TURN = re.compile(r"\b(?:turn|im|header|role|channel)\b|^start$")
_ROLE = re.compile(r"\s*(system|developer|user|assistant|model|analysis|thought|final)(?![a-z])")
_WRAPPED = re.compile(r"\s*<(answer|output|response|solution)>(.*?)(?:</\1>\s*)?", re.DOTALL)
# What is left of a chat when it is decoded without its special tokens.
_BARE_ECHO = re.compile(r"\s*(?:system|user)[\n\u2028].*[\n\u2028](?:assistant|model)\n", re.DOTALL)
_BARE_CHANNELS = re.compile(r"analysis.*assistantfinal", re.DOTALL)

_LINE_BREAK = re.compile(r"(?:\\r)?\\n|<n>|<newline>")
# Strings, formulas, paths and TeX's commands, and a sign that is spoken of or is a placeholder.
_CODE = re.compile(
    r"`[^`]*`|\"[^\"]*\"|(?<!\w)'[^']*'(?!\w)|\$[^$\s][^$]*\$|\b[C-H]:\\\S*|/\S*\\n\S*/"
    r"|\\(?:nabla|neq?|nu|neg|notin|newline|noindent)\b|(?<=[\w,] )(?:\\n|<n>)(?=[,.]? [a-z]|\.?$)"
)
_OTHER_ESCAPE = re.compile(r"\\(?![nrtu\"'])")
_PRINTED = re.compile(
    r"""\s*(?:[\[(]\s*(?:\[\s*)?(?:['"].*['"]|\{['"].*\}|\d+(?:,? +\d+){2,}),?\s*\]?[\])]"""
    r"""|\{'\w+': .*\}|b'.*'|b".*"|tensor\(\[.*\))\s*""",
    re.DOTALL,
)

_NEARLY = 0.8
_MOST_IN_A_ROW = 8

_Kind = Literal["asks", "answers", "thinks", "concludes", "ends", "other"]


class _Mark(NamedTuple):
    kind: _Kind
    start: int
    stop: int
    text: str


def clean_samples(
    texts: Sequence[str], origin: str = "samples", cut_off: Sequence[bool] | None = None
) -> list[str]:
    """Each text as the model's answer alone. A warning that names `origin` counts the changes.

    Word pieces are joined and escaped line breaks restored. Reasoning, echoed turns of a chat,
    special tokens and all that follows an end mark are dropped. `cut_off` says which texts met a
    limit on length, if you know: among texts that reason first, those never reached an answer.

    >>> import textgen_bench as tgb
    >>> tgb.clean_samples(["<think>Be brief.</think> It rained.<|im_end|>", "## Notes"])
    ['It rained.', '## Notes']
    """
    spelled, changes = _respelled(texts)
    answers, marks = [], Counter[str]()
    for text in _with_reasoning_opened(spelled, cut_off):
        answer, dropped, named = _answer(text)
        answers.append(answer)
        if dropped:
            changes.update(dropped)
            marks.update(named)
    if marks:
        listed = ", ".join(mark for mark, _ in marks.most_common(3))
        changes[f"marks such as {listed} were dropped from"] = changes.pop("marks")
    _warn(origin, changes, len(texts), "samples")
    return answers


def clean_real_text(texts: Sequence[str], origin: str | None = None) -> list[str]:
    """Pieces and line breaks are read as in samples, or an exact copy would not match."""
    spelled, changes = _respelled(texts)
    if origin:
        _warn(origin, changes, len(texts), "texts")
    return spelled


def refuse_printed_values(texts: Sequence[str], origin: str) -> None:
    printed = [text for text in texts if _PRINTED.fullmatch(text)]
    if 2 * len(printed) > sum(bool(text.strip()) for text in texts):
        raise InputError(
            f"{origin}: it holds a list or another printed value where a text should be, as in "
            f"{' '.join(printed[0].split())[:50]!r}. Save each text as a plain string of its own."
        )


def is_mark(text: str) -> bool:
    return bool(_MARK.fullmatch(text))


def runs_over_lines(lines: Sequence[str]) -> int | None:
    """The first line of a file, from 1, whose reasoning or turn goes on in the next ones."""
    opened = None
    for number, line in enumerate(lines, 1):
        if not (marks := _marks(line)):
            continue
        kinds, is_bare = {mark.kind for mark in marks}, not _without(line, marks).strip()
        if "concludes" in kinds and "thinks" not in kinds and (is_bare or opened):
            return opened or number
        if is_bare and kinds & {"asks", "answers"} and "ends" not in kinds:
            following = next(filter(str.strip, islice(lines, number, number + 2)), "")
            if following and all(mark.kind == "ends" for mark in _marks(following)):
                return number
        if "thinks" in kinds:
            opened = None if {"concludes", "answers"} & kinds else number
    return None


def _warn(origin: str, changes: Counter[str], count: int, what: str) -> None:
    if listed := "; ".join(f"{change} {n:,}" for change, n in changes.items() if n):
        logger.warning("%s: of %s %s, %s.", origin, f"{count:,}", what, listed)


def _respelled(texts: Sequence[str]) -> tuple[list[str], Counter[str]]:
    joined = join_pieces(texts)
    broken = list(map(_with_line_breaks, joined))
    return broken, Counter(
        {
            "word pieces were joined in": sum(map(str.__ne__, texts, joined)),
            "escaped line breaks were restored in": sum(map(str.__ne__, joined, broken)),
        }
    )


def _with_reasoning_opened(texts: list[str], cut_off: Sequence[bool] | None) -> list[str]:
    """Where the chat template opens it, reasoning that was cut off has no mark at all."""
    firsts = [next((mark.kind for mark in _marks(text)), None) for text in texts]
    finished = [len(text) for text, kind in zip(texts, firsts, strict=True) if kind == "concludes"]
    if cut_off is None and 2 * len(finished) > len(texts):
        # It then stops within a sentence, and is about as long as any that finished.
        least = _NEARLY * max(finished)
        cut_off = [len(text) > least and text.rstrip()[-1:].isalnum() for text in texts]
    if not (finished and cut_off):
        return texts
    return [
        f"<think>{text}" if is_cut and kind is None else text
        for text, kind, is_cut in zip(texts, firsts, cut_off, strict=True)
    ]


def _with_line_breaks(text: str) -> str:
    """A text that has true line breaks, or other backslashes, was not escaped."""
    if not _LINE_BREAK.search(text) or "\n" in text.strip() or _OTHER_ESCAPE.search(text):
        return text
    return _LINE_BREAK.sub("\n", text) if _LINE_BREAK.search(_CODE.sub(" ", text)) else text


def _marks(text: str) -> list[_Mark]:
    if "<" not in text and "[" not in text and "\u25c1" not in text:
        return []
    marks: list[_Mark] = []
    for found in _MARK.finditer(text):
        start, stop = found.span()
        if text[start - 1 : start] == "`" == text[stop : stop + 1]:
            continue
        name = " ".join(re.findall("[a-z]+|/", found[0].lower()))
        # <turn|> closes <|turn>.
        closes = bool(_CLOSING.search(name) or re.fullmatch(r"<\w+\|>", found[0]))
        opens_turn = not closes and _OPENS_TURN.search(name) and found[0].lower() != "<start>"
        if role := opens_turn and _ROLE.match(text, stop):
            name, stop = role[1].replace("final", "assistant"), role.end()
        marks.append(
            _Mark(_kind(name, closes, marks[-1] if marks else None), start, stop, found[0])
        )
    return marks


def _kind(name: str, closes: bool, previous: _Mark | None) -> _Kind:
    if re.search(rf"\b{_THOUGHT}\b", name):
        return "concludes" if closes else "thinks"
    if name == "channel" and closes:
        return "concludes"
    if _ANSWERING.search(name) and (not closes or name == "/ inst"):
        return "answers"
    if _ASKING.search(name) and not closes:
        return "asks"
    # These close the name of a role, and not its turn.
    is_header = re.search(r"\b(?:header|role)\b|^im sep$", name) and previous is not None
    return "ends" if closes and not is_header else "other"


def _without(text: str, marks: list[_Mark], start: int = 0, stop: int | None = None) -> str:
    parts = []
    for mark in marks:
        if start <= mark.start and (stop is None or mark.start < stop):
            parts.append(text[start : mark.start])
            start = mark.stop
    return " ".join([*parts, text[start:stop]])


def _answer(text: str) -> tuple[str, set[str], list[str]]:
    """Also what kinds of thing were dropped, and the marks."""
    dropped, marks, start = set[str](), _marks(text), 0
    echo, reasoning = "echoed prompts were dropped from", "reasoning was dropped from"
    for pattern, change in ((_BARE_ECHO, echo), (_BARE_CHANNELS, reasoning)):
        if bare := pattern.match(text):
            start = bare.end()
            dropped.add(change)
    if not marks and not start:
        return text, dropped, []

    def is_first(mark: _Mark) -> bool:
        return not _without(text, marks, start, mark.start).strip()

    def after(*kinds: _Kind) -> list[_Mark]:
        return [mark for mark in marks if mark.start >= start and mark.kind in kinds]

    # An answer may run on into turns that the model makes up, so an echo must come first.
    turn = next(iter(after("asks", "answers", "thinks")), None)
    if turn and turn.kind == "asks" and is_first(turn):
        said = (m for m in reversed(after("answers")) if _without(text, marks, m.stop).strip())
        start = next((mark.stop for mark in said), len(text))
        dropped.add(echo)
    elif (
        turn
        and turn.kind == "answers"
        and not is_first(turn)
        and after("ends", "answers")[0] == turn
    ):
        start = turn.stop
        dropped.add(echo)

    # A chat template may open the reasoning itself, so that only its end is in the output.
    for _ in range(_MOST_IN_A_ROW):
        thought = next(iter(after("thinks", "concludes", "asks")), None)
        if (
            not thought
            or thought.kind == "asks"
            or (thought.kind == "thinks" and not is_first(thought))
        ):
            break
        close = next((m for m in after("concludes", "answers") if m.start >= thought.start), None)
        start = close.stop if close else len(text)
        dropped.add(reasoning if close else "unfinished reasoning left no answer in")

    # GPT-2 starts with its end mark, and BART with `</s><s>`.
    opening = [m for m in after("ends", "other", "answers")[:_MOST_IN_A_ROW] if is_first(m)]
    opens = (m for m in reversed(opening) if _is_opener(m))
    start = next((mark.stop for mark in opens), start)
    stop = next((mark.start for mark in after("ends", "asks", "answers")), None)
    # Elsewhere in a text, a tag of reasoning is being spoken of.
    marks = [mark for mark in marks if mark.kind not in ("thinks", "concludes")]
    answer = _without(text, marks, start, stop)
    if reasoning in dropped and (wrapped := _WRAPPED.fullmatch(answer)):
        answer = wrapped[2]
    named = list(dict.fromkeys(mark.text for mark in marks))
    if named:
        dropped.add("marks")
    return answer.strip() if dropped else text, dropped, named


def _is_opener(mark: _Mark) -> bool:
    name = mark.text.lower()
    return name == "<|endoftext|>" or (mark.kind != "ends" and "pad" not in name)
