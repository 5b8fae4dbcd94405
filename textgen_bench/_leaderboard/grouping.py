"""Gather records into rankings, so that only those that may be compared share one."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from textgen_bench._core.names import DEFAULT_TASK, REAL_TEXT
from textgen_bench._leaderboard.about import About, about, by_model
from textgen_bench._plugins.choices import revision_in
from textgen_bench._store.documents import Record

logger = logging.getLogger(__name__)

TASK = "the task"
"""Its version stands among the metrics', none of which has a space in its name."""
_COUNT_TOLERANCE = 0.05


class Version(NamedTuple):
    """A metric that gains an option stays the same metric until that option is set."""

    revision: str
    options: dict[str, Any] | None


@dataclass
class Ranking:
    count: int
    """Of its first record's samples."""
    records: list[Record] = field(default_factory=list)
    versions: dict[str, Version] = field(default_factory=dict)

    @cached_property
    def about(self) -> About:
        return about(self.records)

    @property
    def has_usual_tokeniser(self) -> bool:
        return self.records[0].tokeniser in self.about.dataset.tokenisers

    def has_versions_of(self, record: Record) -> bool:
        return all(self.versions.get(n, v) == v for n, v in _versions(record).items())

    def has_count_near(self, count: int) -> bool:
        return abs(count - self.count) <= _COUNT_TOLERANCE * max(count, self.count)


def rankings_of(records: Iterable[Record]) -> Iterator[Ranking]:
    """In the order of showing."""
    boards: dict[tuple[object, ...], list[Record]] = defaultdict(list)
    for record in sorted(records, key=lambda record: record.created, reverse=True):
        boards[board_order(record)].append(record)
    found = [_rankings(_newest_recipes(board)) for board in boards.values()]
    for rankings in sorted(found, key=lambda each: showing_order(each[0])):
        yield from rankings


def board_order(record: Record) -> tuple[str | bool, ...]:
    """What sets a board apart: by dataset, with generation and the protocol `tuned` first."""
    task = record.task != DEFAULT_TASK, record.task
    protocol = record.protocol != "tuned", record.protocol
    return record.dataset, *task, *protocol, record.preset, record.tokeniser, record.data


def showing_order(ranking: Ranking) -> tuple[str | bool, ...]:
    *conditions, tokeniser, data = board_order(ranking.records[0])
    return *conditions, not ranking.has_usual_tokeniser, tokeniser, data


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
    task = Version(record.task_revision, {"several_targets": record.several_targets})
    metrics = {n: Version(revision_in(v), options.get(n)) for n, v in record.metrics.items()}
    return {TASK: task, **metrics}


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
            rankings.append(ranking := Ranking(record.sample_count))
        ranking.records.append(record)
        ranking.versions |= _versions(record)
    return rankings
