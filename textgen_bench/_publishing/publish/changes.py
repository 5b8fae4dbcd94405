"""Work out all that new results do to a published folder's records, before any is written."""

import logging
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from textgen_bench._core.errors import InputError
from textgen_bench._publishing.publish.merging import adds_to, has_same_outputs, merged, relied_on
from textgen_bench._publishing.publish.privacy import Privacy
from textgen_bench._publishing.publish.replacing import other_versions, refuse_losses
from textgen_bench._publishing.publish.results import Result, rows_named
from textgen_bench._store.disk import LenientReader
from textgen_bench._store.documents import Record
from textgen_bench._store.records import place_of, read_record, record_folders

logger = logging.getLogger(__name__)


@dataclass
class Changes:
    written: dict[Path, Result] = field(default_factory=dict)
    """By their places."""
    removed: list[Path] = field(default_factory=list)
    records: dict[Path, Record] = field(default_factory=dict)
    """All that the folder will hold, each by where its samples are now."""
    arrived: list[Record] = field(default_factory=list)
    """Those of the new results."""
    others: list[Record] = field(default_factory=list)


def changes_of(new: Iterable[Result], target: Path, privacy: Privacy, replace: bool) -> Changes:
    changes, replaced = Changes(), list[Record]()
    new = list(map(privacy.renamed, new))
    places = {place_of(result.record) for result in new}
    others = _others(target, places)
    outdated = other_versions((result.record for result in new), others)
    stale = {path: others.pop(path) for path in sorted(outdated)}

    for result in new:
        place = place_of(result.record)
        old = LenientReader().attempt(partial(read_record, target / place))
        is_same = old is not None and has_same_outputs(result.record, old)
        if old and is_same:
            pinned = relied_on(old, others.values())
            result = result.with_record(merged(result.record, old, replace, pinned))
        result = privacy.publishable(result)
        if old and is_same and not adds_to(result.record, old):
            result = Result(old, target / place)
        else:
            changes.written[place] = result
            replaced += [old] if old else []
        changes.records[result.folder] = result.record
        changes.arrived.append(result.record)

    if not replace:
        refuse_losses([*replaced, *stale.values()], changes.arrived)
    for old in stale.values():
        logger.info("%s: seed %s ran otherwise, so it is removed.", rows_named([old]), old.seed)
    changes.removed += stale

    for path, record in others.items():
        result = privacy.mended(Result(record, path))
        if target / (place := place_of(result.record)) != path:
            changes.removed.append(path)
        if place not in places:
            changes.records[result.folder] = result.record
            changes.others.append(result.record)
            changes.written |= {place: result} if result.is_changed else {}
    return changes


def _others(target: Path, places: Container[Path]) -> dict[Path, Record]:
    paths = (path for path in record_folders(target) if path.relative_to(target) not in places)
    found = {path: read_record(path) for path in paths}
    for path, record in found.items():
        if path != target / place_of(record):
            raise InputError(f"{path} belongs in {place_of(record)}. Move it out of {target}.")
    return found
