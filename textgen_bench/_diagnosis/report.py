"""A diagnosis in words, for the terminal and the page alike."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from heapq import nlargest
from textwrap import fill

from textgen_bench._core.escaping import printable
from textgen_bench._diagnosis.examination import Examination
from textgen_bench._diagnosis.excerpts import Excerpt, excerpt
from textgen_bench._diagnosis.faults import Fault, percent, some

_PRINTED_LEAKS = 20
_INDENT, _LEAST_ROOM = " " * 5, 40
# With fewer on a side, a fault in one text of five can pass for luck.
_FEW = 100


@dataclass(frozen=True)
class Report:
    file: str
    scores: dict[str, float]
    real_scores: dict[str, float]
    found: Examination

    @property
    def opening(self) -> str:
        count, samples, real = (
            len(each) for each in (self.found.faults, self.found.samples, self.found.real)
        )
        verdict = f"{some(count, 'findings')}{', gravest first' * (count > 1)}."
        if not count:
            verdict = "No finding: nothing that was checked stands out from chance."
        if min(samples, real) < _FEW:
            verdict += f" With under {_FEW} texts on a side, only a common fault can be found."
        return f"{some(samples, 'samples')} against {some(real, 'real texts')}. {verdict}"

    @property
    def leak_summary(self) -> str:
        count, samples = len(self.found.leaked), len(self.found.samples)
        unit, real = self.found.pool.unit, self.found.record_leaks
        who = f"{count:,} of {some(samples, 'samples')} ({percent(count / samples)})"
        return (
            f"{who if count else 'No sample'} contain{'s' * (count < 2)} a whole record of the "
            f"real text, or a run of {unit.long_run} or more {unit.name} of one. The rate among "
            f"the {some(len(real), 'records')} themselves is {percent(real.mean())}."
        )

    def examples(self, fault: Fault, width: int) -> Iterator[tuple[str, Excerpt]]:
        """Each under a label, with which it fits in `width`."""
        for shown in fault.examples:
            line = self.found.lines[shown.text]
            side = "" if shown.text < len(self.found.samples) else "real text"
            label = ", ".join(filter(None, [side, line.place, shown.note]))
            yield label, excerpt(line.text, _room(label, width), shown.focus, shown.at_end)

    def longest_leaks(self, count: int, width: int) -> Iterator[tuple[str, Excerpt]]:
        for sample, record, passage in nlargest(
            count, self.found.leaked, key=lambda leak: leak[2].length
        ):
            length = some(passage.length, self.found.pool.unit.name)
            label = f"{sample.place}, {length} of record {record.number}"
            label += f" in {record.file}" * bool(record.file)
            yield label, excerpt(sample.text, _room(label, width), passage.words(sample.sentence))


def as_text(report: Report, width: int) -> str:
    def wrapped(text: str, number: str = "") -> str:
        return fill(
            printable(number + text),
            width,
            break_on_hyphens=False,
            subsequent_indent=" " * len(number),
        )

    def listing(examples: Iterable[tuple[str, Excerpt]]) -> list[str]:
        return [printable(f"{_INDENT}{label}: {text}") for label, text in examples]

    room, blocks = width - len(_INDENT), [[wrapped(f"{report.file}: {report.opening}")]]
    for number, fault in enumerate(report.found.faults, 1):
        summary = wrapped(f"[{fault.kind}] {fault.summary}", f"{number}. ")
        blocks.append([summary, *listing(report.examples(fault, room))])
    leaks = listing(report.longest_leaks(_PRINTED_LEAKS, room))
    if more := len(report.found.leaked) - len(leaks):
        leaks.append(f"{_INDENT}and {more:,} more, none longer. --json lists them all.")
    blocks.append([wrapped(f"Leaks: {report.leak_summary}"), *leaks])
    real = report.real_scores
    scores = [
        f"{name} {value:.3f}" + (f" (real text {real[name]:.3f})" if name in real else "")
        for name, value in report.scores.items()
    ]
    if scores:
        blocks.append([wrapped(f"Scores: {', '.join(scores)}.")])
    return "\n\n".join(map("\n".join, blocks))


def _room(label: str, width: int) -> int:
    return max(_LEAST_ROOM, width - len(f"{label}: ……"))
