"""Gather records into rankings, so that only those that may be compared share one."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from textgen_bench._core.names import REAL_TEXT, TaskName
from textgen_bench._core.specs import DatasetSpec
from textgen_bench._data.tokeniser import FOR_OWN_TEXT, TEXYGEN
from textgen_bench._plugins.choices import revision_in
from textgen_bench._plugins.registry import installed
from textgen_bench._plugins.spelling import split_variant
from textgen_bench._store.documents import Record
from textgen_bench._tasks import DEFAULT_TASK

logger = logging.getLogger(__name__)

_COUNT_TOLERANCE = 0.01


class Version(NamedTuple):
    """A metric that gains an option stays the same metric until that option is set."""

    revision: str
    options: dict[str, Any] | None


@dataclass
class Ranking:
    records: list[Record] = field(default_factory=list)
    counts: set[int] = field(default_factory=set)
    """The numbers of samples at which its records are compared."""
    versions: dict[str, Version] = field(default_factory=dict)

    def add(self, record: Record, count: int) -> None:
        self.records.append(record)
        self.counts.add(count)
        self.versions |= _versions(record)

    def has_versions_of(self, record: Record) -> bool:
        return all(self.versions.get(n, v) == v for n, v in _versions(record).items())

    def has_count_near(self, count: int) -> bool:
        counts = [*self.counts, count]
        return max(counts) - min(counts) <= _COUNT_TOLERANCE * max(counts)


def rankings_of(records: Iterable[Record]) -> Iterator[Ranking]:
    """In the order of showing."""
    boards: dict[tuple[object, ...], list[Record]] = defaultdict(list)
    for record in sorted(records, key=lambda record: record.created, reverse=True):
        boards[board_order(record)].append(record)
    for board in sorted(boards.values(), key=lambda board: board_order(board[0])):
        yield from _rankings(_newest_recipes(board))


def board_order(record: Record) -> tuple[str, bool, TaskName, str, str, bool, str, str]:
    """What sets a board apart, in the order of showing: by dataset, with generation first."""
    return (
        record.dataset,
        record.task != DEFAULT_TASK.name,
        record.task,
        record.protocol,
        record.preset,
        tokeniser_of(record) not in default_tokenisers(record.dataset),
        tokeniser_of(record),
        record.data,
    )


def tokeniser_of(record: Record) -> str:
    return record.tokeniser or TEXYGEN


@cache
def default_tokenisers(dataset: str) -> frozenset[str]:
    """One, unless the name could be a user's folder or a dataset from a plugin file."""
    if spec := installed().datasets.get(split_variant(dataset)[0]):
        return frozenset([spec.tokeniser])
    is_file = "." in dataset
    return frozenset([FOR_OWN_TEXT] if is_file else [FOR_OWN_TEXT, DatasetSpec.tokeniser])


def by_model(records: Iterable[Record]) -> dict[str, list[Record]]:
    grouped = defaultdict(list)
    for record in records:
        grouped[record.model].append(record)
    return grouped


def _newest_recipes(newest_first: list[Record]) -> list[Record]:
    """Seeds left over from older code, defaults or another device must not enter a mean."""
    kept = []
    for records in by_model(newest_first).values():
        # Two copies of one seed, as in a folder that holds two runs, are not two seeds.
        for record in {record.seed: record for record in reversed(records)}.values():
            if ran_alike(record, records[0]):
                kept.append(record)
            else:
                logger.warning(
                    "%s on %s, seed %s, is left out: other code or another device made it. "
                    "Run that seed again.",
                    *(record.model, record.dataset, record.seed),
                )
    return sorted(kept, key=lambda record: record.created, reverse=True)


def ran_alike(one: Record, other: Record) -> bool:
    """A recipe leaves out the options at their defaults, and a default can change."""
    shared = one.options.keys() & other.options.keys()
    return one.recipe == other.recipe and all(one.options[n] == other.options[n] for n in shared)


def _versions(record: Record) -> dict[str, Version]:
    options = record.metric_options
    return {n: Version(revision_in(v), options.get(n)) for n, v in record.metrics.items()}


def _numbered_revisions(record: Record) -> Iterator[tuple[str, int]]:
    """A hash of a plugin's source tells nothing of its age."""
    return ((n, int(v.revision)) for n, v in _versions(record).items() if v.revision.isdecimal())


def _rankings(records: list[Record]) -> list[Ranking]:
    newest = dict(sorted(pair for record in records for pair in _numbered_revisions(record)))

    def precedence(record: Record) -> tuple[bool, bool]:
        """Real text has the protocol's own sample count, so it sets that of the first ranking."""
        is_older = any(number < newest[name] for name, number in _numbered_revisions(record))
        return is_older, record.model != REAL_TEXT

    rankings: list[Ranking] = []
    for record in sorted(records, key=precedence):
        fitting = (
            each
            for each in rankings
            if each.has_count_near(record.sample_count) and each.has_versions_of(record)
        )
        if (ranking := next(fitting, None)) is None:
            rankings.append(ranking := Ranking())
        ranking.add(record, record.sample_count)
    by_count = sorted(rankings, key=lambda each: min(each.counts))
    for place, smaller in enumerate(by_count):
        for larger in by_count[place + 1 :]:
            _take_in(smaller, larger)
    return sorted(
        (each for each in rankings if each.records),
        key=lambda each: min(map(precedence, each.records)),
    )


def _take_in(smaller: Ranking, larger: Ranking) -> None:
    """Move the rows that were also scored at the smaller count, unless that breaks a board up."""
    if not smaller.records:
        return
    count, rows = min(smaller.counts), by_model(larger.records)
    moving = [
        name
        for name, seeds in rows.items()
        if all(
            smaller.has_versions_of(seed)
            and (count in seed.at_count or smaller.has_count_near(seed.sample_count))
            for seed in seeds
        )
    ]
    if len(moving) + len(by_model(smaller.records)) <= len(rows) - len(moving):
        return
    for name in moving:
        for record in rows.pop(name):
            if count in record.at_count:
                smaller.add(_at_count(record, count), count)
            else:
                smaller.add(record, record.sample_count)
    larger.records = [record for seeds in rows.values() for record in seeds]
    larger.counts = {record.sample_count for record in larger.records}


def _at_count(record: Record, count: int) -> Record:
    """Scores that need weights stay as they are, and so does a flag that all its samples earned."""
    fewer = record.at_count[count]
    update: dict[str, Any] = {
        "scores": record.scores | fewer.scores,
        "signatures": record.signatures | fewer.signatures,
        "flags": sorted({*record.flags, *fewer.flags}),
        "notes": [*record.notes, f"compared at {count:,} of its {record.sample_count:,} samples"],
    }
    for spread in ("per_query", "intervals", "resamples"):
        kept = {n: v for n, v in getattr(record, spread).items() if n not in fewer.scores}
        update[spread] = kept | getattr(fewer, spread)
    return record.model_copy(update=update)
