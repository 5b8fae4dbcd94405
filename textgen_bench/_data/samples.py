"""From the texts that a model wrote to the tokens that are scored."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from textgen_bench._core.dataset import Sentence
from textgen_bench._data.tokeniser import tokenise

logger = logging.getLogger(__name__)

_START = (
    r"<(?:s|bos|sos|go|start)>|\[(?:cls|bos|sos)\]|<\|(?:bos|startoftext|begin_of_text)\|>"
    r"|<\|im_start\|>(?:assistant\b)?|<start_of_turn>(?:model\b)?|<\|assistant\|>"
    r"|<\|start_header_id\|>assistant<\|end_header_id\|>|<\uff5cbegin▁of▁sentence\uff5c>"
)
_PADDING = r"<pad>|\[pad\]|<\|(?:pad|padding|finetune_right_pad_id)\|>"
_END = (
    r"</s>|<(?:eos|end|end_of_turn)>|\[(?:sep|eos)\]|<\uff5cend▁of▁sentence\uff5c>"
    r"|<\|(?:eos|end|endoftext|end_of_text|im_end|eot_id|eom_id|return)\|>"
)
_END_MARK = re.compile(_END, re.IGNORECASE)
_DROPPED = re.compile(f"{_START}|{_PADDING}", re.IGNORECASE)
# GPT-2 starts with its end mark, BART starts with `</s><s>`, and many models pad with theirs.
_OPENING = re.compile(
    rf"(?:\s*+(?:{_START}|{_PADDING}|{_END}))*\s*+(?:{_START}|<\|endoftext\|>)", re.IGNORECASE
)
_MARKS_NAMED = 3


def tokenise_sample(text: str, tokeniser: str) -> Sentence:
    """Start and padding marks are no part of a sample, nor is what follows an end mark."""
    return tokenise(_without_marks(text)[0], tokeniser)


def tokenise_samples(texts: Sequence[str], origin: str, tokeniser: str) -> list[Sentence]:
    """An empty sample stays, and scores 0."""
    cleaned, count = list(map(_without_marks, texts)), len(texts)
    if dropped := [marks for _, marks, _ in cleaned if marks]:
        logger.warning(
            "%s: %d start or padding marks (%s) were dropped from %d of %d samples.",
            *(origin, sum(map(len, dropped)), _named(m for marks in dropped for m in marks)),
            *(len(dropped), count),
        )
    if ends := [end for _, _, end in cleaned if end]:
        logger.warning(
            "%s: %d of %d samples were cut at %s.", origin, len(ends), count, _named(ends)
        )
    samples = [tokenise(text, tokeniser) for text, _, _ in cleaned]
    if empty := samples.count(()):
        logger.warning("%s: %d of %d samples are empty, and score 0.", origin, empty, count)
    return samples


def warn_of_marks(texts: Sequence[str], origin: str) -> None:
    """Real text is taken as it is, so a mark in it is a word that no sample can match."""
    marked = [dropped or [end] for _, dropped, end in map(_without_marks, texts) if dropped or end]
    if marked:
        logger.warning(
            "%s: %d of %d lines hold a model's mark (%s), which counts as a word there but is "
            "removed from samples. Remove it from the file.",
            *(origin, len(marked), len(texts), _named(marks[0] for marks in marked)),
        )


def _without_marks(text: str) -> tuple[str, list[str], str]:
    """The text that is left, the marks that were dropped, and the one that ended it, if any."""
    if "<" not in text and "[" not in text:
        return text, [], ""
    start = opening.end() if (opening := _OPENING.match(text)) else 0
    end = _END_MARK.search(text, start)
    stop = end.start() if end else len(text)
    dropped = _END_MARK.findall(text, 0, start) + _DROPPED.findall(text, 0, stop)
    return _DROPPED.sub(" ", text[start:stop]), dropped, end[0] if end else ""


def _named(marks: Iterable[str]) -> str:
    return ", ".join(mark for mark, _ in Counter(marks).most_common(_MARKS_NAMED))
