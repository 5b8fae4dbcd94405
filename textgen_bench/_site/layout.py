"""The boards and rows of a published folder, each with the records behind it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

from textgen_bench._core.names import DEFAULT_TASK
from textgen_bench._leaderboard.boards import rows_with_records
from textgen_bench._leaderboard.grouping import board_order
from textgen_bench._leaderboard.ranking import lead_of, leaders
from textgen_bench._leaderboard.row import Row
from textgen_bench._site.curves import (
    learning_plots,
    length_plot,
    sweep_plots,
    training_plots,
    tuning_plot,
)
from textgen_bench._site.excerpts import Excerpts, excerpts_of
from textgen_bench._site.plot import Plot
from textgen_bench._site.table import ScoreColumn, decoding_variants, score_columns
from textgen_bench._site.trade_offs import trade_off_plots
from textgen_bench._site.words import Term, model_summary, tags_of
from textgen_bench._store.descriptions import TaskDescription
from textgen_bench._store.documents import Record
from textgen_bench._store.records import board_of, row_folder


@dataclass(frozen=True)
class Entry:
    row: Row
    records: list[Record]
    """In the order of their seeds."""
    first_source: Path
    """The folder from which the first of them was read."""

    @cached_property
    def folder(self) -> Path:
        return row_folder(self.row.model, None)

    @property
    def summary(self) -> str:
        return model_summary(self.row, self.records[0])

    @cached_property
    def tags(self) -> list[Term]:
        return tags_of(self.row, self.records[0])

    @cached_property
    def excerpts(self) -> Excerpts:
        return excerpts_of(self.records[0], self.first_source)

    @cached_property
    def plots(self) -> dict[str, Plot]:
        tuning = tuning_plot(self.records, self.row.better)
        return tuning | training_plots(self.records) | length_plot(self.records[0])


@dataclass(frozen=True)
class Ranking:
    entries: list[Entry]

    @cached_property
    def rows(self) -> list[Row]:
        return [entry.row for entry in self.entries]

    @cached_property
    def columns(self) -> list[ScoreColumn]:
        """The ranking score comes first."""
        return score_columns(self.rows)

    @cached_property
    def variants(self) -> set[str]:
        return decoding_variants([entry.records[0] for entry in self.entries])

    @cached_property
    def leaders(self) -> dict[str, set[str]]:
        """The rows that are bold in each main column."""
        return {each.name: leaders(self.rows, each.name) for each in self.columns if each.is_main}

    @cached_property
    def lead(self) -> str | None:
        return lead_of(self.rows)


@dataclass(frozen=True)
class Board:
    folder: Path
    entries: list[Entry]

    @property
    def rows(self) -> list[Row]:
        return [entry.row for entry in self.entries]

    @property
    def task(self) -> TaskDescription:
        return self.entries[0].row.about.task

    @cached_property
    def rankings(self) -> list[Ranking]:
        """One, unless some rows cannot be compared with the rest."""
        groups = groupby(self.entries, lambda entry: entry.row.board)
        return [Ranking(list(group)) for _, group in groups]

    @cached_property
    def plots(self) -> dict[str, Plot]:
        # Self-BLEU depends on the sample count, so a separate ranking stays out.
        records = [record for entry in self.rankings[0].entries for record in entry.records]
        return trade_off_plots(records) | sweep_plots(records) | learning_plots(records)


def download_name(folder: Path) -> str:
    """What the files of the board in `folder` are called: its path, less the checksums."""
    return f"{re.sub(r'(-[0-9a-f]{8}){1,2}$', '', folder.parent.name)}-{folder.name}"


def by_task(boards: list[Board]) -> dict[str, list[Board]]:
    """As the front page shows them. The main board is first: generation, tuned, most records."""

    def standing(board: Board) -> tuple[bool, bool, int]:
        row, records = board.rows[0], sum(len(entry.records) for entry in board.entries)
        return row.task != DEFAULT_TASK, row.protocol != "tuned", -records

    tasks = defaultdict(list)
    for board in sorted(boards, key=standing):
        tasks[board.rows[0].task].append(board)
    return dict(tasks)


def boards_of(records: Mapping[Path, Record]) -> list[Board]:
    by_folder: dict[Path, dict[tuple[str, int | None], Path]] = defaultdict(dict)
    for source, record in records.items():
        by_folder[board_of(record)][record.model, record.seed] = source
    boards = []
    for folder, sources in by_folder.items():
        entries = [
            Entry(row, seeds, sources[row.model, seeds[0].seed])
            for row, seeds in rows_with_records(records[source] for source in sources.values())
        ]
        boards.append(Board(folder, entries))
    return sorted(boards, key=lambda board: board_order(board.entries[0].records[0]))
