"""Run every check on the samples and the real text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

from textgen_bench._core.dataset import Sentence, as_written
from textgen_bench._data.samples import tokenise_sample
from textgen_bench._data.tokeniser import tokenise
from textgen_bench._diagnosis.copying import copying
from textgen_bench._diagnosis.faults import WITHHELD, Fault, quoted
from textgen_bench._diagnosis.labels import Labels
from textgen_bench._diagnosis.leaks import LeakSearch
from textgen_bench._diagnosis.length import emptiness, length
from textgen_bench._diagnosis.lines import Line
from textgen_bench._diagnosis.marks import stray_marks
from textgen_bench._diagnosis.overfitting import overfitting
from textgen_bench._diagnosis.phrases import missing, overused
from textgen_bench._diagnosis.pool import Pool
from textgen_bench._diagnosis.records import Records
from textgen_bench._diagnosis.repetition import duplicates, loops
from textgen_bench._diagnosis.unknown_words import unknown_words

Reason: TypeAlias = Literal["leak", "empty", "wrong-label", "duplicate"]


@dataclass(frozen=True)
class Examination:
    samples: Sequence[Line]
    records: Records
    tokeniser: str
    no_text: bool = False

    @cached_property
    def lines(self) -> list[Line]:
        """By the index that the checks give a text."""
        return [*self.samples, *self.records.lines]

    @cached_property
    def search(self) -> LeakSearch:
        return LeakSearch(self.samples, self.records)

    @cached_property
    def pool(self) -> Pool:
        samples, real = (
            list(map(self._without_marks, side)) for side in (self.samples, self.records.real)
        )
        return Pool(samples, real, self.quote)

    @cached_property
    def labels(self) -> Labels | None:
        if self.samples[0].label is None or self.records.real[0].label is None:
            return None
        return Labels(self.samples, self.records.real, self.quote)

    def quote(self, text: str) -> str:
        """Every word of a sample or a real text that enters a summary passes through here."""
        return WITHHELD if self.no_text else quoted(text)

    @cached_property
    def faults(self) -> list[Fault]:
        """Gravest first."""
        found = list(self.labels.faults()) if self.labels else []
        found += self._marks[0]
        found += (copied := list(copying(self.search, self.pool.unit)))
        found += overfitting([line.scored for line in self.samples], self.records, copied)
        found += emptiness(self.pool, self.records.blank_lines)
        # In this order, because a check passes over what those before it have explained.
        for check in (duplicates, loops, overused, length, unknown_words, missing):
            found += check(self.pool)
        return sorted(found, key=lambda fault: -fault.gravity)

    @cached_property
    def unfit(self) -> dict[int, Reason]:
        """The samples that are not fit to keep, each with its gravest reason."""
        leaking, kept = {leak.sample for leak in self.search.leaks}, set()
        found: dict[int, Reason] = {}
        for place, line in enumerate(self.samples):
            if place in leaking:
                found[place] = "leak"
            elif not line.scored:
                found[place] = "empty"
            elif self.labels and (place in self.labels.likely or self.labels.is_unknown[place]):
                found[place] = "wrong-label"
            elif (example := (line.scored, line.prompt)) in kept:
                found[place] = "duplicate"
            else:
                kept.add(example)
        return found

    @cached_property
    def _marks(self) -> tuple[list[Fault], Callable[[str], str]]:
        samples, real = ([line.text for line in side] for side in (self.samples, self.records.real))
        return stray_marks(samples, real, self.quote)

    def _without_marks(self, line: Line) -> Sentence:
        """On both sides, or the samples would seem to lack the marks that real text has."""
        faults, remove = self._marks
        sentence = line.scored
        if "<" in (text := as_written(sentence)) or "[" in text:
            text = as_written(sentence := tokenise_sample(text, self.tokeniser))
        if faults and (cleaned := remove(text)) != text:
            return tokenise(cleaned, self.tokeniser)
        return sentence
