"""Find the records of one board that are the same evidence twice."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from textgen_bench._leaderboard.about import majority
from textgen_bench._store.documents import Record
from textgen_bench._store.fingerprints import nearly_equal

Name = tuple[str, int | None]
"""A record's model and seed."""

# Beyond this many, two machines disagree on one model's scores.
_DECIMALS = 6


class Repeats:
    def __init__(self, records: Sequence[Record]) -> None:
        holders: dict[Hashable, list[Name]] = defaultdict(list)
        has_outputs = majority(each.descriptions.task.has_outputs for each in records)
        for record in records:
            for identity in _identities(record, has_outputs):
                holders[identity].append(_name(record))
        self._alike: dict[Name, dict[Name, bool]] = defaultdict(dict)
        sketches = [record.fingerprint.sketch if record.fingerprint else "" for record in records]
        for places in nearly_equal(sketches):
            self._join([_name(records[place]) for place in places], is_equal=False)
        for names in holders.values():
            self._join(names, is_equal=True)

    def _join(self, names: list[Name], is_equal: bool) -> None:
        for name in names:
            self._alike[name] |= {other: is_equal for other in names if other != name}

    def of(self, record: Record) -> dict[Name, bool]:
        """The others that it resembles: True for an equal one, and False for a nearly equal."""
        return self._alike.get(_name(record), {})

    def among(self, seeds: Sequence[Record]) -> dict[int, int]:
        """Each of a row's seeds that repeats an earlier one, with the seed that counts for it."""
        repeated: dict[int, int] = {}
        earlier: list[int] = []
        for record in seeds:
            if record.seed is not None:
                twins = (seed for seed in earlier if (record.model, seed) in self.of(record))
                if (twin := next(twins, None)) is not None:
                    repeated[record.seed] = repeated.get(twin, twin)
                earlier.append(record.seed)
        return repeated


def _name(record: Record) -> Name:
    return record.model, record.seed


def _identities(record: Record, has_outputs: bool) -> Iterator[Hashable]:
    """Older records have no fingerprint, and a task without samples has only its scores."""
    if record.fingerprint:
        yield "samples", record.fingerprint.whole
    if record.samples_sha256:
        yield "packed", record.samples_sha256
    if record.origin and not record.fingerprint:
        yield "file", record.origin.sha256, record.origin.column
    if record.scores and not has_outputs:
        yield frozenset((name, round(value, _DECIMALS)) for name, value in record.scores.items())
