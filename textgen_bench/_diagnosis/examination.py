"""Run every check on the samples and the real text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from textgen_bench._core.dataset import Sentence, as_written
from textgen_bench._data.samples import tokenise_sample
from textgen_bench._data.tokeniser import tokenise
from textgen_bench._diagnosis.copying import copying
from textgen_bench._diagnosis.faults import Fault, quoted
from textgen_bench._diagnosis.length import emptiness, length
from textgen_bench._diagnosis.marks import stray_marks
from textgen_bench._diagnosis.passages import Passage, Passages, find_passages
from textgen_bench._diagnosis.phrases import missing, overused
from textgen_bench._diagnosis.pool import Pool
from textgen_bench._diagnosis.repetition import duplicates, loops
from textgen_bench._diagnosis.unknown_words import unknown_words
from textgen_bench.text import Mask, NearestTexts


class Line(NamedTuple):
    number: int
    sentence: Sentence
    file: str = ""
    """Only where the real text has several files or splits."""

    @property
    def text(self) -> str:
        return as_written(self.sentence)

    @property
    def place(self) -> str:
        return f"{self.file} line {self.number}".lstrip()


@dataclass(frozen=True)
class Examination:
    samples: Sequence[Line]
    """With a model's marks and what follows them, since a file that is shared holds those too."""
    real: Sequence[Line]
    """What the samples should be like."""
    others: Sequence[Line]
    """More records that must not leak: the sources of pairs, and a benchmark's test split."""
    tokeniser: str
    blank_lines: int = 0
    """Those that were left out of `real`."""

    @cached_property
    def lines(self) -> list[Line]:
        """By the index that the checks give a text."""
        return [*self.samples, *self.real, *self.others]

    @cached_property
    def leaks(self) -> Passages:
        sentences, count = [line.sentence for line in self.lines], len(self.samples)
        return find_passages(sentences[:count], sentences[count:])

    @cached_property
    def leaked(self) -> list[tuple[Line, Line, Passage]]:
        """Each sample that leaks, with the record and the passage of its longest leak."""
        worst, count = map(self.leaks.worst, self.leaks.passages), len(self.samples)
        return [(self.lines[each.text], self.lines[count + each.record], each) for each in worst]

    @property
    def record_leaks(self) -> Mask:
        return self.leaks.longest[len(self.samples) :] > 0

    @cached_property
    def pool(self) -> Pool:
        samples, real = (list(map(self._without_marks, side)) for side in (self.samples, self.real))
        return Pool(samples, real, self.quote)

    def quote(self, text: str) -> str:
        """Every word of a sample or a real text that enters a summary passes through here."""
        return quoted(text)

    @cached_property
    def faults(self) -> list[Fault]:
        """Gravest first."""
        pool, samples = self.pool, [line.sentence for line in self.samples]
        real = [line.sentence for line in self.real]
        index = NearestTexts(real)
        nearness = np.append(index.find(samples).similarity, index.find(real, leave_out=True)[0])
        found = [*self._marks[0], *copying(samples, self.leaks, nearness, pool.unit)]
        found += emptiness(pool, self.blank_lines)
        # In this order, because a check passes over what those before it have explained.
        for check in (duplicates, loops, overused, length, unknown_words, missing):
            found += check(pool)
        return sorted(found, key=lambda fault: -fault.gravity)

    @cached_property
    def _marks(self) -> tuple[list[Fault], Callable[[str], str]]:
        samples, real = ([line.text for line in side] for side in (self.samples, self.real))
        return stray_marks(samples, real, self.quote)

    def _without_marks(self, line: Line) -> Sentence:
        """On both sides, or the samples would seem to lack the marks that real text has."""
        faults, remove = self._marks
        sentence = line.sentence
        if "<" in (text := line.text) or "[" in text:
            text = as_written(sentence := tokenise_sample(text, self.tokeniser))
        if faults and (cleaned := remove(text)) != text:
            return tokenise(cleaned, self.tokeniser)
        return sentence
