"""A record on its way to a published folder."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from textgen_bench._store.documents import Record

_NAMED_ROWS = 10


@dataclass(frozen=True)
class Result:
    record: Record
    folder: Path
    """Where its samples are."""
    is_changed: bool = False
    """If not, the record's file is there too, and is copied as it is, whatever its format."""

    def with_record(self, record: Record) -> "Result":
        return self if record == self.record else replace(self, record=record, is_changed=True)

    def updated(self, **changes: Any) -> "Result":
        return self.with_record(self.record.model_copy(update=changes))


def rows_named(records: Iterable[Record], with_board: bool = False) -> str:
    names = sorted(
        {f"{r.model} on {r.dataset}" + f" ({r.task}, {r.protocol})" * with_board for r in records}
    )
    more = len(names) - _NAMED_ROWS
    return ", ".join(names[:_NAMED_ROWS]) + f" and {more} more" * (more > 0)
