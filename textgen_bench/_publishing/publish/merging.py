"""Two records of the same outputs become one, with the scores of both."""

import logging
import math
from collections.abc import Iterable, Set
from typing import Any

from textgen_bench._core.names import REAL_TEXT
from textgen_bench._leaderboard.grouping import ran_alike
from textgen_bench._plugins.choices import revision_in
from textgen_bench._plugins.registry import installed
from textgen_bench._publishing.publish.results import rows_named
from textgen_bench._store.documents import Record
from textgen_bench._store.records import board_of

logger = logging.getLogger(__name__)

BY_SCORE = ("scores", "signatures", "better", "per_query", "intervals", "resamples")
_BY_METRIC = ("metrics", "metric_options")
_OF_AN_EDITION = ("edition", "scored_in", "diagnosis", "fingerprint")
_BESIDE_SCORES = (
    *("cell", "options", "edition", "origin", "ratings", "tuning", "public"),
    *("text_withheld", "samples_sha256", "showing", "diagnosis", "notes"),
)


def has_same_outputs(new: Record, old: Record) -> bool:
    """A samples file changes when it is screened, and its fingerprint does not."""
    if (new.task_revision, new.several_targets) != (old.task_revision, old.several_targets):
        return False
    if new.model == REAL_TEXT:
        return new.sample_count == old.sample_count
    if new.samples_sha256 and new.samples_sha256 == old.samples_sha256:
        return True
    # One cell gives other weights on another machine, so only a fingerprint or the date can tell.
    is_same_draw = new.fingerprint == old.fingerprint or new.created == old.created
    return _is_same_cell(new, old) and is_same_draw


def _is_same_cell(new: Record, old: Record) -> bool:
    return new.model == REAL_TEXT or (new.cell == old.cell and ran_alike(new, old))


def metric_of(record: Record, score: str) -> str:
    return record.signer(score) or score


def is_newer(record: Record, other: Record, metric: str) -> bool:
    """Whether both have the metric, and `record` in a later version."""
    ours, theirs = (revision_in(each.metrics.get(metric, "")) for each in (record, other))
    if ours.isdecimal() and theirs.isdecimal():
        return int(ours) > int(theirs)
    return bool(ours and theirs) and ours != theirs and record.created > other.created


def merged(new: Record, old: Record, replace: bool, pinned: Set[str]) -> Record:
    """`new`, with the metrics that only `old` has, or has in a later version or with other options.

    With `replace`, the options of `new` hold. The `pinned` metrics of `old` stay in any case.
    """
    taken = set()
    for name in old.metrics:
        # A score of other weights is not this row's, though their samples be the same.
        if not _is_same_cell(new, old) and _needs_weights(old, name):
            continue
        if name not in new.metrics or is_newer(old, new, name) or _is_fuller(old, new, name):
            taken.add(name)
        elif name in pinned:
            taken.add(name)
            if is_newer(new, old, name):
                logger.warning(
                    "%s keeps the older %s that its board's other rows have, so new rows rank "
                    "apart. `tgbench rescore` brings the board up to date.",
                    *(rows_named([old]), name),
                )
        elif not replace and _differs_in_options(new, old, name):
            taken.add(name)
            logger.warning(
                "%s keeps its published %s, which has other options. To change it, give --replace.",
                *(rows_named([old]), name),
            )
    # What `rescore` has retired must not come back with the run that it came from.
    gone = old.retired.keys() - old.metrics.keys() if new.created <= old.created else set()
    record = _with_metrics(new, old, taken, gone) if taken or gone else new
    changes: dict[str, Any] = {
        "ratings": record.ratings or old.ratings,
        "retired": {
            n: s for n, s in (old.retired | new.retired).items() if n not in record.metrics
        },
    }
    if old.edition > new.edition:
        changes |= {field: getattr(old, field) for field in _OF_AN_EDITION}
    return record.model_copy(update=changes)


def relied_on(old: Record, others: Iterable[Record]) -> set[str]:
    """The metrics for which `old` is the reference of other rows."""
    rows = [each for each in others if old.model == REAL_TEXT and board_of(each) == board_of(old)]
    return {
        name
        for name, version in old.metrics.items()
        if any(each.metrics.get(name) == version for each in rows)
    }


def adds_to(record: Record, old: Record) -> bool:
    """Whether a merged record says anything that `old` does not, or withholds more."""
    revisions = [{n: revision_in(v) for n, v in each.metrics.items()} for each in (record, old)]
    if (revisions[0], record.metric_options) != (revisions[1], old.metric_options):
        return True
    # Every submission brings this row along, and its samples are only references.
    if record.model == REAL_TEXT:
        return old.text_withheld and not record.text_withheld
    return any(getattr(record, each) != getattr(old, each) for each in _BESIDE_SCORES) or not all(
        math.isclose(value, old.scores.get(score, math.nan))
        for score, value in record.scores.items()
    )


def _is_fuller(old: Record, new: Record, metric: str) -> bool:
    """`rescore` may have added intervals to the very result that now comes again."""
    return old.edition > new.edition and not is_newer(new, old, metric)


def _differs_in_options(new: Record, old: Record, metric: str) -> bool:
    options = (each.metric_options.get(metric) for each in (new, old))
    return next(options) != next(options) and not is_newer(new, old, metric)


def _needs_weights(record: Record, metric: str) -> bool:
    """A record without text calls every score self-reported, so only the metric can tell."""
    if record.text_withheld and (spec := installed().metrics.get(metric)):
        return spec.needs_model
    return any(metric_of(record, score) == metric for score in record.self_reported)


def _with_metrics(new: Record, old: Record, taken: Set[str], gone: Set[str]) -> Record:
    """Columns keep the order that they were published in."""
    owners = {name: old if name in taken else new for name in old.metrics | new.metrics}
    owners = {name: each for name, each in owners.items() if name in each.metrics.keys() - gone}
    scores = {
        score: owner
        for each in (old, new)
        for score in each.scores
        if (owner := owners.get(metric_of(each, score))) and score in owner.scores
    }
    changes: dict[str, Any] = {
        field: {
            key: getattr(each, field)[key]
            for key, each in keys.items()
            if key in getattr(each, field)
        }
        for fields, keys in ((BY_SCORE, scores), (_BY_METRIC, owners))
        for field in fields
    }
    described = tuple(
        entry
        for each in (old, new)
        for entry in each.descriptions.scores
        if owners.get(entry[0].metric) is each
    )
    roles = {
        role: tuple(name for name in dict.fromkeys(names) if name in scores)
        for role in old.descriptions.roles | new.descriptions.roles
        if (names := [n for each in (old, new) for n in each.descriptions.roles.get(role, ())])
    }
    # Flags and notes do not name their metrics.
    both = [each for each in (old, new) if any(owner is each for owner in owners.values())]
    changes |= {
        "flags": sorted({flag for each in both for flag in each.flags}),
        "notes": list(dict.fromkeys(note for each in both for note in each.notes)),
        "headline": [s for s in dict.fromkeys(old.headline + new.headline) if _leads(scores, s)],
        "self_reported": [
            s for s, each in scores.items() if _needs_weights(each, metric_of(each, s))
        ],
        "descriptions": new.descriptions.model_copy(update={"scores": described, "roles": roles}),
    }
    return new.model_copy(update=changes)


def _leads(owners: dict[str, Record], score: str) -> bool:
    return score in owners and score in owners[score].headline
