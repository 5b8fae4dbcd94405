"""What stands beside a row's name: its flags, what the board holds against it, and its notes."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from textgen_bench._core.names import REAL_TEXT
from textgen_bench._leaderboard.repeats import Repeats
from textgen_bench._leaderboard.row import Row
from textgen_bench._plugins.registry import installed
from textgen_bench._store.documents import Record
from textgen_bench._tasks import TASKS
from textgen_bench._tasks.impossible import impossible_in_record

LOWERING_FLAGS = ("memorised", "mode-collapse")
FLAGS = {
    "memorised": "copies its training text, so it ranks below the rest",
    "mode-collapse": "writes too few different texts, so it ranks below the rest",
    "posterior-collapse": "ignores its latent code",
}
REPEATED_SEEDS, PICKED_SEEDS, SAME_SAMPLES = "repeated-seeds", "picked-seeds", "same-samples"
NO_INTERVAL, IMPOSSIBLE = "no-interval", "impossible"

_MOST_NAMED = 3


@dataclass(frozen=True)
class Mark:
    kind: str
    """A flag, a key of `Row.marks`, or `note`."""
    label: str
    explanation: str
    is_warning: bool


def marks_of(row: Row) -> list[Mark]:
    flags = [Mark(flag, flag, f"The model {FLAGS[flag]}.", True) for flag in row.flags]
    # A model without randomness repeats its seeds, through no fault.
    own = [
        Mark(kind, kind.replace("-", " "), f"{text[0].upper()}{text[1:]}.", kind != REPEATED_SEEDS)
        for kind, text in row.marks.items()
    ]
    notes = [note for note in row.notes if note not in row.marks.values()]
    return [*flags, *own, *(Mark("note", note, note, False) for note in notes)]


def marked(row: Row, marks: Mapping[str, str]) -> Row:
    """Each is a note too, so that every table and every program that shows notes shows it."""
    if not (marks := {kind: text for kind, text in marks.items() if text}):
        return row
    return replace(row, marks=row.marks | marks, notes=[*row.notes, *marks.values()])


def doubts(
    row: Row, records: Sequence[Record], stored: Collection[int], repeats: Repeats
) -> dict[str, str]:
    """`records` include the row's repeated seeds, and `stored` is every seed of it on the board."""
    faults = (f for each in records for f in impossible_in_record(each, installed().metrics))
    what = "samples" if TASKS[row.task].has_outputs else "scores"
    return {
        REPEATED_SEEDS: _on_repeated(row, what),
        PICKED_SEEDS: "; ".join(_on_picked(row, stored)),
        SAME_SAMPLES: "; ".join(_on_others(row, records, repeats, what)),
        IMPOSSIBLE: next((f"no rank, because {fault}" for fault in faults), ""),
    }


def listed(items: Iterable[object]) -> str:
    names = list(map(str, items))
    if len(names) > _MOST_NAMED + 1:
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _seeds(seeds: Collection[int]) -> str:
    return f"seed{'s' * (len(seeds) > 1)} {listed(sorted(seeds))}"


def _on_repeated(row: Row, what: str) -> str:
    if not (repeated := row.repeated_seeds):
        return ""
    firsts = set(repeated.values())
    return (
        f"the {what} of {_seeds(repeated)} repeat those of {_seeds(firsts)}, "
        "and equal seeds count as one"
    )


def _on_picked(row: Row, stored: Collection[int]) -> Iterator[str]:
    if (seeds := row.counted_seeds) != list(range(count := len(seeds))):
        due = "seed 0" if count == 1 else f"seeds 0 to {count - 1}"
        yield f"it has {_seeds(seeds)}, not {due}, so better seeds may have been picked"
    if absent := {*stored} - {*row.seeds}:
        yield f"it leaves out {_seeds(absent)}, which ran or scored under other conditions"


def _on_others(row: Row, records: Sequence[Record], repeats: Repeats, what: str) -> Iterator[str]:
    """Both rows are marked, because a record's date is only its writer's word."""
    alike = [pair for record in records for pair in repeats.of(record).items()]
    others = {model for (model, _), _ in alike if row.model not in (model, REAL_TEXT)}
    equal = {model for (model, _), is_equal in alike if is_equal} & others
    if equal:
        yield f"it has the same {what} as {listed(sorted(equal))}"
    if others - equal:
        yield f"it shares most of its {what} with {listed(sorted(others - equal))}"
