"""From a folder of records to the ranked rows of its boards."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from textgen_bench._core.errors import InputError, unknown_name
from textgen_bench._core.names import REAL_TEXT
from textgen_bench._leaderboard.about import HUMAN_FLUENCY, by_model, majority
from textgen_bench._leaderboard.grouping import board_order, rankings_of
from textgen_bench._leaderboard.notes import doubts
from textgen_bench._leaderboard.ranking import ranked
from textgen_bench._leaderboard.repeats import Repeats
from textgen_bench._leaderboard.row import Row, row_of
from textgen_bench._leaderboard.titles import short_names, titled
from textgen_bench._plugins.spelling import split_names
from textgen_bench._store.disk import DamagedFileError
from textgen_bench._store.documents import Record
from textgen_bench._store.records import read_record_as_it_stands, record_folders

logger = logging.getLogger(__name__)


def leaderboard(
    folder: str | os.PathLike[str],
    *,
    rank_by: str | None = None,
    models: str | Sequence[str] | None = None,
) -> list[Row]:
    """The rows of a run folder or a published one, board by board and best first.

    `models` names rows or groups. Only those are then ranked, beside `real-text`.

    >>> import textgen_bench as tgb
    >>> grid = tgb.Grid(models="ngram", datasets="scenes[size=100]", metrics="bleu")
    >>> result = tgb.run(grid, out="runs", jobs=1, progress=False)
    >>> rows = tgb.leaderboard("runs", rank_by="bleu-4/test")
    >>> sorted((row.model, row.seeds, row.ranked_by) for row in rows)
    [('ngram', [0], 'bleu-4/test'), ('real-text', [], 'bleu-4/test')]
    """
    records = list(read_records(Path(folder)).values())
    if models is not None:
        records = _chosen(records, split_names(models) if isinstance(models, str) else models)
    known = {name for record in records for name in record.scores}
    known |= {HUMAN_FLUENCY for record in records if record.ratings}
    if rank_by is not None and rank_by not in known:
        raise unknown_name("score", rank_by, known)
    return rank_records(records, rank_by)


def _chosen(records: list[Record], names: Sequence[str]) -> list[Record]:
    known = {name for each in records for name in (each.model, *each.descriptions.model.groups)}
    for name in names or [""]:
        if name not in known:
            raise unknown_name("row", name, known)
    chosen = [r for r in records if {r.model, *r.descriptions.model.groups} & {*names}]
    boards = set(map(board_order, chosen))
    return chosen + [r for r in records if r.model == REAL_TEXT and board_order(r) in boards]


def read_records(root: Path) -> dict[Path, Record]:
    records = {}
    for folder in record_folders(root):
        try:
            records[folder] = read_record_as_it_stands(folder)
        except DamagedFileError as error:
            logger.warning("%s, so it is left out. Repeat its run to compute it again.", error)
    if not records:
        raise InputError(f"{root} holds no results. Give the --out folder of a tgbench run.")
    return records


def rank_records(records: Iterable[Record], rank_by: str | None = None) -> list[Row]:
    return [row for row, _ in rows_with_records(records, rank_by)]


def rows_with_records(
    records: Iterable[Record], rank_by: str | None = None
) -> Iterator[tuple[Row, list[Record]]]:
    """Each row, with the records that count in it, by their seeds."""
    records = list(records)
    stored = defaultdict(set)
    for record in records:
        if record.seed is not None:
            stored[board_order(record), record.model].add(record.seed)
    boards = groupby(titled(rankings_of(records)), lambda each: board_order(each[1].records[0]))
    for board, members in boards:
        rankings = dict(members)
        repeats = Repeats([record for each in rankings.values() for record in each.records])
        for title, ranking in rankings.items():
            seeds = by_model(sorted(ranking.records, key=lambda record: record.seed or 0))
            rows, usual = [], majority(own[0].sample_count for own in seeds.values())
            for model, own in seeds.items():
                row = row_of(title, ranking.about, own, repeats.among(own))
                counts = sorted({each.sample_count for each in own} - {usual})
                notes = [*row.notes, *(f"{count:,} samples, not {usual:,}" for count in counts)]
                marks = doubts(row, own, stored[board, model], repeats)
                rows.append(replace(row, notes=notes, marks=marks))
            for row in ranked(_in_company(rows, seeds), rank_by):
                yield row, [r for r in seeds[row.model] if r.seed not in row.repeated_seeds]


def _in_company(rows: list[Row], seeds: Mapping[str, list[Record]]) -> list[Row]:
    """With the fields that depend on the other rows."""
    real = next((row for row in rows if row.is_reference), None)
    targets = {n: v for n, v in real.scores.items() if real.better[n] == "real"} if real else {}
    names = short_names([own[0] for own in seeds.values()])
    return [replace(row, targets=targets, short_name=names[row.model]) for row in rows]
