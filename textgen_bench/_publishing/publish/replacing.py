"""What new records do to those that a published folder already holds."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from textgen_bench._leaderboard.grouping import ran_alike
from textgen_bench._plugins.spelling import split_variant
from textgen_bench._publishing.publish.privacy import rows_named
from textgen_bench._site.command import parts_of
from textgen_bench._store.disk import Reader
from textgen_bench._store.documents import Record
from textgen_bench._store.records import RECORD, SAMPLES, board_of, read_record

logger = logging.getLogger(__name__)


def other_versions(new: Iterable[Record], records: Mapping[Path, Record]) -> set[Path]:
    """Those of `records` that are in a row of `new`, and did not run as its newest seed did."""
    newest = {(board_of(r), r.model): r for r in sorted(new, key=lambda r: r.created)}
    return {
        path
        for path, record in records.items()
        if not ran_alike(record, newest.get((board_of(record), record.model), record))
    }


def is_rescored_at(folder: Path, record: Record) -> bool:
    """Publishing a run once more must not undo what `rescore` has done to its records since."""
    there = Reader().attempt(lambda: read_record(folder))
    same = ("cell", "created", "samples_sha256", "ratings")
    return (
        there is not None
        and all(getattr(there, field) == getattr(record, field) for field in same)
        and (there.edition, there.metrics) != (record.edition, record.metrics)
        and record.at_count.keys() <= there.at_count.keys()
    )


def remove(records: Mapping[Path, Record]) -> None:
    for folder, record in records.items():
        logger.info(
            "%s: seed %s ran otherwise, so it is removed.", rows_named([record]), record.seed
        )
        (folder / RECORD).unlink()
        (folder / SAMPLES).unlink(missing_ok=True)
        if not any(folder.iterdir()):
            folder.rmdir()


def report_relatives(new: Iterable[Record], kept: Iterable[Record]) -> None:
    """A model's other rows may still be wanted, so they are only named."""
    newer = defaultdict(list)
    for record in new:
        if record.training:
            newer[_family(record)].append(record)
    behind = [
        old
        for old in kept
        if old.training and any(_is_outdated_by(old, each) for each in newer[_family(old)])
    ]
    if behind:
        logger.warning(
            "These rows stay, but did not run as their model's new rows did, or repeat one under "
            "another name: %s. Run them again, or withdraw them.",
            rows_named(behind, with_board=True),
        )


def _family(record: Record) -> tuple[str, str, str]:
    """Its model on its data, whatever the options, the task, the protocol and the decoding."""
    return record.data, record.preset, split_variant(parts_of(record.model)[0])[0]


def _is_outdated_by(old: Record, new: Record) -> bool:
    variants = {parts_of(each.model)[0] for each in (old, new)}
    if len(variants) == 1:
        return not ran_alike(old, new)
    # When a variant's options become the defaults, its row has a twin.
    named = {name for variant in variants for name in split_variant(variant)[1]}
    compared = (old.options.keys() & new.options.keys()) | named
    is_twin = all(
        name in old.options and old.options[name] == new.options.get(name) for name in compared
    )
    return is_twin or old.revision != new.revision
