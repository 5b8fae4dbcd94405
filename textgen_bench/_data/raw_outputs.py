"""From what a generator wrote to its answer: no pieces, reasoning, echoed turns or marks."""

import logging
import re
from collections import Counter
from collections.abc import Sequence

from textgen_bench._core.errors import InputError
from textgen_bench._data.marks import answer_in, first_kind
from textgen_bench._data.pieces import join_pieces

logger = logging.getLogger(__name__)

_LINE_BREAK = re.compile(r"(?:\\r)?\\n|<n>|<nl>|<newline>|<0x0A>")
_ESCAPE = re.compile(r"\\(?:[\"'t]|u(?![dD][89a-fA-F])[0-9a-fA-F]{4})")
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
    answers, marks = _with_reasoning_opened(spelled, cut_off), Counter[str]()
    marked = 0
    for place, answer in enumerate(map(answer_in, answers)):
        if answer:
            answers[place], marked = answer.text, marked + bool(answer.marks)
            changes.update(answer.dropped)
            marks.update(answer.marks)
    listed = ", ".join(mark for mark, _ in marks.most_common(3))
    changes[f"marks such as {listed} were dropped from"] = marked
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
    firsts = list(map(first_kind, texts))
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
    if (
        ("\\n" not in text and "<" not in text)
        or "\n" in text.strip()
        or _OTHER_ESCAPE.search(text)
    ):
        return text
    if not _LINE_BREAK.search(text) or not _LINE_BREAK.search(_CODE.sub(" ", text)):
        return text
    return _ESCAPE.sub(
        lambda found: found[0].encode().decode("unicode_escape"), _LINE_BREAK.sub("\n", text)
    )
