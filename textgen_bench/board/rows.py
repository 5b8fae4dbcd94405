"""Average records over seeds, and rank those that may be compared."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from textgen_bench.errors import InputError
from textgen_bench.registry import REAL_TEXT
from textgen_bench.store.disk import DamagedFileError, read_document
from textgen_bench.store.documents import Record
from textgen_bench.store.records import RECORD, record_folders

logger = logging.getLogger(__name__)

RANKING_SCORE = "target-distance"
_LOWERING_FLAGS = {"memorised", "mode-collapse"}
_COUNT_TOLERANCE = 0.01


@dataclass(frozen=True, kw_only=True)
class Row:
    board: str
    """The title that the rows of one ranking share."""
    model: str
    options: dict[str, Any]
    dataset: str
    task: str
    protocol: str
    preset: str
    seeds: list[int]
    rank: int | None
    """None for a row without the ranking score."""
    scores: dict[str, float]
    """Means over the seeds."""
    headline: list[str]
    """The scores that a table shows unless asked for more."""
    flags: list[str]
    notes: list[str]


def leaderboard(folder: str | os.PathLike[str]) -> list[Row]:
    """The rows of a run folder or a published one, board by board and best first."""
    return rank_records(read_records(Path(folder)).values())


def read_records(root: Path) -> dict[Path, Record]:
    records = {}
    for folder in record_folders(root):
        try:
            records[folder] = read_document(folder / RECORD, Record, check=False)
        except DamagedFileError as error:
            logger.warning("%s, so it is left out. Repeat its run to compute it again.", error)
    if not records:
        raise InputError(f"{root} holds no results. Give the --out folder of a tgbench run.")
    return records


def rank_records(records: Iterable[Record]) -> list[Row]:
    groups: dict[tuple[str, ...], list[Record]] = defaultdict(list)
    for record in sorted(records, key=lambda record: record.created, reverse=True):
        groups[record.dataset, record.task, record.protocol, record.preset, record.data].append(
            record
        )
    rows = []
    titles: dict[str, int] = defaultdict(int)
    for (dataset, task, protocol, preset, _), group in sorted(groups.items()):
        title = f"{dataset}: {task}, {protocol} protocol, {preset} preset"
        for ranking in _rankings(_newest_recipes(group)):
            titles[title] += 1
            board = title if titles[title] == 1 else f"{title} (separate ranking {titles[title]})"
            rows += _ranked([_row(board, seeds) for seeds in _by_model(ranking)])
    return rows


def _by_model(records: list[Record]) -> list[list[Record]]:
    by_model = defaultdict(list)
    for record in records:
        by_model[record.model].append(record)
    return list(by_model.values())


def _newest_recipes(newest_first: list[Record]) -> list[Record]:
    """Seeds left over from older code, defaults or another device must not enter a mean."""
    kept = []
    for records in _by_model(newest_first):
        for record in records:
            if record.recipe == records[0].recipe:
                kept.append(record)
            else:
                logger.warning(
                    "%s on %s, seed %s, is left out: other code or another device made it. "
                    "Run that seed again.",
                    *(record.model, record.dataset, record.seed),
                )
    return sorted(kept, key=lambda record: record.created, reverse=True)


def _rankings(records: list[Record]) -> list[list[Record]]:
    rankings: list[list[Record]] = []
    for record in records:
        for ranking in rankings:
            if all(_comparable(record, other) for other in ranking):
                ranking.append(record)
                break
        else:
            rankings.append([record])
    return rankings


def _comparable(one: Record, other: Record) -> bool:
    fewer, more = sorted((one.sample_count, other.sample_count))
    return more - fewer <= _COUNT_TOLERANCE * more and all(
        other.metrics.get(name, version) == version for name, version in one.metrics.items()
    )


def _row(board: str, records: list[Record]) -> Row:
    records = sorted(records, key=lambda record: record.seed or 0)
    first = records[0]
    shared = [name for name in first.scores if all(name in record.scores for record in records)]
    notes = list(dict.fromkeys(note for record in records for note in record.notes))
    if any(len(record.scores) > len(shared) for record in records):
        notes.append("scores that some seeds lack are left out")
    return Row(
        board=board,
        model=first.model,
        options=first.options,
        dataset=first.dataset,
        task=first.task,
        protocol=first.protocol,
        preset=first.preset,
        seeds=[record.seed for record in records if record.seed is not None],
        rank=None,
        scores={name: fmean(record.scores[name] for record in records) for name in shared},
        headline=[name for name in first.headline if name in shared],
        flags=sorted({flag for record in records for flag in record.flags}),
        notes=notes,
    )


def _ranked(rows: list[Row]) -> list[Row]:
    def standing(row: Row) -> tuple[bool, float]:
        lowered = row.model != REAL_TEXT and not _LOWERING_FLAGS.isdisjoint(row.flags)
        return lowered, row.scores[RANKING_SCORE]

    rows = sorted(rows, key=lambda row: (row.model != REAL_TEXT, row.model))
    scored = sorted((row for row in rows if RANKING_SCORE in row.scores), key=standing)
    places: dict[tuple[bool, float], int] = {}
    ranked = [
        replace(row, rank=places.setdefault(standing(row), place))
        for place, row in enumerate(scored, 1)
    ]
    return ranked + [row for row in rows if RANKING_SCORE not in row.scores]
