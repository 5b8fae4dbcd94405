"""The result of `diagnose`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import get_args

from textgen_bench._diagnosis import page, report
from textgen_bench._diagnosis.examination import Reason
from textgen_bench._diagnosis.faults import Kind
from textgen_bench._diagnosis.leaks import LeakKind

FAIL_ON = ("findings", "leaks", *get_args(Kind), *get_args(LeakKind))


@dataclass(frozen=True, kw_only=True)
class Finding:
    kind: Kind
    summary: str
    share: float
    samples: list[int] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Leak:
    sample: int
    record: int
    kind: LeakKind
    words: int
    file: str


@dataclass(frozen=True, kw_only=True)
class Mislabelled:
    sample: int
    label: str | None
    likely: str | None


@dataclass(frozen=True, kw_only=True)
class Dropped:
    sample: int
    reason: Reason


@dataclass(frozen=True, kw_only=True, repr=False)
class Diagnosis:
    """What sets samples apart from real text. Printing it gives the report, with examples."""

    file: str
    """Its path, a stored model's name, or `samples` for texts that came from neither."""
    scores: dict[str, float]
    """The headline scores."""
    real: dict[str, float]
    """What as many real texts score."""
    findings: list[Finding]
    """Gravest first. Each has a `kind`, a `summary`, its `samples` by line, and their `share`."""
    leaks: list[Leak]
    """One for each record that a sample leaks, the rarest first: the lines of the `sample` and the
    `record`, the `kind`, the `words` that they share, and the record's `file` if there are several.
    """
    leak_rate: float
    """The share of samples that leak."""
    real_leak_rate: float
    """The share of real texts that would, each held against the others."""
    mislabelled: list[Mislabelled]
    """Each `sample` whose `label` a classifier disputes, with the `likely` one."""
    dropped: list[Dropped]
    """With `keep`, each `sample` that was left out, and the `reason`."""
    failed: list[str]
    """Those of `fail_on` that were found."""
    _report: report.Report = field(compare=False)

    def __repr__(self) -> str:
        return self.to_text()

    def to_text(self, width: int = 100) -> str:
        """The report that the command prints."""
        return report.as_text(self._report, width)

    def to_html(self) -> str:
        """One page that needs no other file. It quotes real text, unless `no_text` was given."""
        return page.as_html(self._report)


def diagnosis(described: report.Report, fail_on: Sequence[str]) -> Diagnosis:
    found = described.found
    numbers, records = [line.number for line in found.samples], found.records.lines
    findings = [
        Finding(
            kind=fault.kind,
            summary=fault.summary,
            share=float(fault.samples.mean()),
            samples=list(compress(numbers, fault.samples)),
        )
        for fault in found.faults
    ]
    leaks = [
        Leak(
            sample=numbers[leak.sample],
            record=records[leak.record].number,
            kind=leak.kind,
            words=leak.words,
            file=records[leak.record].file,
        )
        for leak in found.search.leaks
    ]
    mislabelled = [
        Mislabelled(sample=numbers[place], label=None, likely=None)
        if found.no_text
        else Mislabelled(sample=numbers[place], label=found.samples[place].label, likely=likely)
        for place, likely in (found.labels.likely if found.labels else {}).items()
    ]
    unfit = found.unfit if described.kept else {}
    present = {kind for each in found.faults for kind in (each.kind, "findings")}
    present |= {kind for each in found.search.leaks for kind in (*each.kinds, "leaks")}
    return Diagnosis(
        file=described.file,
        scores={score.name: score.value for score in described.scores},
        real={score.name: score.real for score in described.scores if score.real is not None},
        findings=findings,
        leaks=leaks,
        leak_rate=described.leaking / len(numbers),
        real_leak_rate=found.search.real_rate,
        mislabelled=mislabelled,
        dropped=[Dropped(sample=numbers[place], reason=why) for place, why in unfit.items()],
        failed=[kind for kind in fail_on if kind in present],
        _report=described,
    )
