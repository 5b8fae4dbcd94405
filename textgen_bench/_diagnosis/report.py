"""A diagnosis in words, for the terminal and the page alike."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from textwrap import fill
from typing import NamedTuple

from textgen_bench._core.escaping import printable
from textgen_bench._diagnosis.examination import Examination, Reason
from textgen_bench._diagnosis.excerpts import Excerpt, around, excerpt
from textgen_bench._diagnosis.faults import Fault, percent, some
from textgen_bench._diagnosis.leaks import Leaked

_PRINTED_LEAKS, _PRINTED_LINES = 20, 50
_INDENT, _LEAST_ROOM = " " * 5, 40
# With fewer on a side, a fault in one text of five can pass for luck.
_FEW = 100
_REASONS: dict[Reason, str] = {
    "leak": "a leak",
    "duplicate": "a duplicate of a kept row",
    "empty": "an empty text",
    "wrong-label": "a wrong label",
}
_NOTHING = Excerpt("", "", "")


class Score(NamedTuple):
    name: str
    value: float
    real: float | None
    meaning: str


class Kept(NamedTuple):
    file: str
    rows: int


@dataclass(frozen=True)
class Report:
    file: str
    real_file: str
    scores: Sequence[Score]
    found: Examination
    kept: Kept | None = None

    @cached_property
    def leaking(self) -> int:
        return len({leak.sample for leak in self.found.search.leaks})

    @cached_property
    def _identifiers(self) -> int:
        return sum("identifier" in leak.kinds for leak in self.found.search.leaks)

    @property
    def verdict(self) -> str:
        leaks, faults = len(self.found.search.leaks), len(self.found.faults)
        among = f" ({self._identifiers:,} with an identifier)" * bool(self._identifiers)
        return f"{some(leaks, 'leaks')}{among} and {some(faults, 'findings')}."

    @property
    def opening(self) -> str:
        samples, real = len(self.found.samples), len(self.found.records.real)
        opening = f"{some(samples, 'samples')} against {some(real, 'real texts')}"
        opening += f" of {self.real_file}."
        if min(samples, real) < _FEW:
            opening += f" With under {_FEW} texts on a side, only a common fault can be found."
        return opening

    @property
    def leak_summary(self) -> str:
        count, samples, unit = self.leaking, len(self.found.samples), self.found.pool.unit
        who = f"{count:,} of {some(samples, 'samples')} ({percent(count / samples)})"
        summary = (
            f"{who if count else 'No sample'} hold{'s' * (count < 2)} an identifier of the real "
            f"text, a near copy of a record, or a passage: a whole record or {unit.long_run} "
            f"{unit.name} of one."
        )
        # One card number is a breach, whatever the rate.
        if count and not self._identifiers:
            summary += f" Among real texts the rate is {percent(self.found.search.real_rate)}."
        return summary

    @property
    def label_summary(self) -> str | None:
        if not self.found.labels:
            return None
        rows = {
            "Likely mislabelled": list(self.found.labels.likely),
            "In a class that no real text has": self.found.labels.is_unknown.nonzero()[0].tolist(),
        }
        listed = (
            f"{what}: {some(len(places), 'samples')}, {self._lines(places)}."
            for what, places in rows.items()
            if places
        )
        return " ".join(listed) or "No sample is likely mislabelled."

    @property
    def kept_summary(self) -> list[str]:
        if not self.kept:
            return []
        places = defaultdict(list)
        for place, reason in self.found.unfit.items():
            places[reason].append(place)
        return [
            f"Kept {some(self.kept.rows, 'rows')} in {self.kept.file}.",
            *(
                f"Dropped {len(places[reason]):,} for {why}: {self._lines(places[reason])}."
                for reason, why in _REASONS.items()
                if reason in places
            ),
        ]

    def examples(self, fault: Fault, width: int) -> Iterator[tuple[str, Excerpt]]:
        """Each under a label, with which it fits in `width`."""
        for shown in fault.examples:
            line = self.found.lines[shown.text]
            side = "" if shown.text < len(self.found.samples) else "real text"
            label = ", ".join(filter(None, [side, line.place, shown.note]))
            text = excerpt(line.text, _room(label, width), shown.focus, shown.at_end)
            yield label, _NOTHING if self.found.no_text else text

    def leak_label(self, leak: Leaked) -> str:
        record = self.found.records.lines[leak.record]
        what = {
            "passage": some(leak.words, self.found.pool.unit.name),
            "near-copy": "a near copy",
            "identifier": "an identifier",
        }[leak.kind]
        label = f"{self.found.samples[leak.sample].place}, {what} of record {record.number}"
        label += f" in {record.file}" * bool(record.file)
        return label + ", with an identifier" * ("identifier" in leak.kinds - {leak.kind})

    def first_leaks(self, count: int, width: int) -> Iterator[tuple[str, Excerpt]]:
        for leak in self.found.search.leaks[:count]:
            label, sample = self.leak_label(leak), self.found.samples[leak.sample]
            if self.found.no_text:
                yield label, _NOTHING
            elif leak.identifier:
                yield label, around(sample.text, _room(label, width), *leak.identifier[:2])
            else:
                focus = leak.passage.words(sample.sentence) if leak.passage else ()
                yield label, excerpt(sample.text, _room(label, width), focus)

    def _lines(self, places: Iterable[int]) -> str:
        numbers = [str(self.found.samples[place].number) for place in places]
        more = len(numbers) - _PRINTED_LINES
        listed = f"line{'s' * (len(numbers) > 1)} {', '.join(numbers[:_PRINTED_LINES])}"
        return listed + f" and {more:,} more, which --json lists" * (more > 0)


def as_text(report: Report, width: int) -> str:
    def wrapped(text: str, number: str = "") -> str:
        return fill(
            printable(number + text),
            width,
            break_on_hyphens=False,
            break_long_words=False,
            subsequent_indent=" " * len(number),
        )

    def listing(examples: Iterable[tuple[str, Excerpt]]) -> list[str]:
        return [
            printable(_INDENT + ": ".join(filter(None, [label, str(text)])))
            for label, text in examples
        ]

    room = width - len(_INDENT)
    leaks = listing(report.first_leaks(_PRINTED_LEAKS, room))
    if more := len(report.found.search.leaks) - len(leaks):
        leaks.append(f"{_INDENT}and {more:,} more, none rarer. --json lists them all.")
    blocks = [
        [printable(f"{report.file}: {report.verdict}"), wrapped(report.opening)],
        [wrapped(f"Leaks: {report.leak_summary}"), *leaks],
    ]
    for number, fault in enumerate(report.found.faults, 1):
        summary = wrapped(f"[{fault.kind}] {fault.summary}", f"{number}. ")
        blocks.append([summary, *listing(report.examples(fault, room))])
    if not report.found.faults:
        blocks.append(
            [wrapped("No finding: nothing else that was checked stands out from chance.")]
        )
    if report.label_summary:
        blocks.append([wrapped(report.label_summary)])
    scores = [
        f"{name} {value:.3f}" + ("" if real is None else f" (real text {real:.3f})")
        for name, value, real, _ in report.scores
    ]
    if scores:
        blocks.append([wrapped(f"Scores: {', '.join(scores)}.")])
    blocks.append(list(map(wrapped, report.kept_summary)))
    return "\n\n".join(map("\n".join, filter(None, blocks)))


def _room(label: str, width: int) -> int:
    return max(_LEAST_ROOM, width - len(f"{label}: ……"))
