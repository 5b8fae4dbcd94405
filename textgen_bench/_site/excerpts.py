"""The few samples of a row that its pages show."""

from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from textgen_bench._store.documents import Record
from textgen_bench._store.samples import Written, read_samples

_SHOWN = 20
_FOR_A_FINDING = 3
_LONGEST = 500


@dataclass(frozen=True)
class Excerpts:
    """Samples that repeat the corpus have no text to show, and are passed over."""

    first: list[str] = field(default_factory=list)
    """The first ones, and not a choice."""
    by_finding: list[list[str]] = field(default_factory=list)
    """For each finding of the record's diagnosis, some that show it."""


def excerpts_of(record: Record, folder: Path) -> Excerpts:
    has_samples = record.samples_sha256 and record.descriptions.task.decodes
    has_samples = has_samples and not record.text_withheld
    lines = enumerate(read_samples(folder) if has_samples else (), 1)
    texts = {line: sample.text for line, sample in lines if isinstance(sample, Written)}
    by_finding = [
        [_cut(texts[line]) for line in finding.samples if line in texts][:_FOR_A_FINDING]
        for finding in record.diagnosis or ()
    ]
    return Excerpts(list(map(_cut, islice(texts.values(), _SHOWN))), by_finding)


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
