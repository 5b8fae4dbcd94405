"""A model's marks, known by their shape, and the answer that stands between them."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Literal, NamedTuple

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
# What is left of a chat that is decoded without its special tokens, and two templates with none.
_BARE_ECHO = re.compile(
    r"\s*(?:system|user)[\n\u2028].*[\n\u2028](?:assistant|model)[\n\u2028]"
    r"|(?>.*?\bUSER: ).*\sASSISTANT:|(?>.*?### Instruction:).*### Response:",
    re.DOTALL,
)
_BARE_CHANNELS = re.compile(r"analysis.*assistantfinal", re.DOTALL)
_BARE_STARTS = ("system", "user", "analysis")

_MOST_THOUGHTS = 8

_ECHO, _REASONING = "echoed prompts were dropped from", "reasoning was dropped from"
_UNFINISHED = "unfinished reasoning left no answer in"

_Kind = Literal["asks", "answers", "thinks", "concludes", "ends", "other"]
_OF_REASONING: tuple[_Kind, ...] = ("thinks", "concludes")


class _Mark(NamedTuple):
    kind: _Kind
    start: int
    stop: int
    text: str


class Answer(NamedTuple):
    text: str
    dropped: Sequence[str] = ()
    """Each kind of thing that went, in words that a count can follow."""
    marks: Sequence[str] = ()


def answer_in(text: str) -> Answer | None:
    """None if the text is nothing but its answer."""
    may_be_bare = text.lstrip().startswith(_BARE_STARTS) or "USER: " in text or "### R" in text
    if not (may_be_bare or _may_have_marks(text)):
        return None
    output = _Output(text)
    output.pass_echo()
    output.pass_reasoning()
    answer = output.rest()
    # Elsewhere in a text, a tag of reasoning is being spoken of.
    named = [mark.text for mark in output.marks if mark.kind not in _OF_REASONING]
    if _REASONING in output.dropped and (wrapped := _WRAPPED.fullmatch(answer)):
        answer = wrapped[2]
    dropped, marks = list(dict.fromkeys(output.dropped)), list(dict.fromkeys(named))
    return Answer(answer.strip(), dropped, marks) if dropped or marks else None


def first_kind(text: str) -> _Kind | None:
    return marks[0].kind if (marks := _marks(text)) else None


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


class _Output:
    """A raw text, and how far into it the answer is known to start."""

    def __init__(self, text: str) -> None:
        self.text, self.marks, self.start = text, _marks(text), 0
        self.dropped: list[str] = []

    def pass_echo(self) -> None:
        """An answer may run on into turns that the model makes up, so an echo must come first."""
        if bare := _BARE_ECHO.match(self.text):
            self._pass(bare.end(), _ECHO)
        turn, leading = self._next("asks", "answers", "thinks"), self._leading()
        if turn and turn.kind == "asks" and turn in leading:
            end = len(self.text)
            for mark in reversed(self.marks):
                if mark.kind == "answers" and self.text[mark.stop : end].strip():
                    break
                # Marks with nothing after them, such as the prompt for one more turn.
                end = end if self.text[mark.stop : end].strip() else mark.start
            self._pass(mark.stop if mark.kind == "answers" else len(self.text), _ECHO)
        elif turn and turn not in leading and turn == self._next("ends", "answers"):
            self._pass(turn.stop, _ECHO)

    def pass_reasoning(self) -> None:
        """A chat template may open it itself, so that only its end is in the output."""
        if bare := _BARE_CHANNELS.match(self.text):
            self._pass(bare.end(), _REASONING)
        for _ in range(_MOST_THOUGHTS):
            leading = self._leading()
            opening = next((mark for mark in leading if mark.kind == "thinks"), None)
            after = leading[-1].stop if leading else self.start
            first = self._next(*_OF_REASONING, "ends", "asks", start=after)
            lone = next((m for m in [*leading, first] if m and m.kind == "concludes"), None)
            if close := self._next("concludes", "answers", start=opening.stop) if opening else lone:
                self._pass(close.stop, _REASONING)
            elif opening:
                self._pass(len(self.text), _UNFINISHED)
            else:
                return

    def rest(self) -> str:
        """GPT-2 starts with its end mark, BART with `</s><s>`, and many pad with their end mark."""
        start = next((mark.stop for mark in reversed(self._leading()) if _opens(mark)), self.start)
        end = self._next("ends", "asks", "answers", start=start)
        marks = [mark for mark in self.marks if mark.kind not in _OF_REASONING]
        return _without(self.text, marks, start, end.start if end else None)

    def _pass(self, place: int, dropped: str) -> None:
        self.start = place
        self.dropped.append(dropped)

    def _next(self, *kinds: _Kind, start: int = 0) -> _Mark | None:
        start = max(start, self.start)
        return next((m for m in self.marks if m.start >= start and m.kind in kinds), None)

    def _leading(self) -> list[_Mark]:
        """Those before the next word."""
        found, place = [], self.start
        for mark in (mark for mark in self.marks if mark.start >= self.start):
            if self.text[place : mark.start].strip():
                break
            found.append(mark)
            place = mark.stop
        return found


def _opens(mark: _Mark) -> bool:
    name = mark.text.lower()
    return name == "<|endoftext|>" or (mark.kind != "ends" and "pad" not in name)


def _may_have_marks(text: str) -> bool:
    """Most texts have none, and this is far quicker to rule out."""
    return "<" in text or "[" in text or "\u25c1" in text


def _marks(text: str) -> list[_Mark]:
    marks: list[_Mark] = []
    for found in _MARK.finditer(text) if _may_have_marks(text) else ():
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
