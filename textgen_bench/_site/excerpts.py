"""The few texts of a row that its pages show."""

import re
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import regex

from textgen_bench._store.documents import Record, StoredExample, StoredFinding
from textgen_bench._store.samples import Written, read_samples

_SHOWN = 20
_FOR_A_FINDING = 3
_LONGEST = 500
_KANA, _HAN = regex.compile(r"[\p{Hiragana}\p{Katakana}]"), regex.compile(r"\p{Han}")
# With the punctuation of those scripts.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\u3001-\u303f\u30fc\uff01-\uff65]"
_TOKEN_GAP = regex.compile(rf"(?<={_UNSPACED}) (?={_UNSPACED})")


@dataclass(frozen=True)
class Excerpts:
    """Samples that repeat the corpus have no text to show, and are passed over."""

    first: list[str] = field(default_factory=list)
    """The first ones, and not a choice."""
    findings: list[tuple[StoredFinding, list[str]]] = field(default_factory=list)
    """Each with some samples that show it."""
    examples: dict[str, list[StoredExample]] = field(default_factory=dict)
    """By the prompt that they answer."""


def excerpts_of(record: Record, folder: Path) -> Excerpts:
    if record.text_withheld:
        return Excerpts()
    has_samples = record.samples_sha256 and record.descriptions.task.decodes
    lines = enumerate(read_samples(folder) if has_samples else (), 1)
    texts = {line: sample.text for line, sample in lines if isinstance(sample, Written)}
    findings = [
        (finding, [_cut(texts[line]) for line in finding.samples if line in texts][:_FOR_A_FINDING])
        for finding in record.diagnosis or ()
    ]
    examples: dict[str, list[StoredExample]] = {}
    prompt = ""
    for example in record.showing.examples:
        # A title that quotes no prompt, such as "Drawn replies", goes on from the last.
        prompt = quoted[0] if (quoted := re.search("“.*”", example.title)) else prompt
        examples.setdefault(prompt or example.title, []).append(example)
    return Excerpts(list(map(_cut, islice(texts.values(), _SHOWN))), findings, examples)


def as_people_write(text: str) -> str:
    """A model of tokens puts a space between any two, also in Chinese and Japanese."""
    return _TOKEN_GAP.sub("", text)


def language_of(text: str) -> str:
    """Browsers choose the shapes of Han characters by it. Empty means unknown."""
    return "ja" if _KANA.search(text) else "zh" if _HAN.search(text) else ""


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
