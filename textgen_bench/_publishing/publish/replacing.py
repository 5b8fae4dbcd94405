"""What new records do to those that a published folder already holds."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from textgen_bench._core.errors import InputError
from textgen_bench._leaderboard.about import HUMAN_FLUENCY
from textgen_bench._leaderboard.grouping import ran_alike
from textgen_bench._publishing.publish.merging import is_newer, metric_of
from textgen_bench._publishing.publish.results import rows_named
from textgen_bench._store.documents import Record
from textgen_bench._store.records import board_of

logger = logging.getLogger(__name__)


def other_versions(new: Iterable[Record], records: Mapping[Path, Record]) -> set[Path]:
    """Those of `records` that are in a row of `new`, and did not run as its newest seed did."""
    newest = {(board_of(r), r.model): r for r in sorted(new, key=lambda r: r.created)}
    return {
        path
        for path, record in records.items()
        if not ran_alike(record, newest.get((board_of(record), record.model), record))
    }


def refuse_losses(replaced: Iterable[Record], new: Iterable[Record]) -> None:
    """A seed that goes with no successor is held against its row's newest."""
    successors: dict[tuple[object, ...], Record] = {}
    for record in sorted(new, key=lambda record: record.created):
        row = (board_of(record), record.model)
        successors |= {(*row, record.seed): record, row: record}
    losses: dict[str, dict[str, None]] = defaultdict(dict)
    for old in replaced:
        row = (board_of(old), old.model)
        if lost := _lost(old, successors.get((*row, old.seed)) or successors[row]):
            losses[rows_named([old], with_board=True)] |= dict.fromkeys(lost)
    if losses:
        rows = "; ".join(f"{row} would lose {', '.join(lost)}" for row, lost in losses.items())
        raise InputError(f"{rows}. Run with those metrics too, or give --replace.")


def _lost(old: Record, new: Record) -> list[str]:
    """A later version of a metric may have other scores, and classes may have become numbers."""
    kept = set(new.scores)
    if new.descriptions.task.condition == "label" and new.text_withheld != old.text_withheld:
        stems = {each.about.stem for each in new.descriptions.by_score().values()}
        described = old.descriptions.by_score().items()
        kept = {*kept, *(name for name, each in described if each.about.stem in stems)}
    scores = [
        score
        for score in old.scores
        if score not in kept and not is_newer(new, old, metric_of(old, score))
    ]
    return scores + [HUMAN_FLUENCY] * bool(old.ratings and not new.ratings)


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
    return record.data, record.preset, record.variant.name


def _is_outdated_by(old: Record, new: Record) -> bool:
    if old.variant == new.variant:
        return not ran_alike(old, new)
    # When a variant's options become the defaults, its row has a twin.
    named = old.variant.changed.keys() | new.variant.changed.keys()
    compared = (old.options.keys() & new.options.keys()) | named
    is_twin = all(
        name in old.options and old.options[name] == new.options.get(name) for name in compared
    )
    return is_twin or old.revision != new.revision
