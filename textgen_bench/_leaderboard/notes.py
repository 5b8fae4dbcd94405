"""Flags, and the notes that a board makes on a row's evidence."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from textgen_bench._core.names import REAL_TEXT
from textgen_bench._leaderboard.repeats import Repeats
from textgen_bench._leaderboard.row import Row
from textgen_bench._store.documents import Record
from textgen_bench._store.impossible import impossible_in_record

LOWERING_FLAGS = ("memorised", "mode-collapse", "ignores-prompt")
FLAGS = {
    "memorised": "copies its training text, so it ranks below the rest",
    "mode-collapse": "writes too few different texts, so it ranks below the rest",
    "posterior-collapse": "ignores its latent code",
    "ignores-prompt": "writes what would suit any other prompt as well, so it ranks below the rest",
}
REPEATED_SEEDS, PICKED_SEEDS, SAME_SAMPLES = "repeated-seeds", "picked-seeds", "same-samples"
NO_INTERVAL, IMPOSSIBLE = "no-interval", "impossible"

_MOST_NAMED = 3


def doubts(
    row: Row, records: Sequence[Record], stored: Collection[int], repeats: Repeats
) -> dict[str, str]:
    """`records` include the row's repeated seeds, and `stored` is every seed of it on the board."""
    limits = {name: (each.about.least, each.about.most) for name, each in row.about.scores.items()}
    faults = (fault for each in records for fault in impossible_in_record(each, limits))
    what = "samples" if row.about.task.has_outputs else "scores"
    found = {
        REPEATED_SEEDS: _on_repeated(row, what),
        PICKED_SEEDS: "; ".join(_on_picked(row, stored)),
        SAME_SAMPLES: "; ".join(_on_others(row, records, repeats, what)),
        IMPOSSIBLE: next((f"no rank, because {fault}" for fault in faults), ""),
    }
    return {kind: text for kind, text in found.items() if text}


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
    """Both rows get the note, because a record's date is only its writer's word."""
    alike = [pair for record in records for pair in repeats.of(record).items()]
    others = {model for (model, _), _ in alike if row.model not in (model, REAL_TEXT)}
    equal = {model for (model, _), is_equal in alike if is_equal} & others
    if equal:
        yield f"it has the same {what} as {listed(sorted(equal))}"
    if others - equal:
        yield f"it shares most of its {what} with {listed(sorted(others - equal))}"
