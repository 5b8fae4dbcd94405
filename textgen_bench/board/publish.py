"""Copy a run's records into a folder of leaderboards, and write its Markdown."""

import os
from collections import defaultdict
from itertools import groupby
from pathlib import Path

from textgen_bench.board.boards import rank_records, read_records
from textgen_bench.board.curves import CURVES, write_curves
from textgen_bench.board.escaping import markdown
from textgen_bench.board.render import table
from textgen_bench.errors import InputError
from textgen_bench.store.disk import DamagedFileError, write_bytes
from textgen_bench.store.documents import Record
from textgen_bench.store.records import (
    RECORD,
    SAMPLES,
    board_folder,
    read_record,
    record_folders,
    row_folder,
)

_PAGE = "README.md"
_MARK = "<!-- Written by tgbench publish, which replaces any edit. -->"
_INTRODUCTION = (
    "Generation boards rank by `realism`, from 0 to 1: how close the samples come to held-out real "
    "text. `weakest` is the part of it that cost a row most. Rows flagged `memorised` or "
    "`mode-collapse` rank below the rest. Scores are means with 95% intervals over seeds, and rows "
    "that cannot be told apart share a rank. Scores compare only within a board."
)


def publish(folder: str | os.PathLike[str], to: str | os.PathLike[str]) -> Path:
    """Add the results in `folder` to those in `to`, and return the path of the front page."""
    source, target = Path(folder), Path(to)
    read_records(source)
    try:
        records = {path: read_record(path) for path in record_folders(source)}
    except DamagedFileError as error:
        raise InputError(f"{error}. Repeat its run, and then publish.") from None
    if target.exists() and (not target.is_dir() or (target / "results").is_dir()):
        raise InputError(f"{target} is a file or a run folder. Give --to a folder of its own.")
    for page in {target / _PAGE, *(target / _board_of(r) / _PAGE for r in records.values())}:
        if page.exists() and not page.read_bytes().startswith(_MARK.encode()):
            raise InputError(f"{page} is not from tgbench, and would be lost. Publish elsewhere.")

    for path, record in records.items():
        destination = target / _board_of(record) / row_folder(record.model, record.seed)
        for name in (SAMPLES, RECORD) if record.samples_sha256 else (RECORD,):
            write_bytes(destination / name, (path / name).read_bytes())
    _write_pages(target)
    return target / _PAGE


def _board_of(record: Record) -> Path:
    return board_folder(record.dataset, record.data, record.task, record.protocol, record.preset)


def _write_pages(root: Path) -> None:
    by_folder = defaultdict(list)
    for record in read_records(root).values():
        by_folder[_board_of(record)].append(record)
    front = [_MARK, "# Leaderboards", _INTRODUCTION]
    for folder, records in sorted(by_folder.items()):
        page = [_MARK]
        for board, members in groupby(rank_records(records), key=lambda row: row.board):
            rows, title = list(members), markdown(board)
            link = f"[All scores and records]({folder.as_posix()})"
            front += [f"## {title}", table(rows, "md", all_scores=False), link]
            page += [f"# {title}", table(rows, "md", all_scores=True)]
        if write_curves(root / folder, records):
            front.append(f"![Temperature curves]({folder.as_posix()}/{CURVES})")
        _write_page(root / folder, page)
    _write_page(root, front)


def _write_page(folder: Path, blocks: list[str]) -> None:
    write_bytes(folder / _PAGE, ("\n\n".join(blocks) + "\n").encode())
