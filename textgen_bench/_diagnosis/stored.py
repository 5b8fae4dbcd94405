"""The diagnosis that a record holds. Records are published, so it may not quote the corpus."""

from collections.abc import Sequence
from functools import cached_property

from textgen_bench._core.dataset import Corpus, Sentence
from textgen_bench._data.normal_form import normalise
from textgen_bench._diagnosis.examination import Examination
from textgen_bench._diagnosis.faults import WITHHELD, quoted
from textgen_bench._diagnosis.lines import Line
from textgen_bench._diagnosis.records import Records
from textgen_bench._diagnosis.words import words_in, words_of
from textgen_bench._store.documents import StoredFinding


def records_of(corpus: Corpus) -> Records:
    real = [*corpus.train.sentences, *corpus.valid.sentences]
    splits = (corpus.train, corpus.valid, corpus.test)
    others = [*corpus.test.sentences, *(text for split in splits for text in split.sources or ())]
    return Records(_lines(real), _lines(others), corpus.train.sentences)


def stored_findings(
    samples: Sequence[Sentence], records: Records, tokeniser: str
) -> list[StoredFinding]:
    """Of the samples as they are scored, since a samples file gives those back exactly."""
    found = _Screened(_lines(samples), records, tokeniser)
    return [
        StoredFinding(
            kind=fault.kind,
            summary=fault.summary,
            share=round(float(fault.samples.mean()), 6),
            samples=[int(each.text) + 1 for each in fault.examples if each.text < len(samples)],
        )
        for fault in found.faults
    ]


class _Screened(Examination):
    """It quotes only words that some sample without a leak has, and that are no whole record."""

    def quote(self, text: str) -> str:
        words = words_in(normalise(text))
        is_open = not words or (_spaced(words) in self._open_text and words not in self._wholes)
        return quoted(text) if is_open else WITHHELD

    @cached_property
    def _open_text(self) -> str:
        leaking = self.search.passages.passages
        lines = (line for i, line in enumerate(self.samples) if i not in leaking)
        return "\n".join(_spaced(words_of(line.sentence)) for line in lines)

    @cached_property
    def _wholes(self) -> set[Sentence]:
        return {words_of(line.sentence) for line in self.records.lines}


def _lines(texts: Sequence[Sentence]) -> list[Line]:
    return [Line(*each) for each in enumerate(texts, 1)]


def _spaced(words: Sentence) -> str:
    return f" {' '.join(words)} "
