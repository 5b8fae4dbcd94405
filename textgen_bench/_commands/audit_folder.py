"""Read a study's folder: `systems/NAME.txt`, `ratings.csv` and `real.txt`."""

import logging
import math
from pathlib import Path

from textgen_bench._core.errors import InputError
from textgen_bench._data.files import column_names, read_rows
from textgen_bench._data.opening import Encodings
from textgen_bench._data.tokeniser import normalise

logger = logging.getLogger(__name__)

LEAST_SYSTEMS = 4
"""A rank correlation of fewer has no interval."""

_REAL = "real"


def system_files(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder. Give a study's, or else --dataset NAME.")
    files: dict[str, Path] = {}
    for file in sorted((folder / "systems").glob("[!.]*")):
        name = Path(file.name.removesuffix(".gz")).stem
        if files.setdefault(name, file) != file:
            raise InputError(f"{files[name]} and {file} are both the system {name}. Keep one.")
    if not files:
        raise InputError(
            f"{folder}: nothing to audit. A study has each system's texts in systems/NAME.txt, "
            "and their ratings in ratings.csv. For a corpus, give --dataset."
        )
    return files


def real_file(folder: Path) -> Path | None:
    return min(folder.glob(f"{_REAL}.*"), default=None)


def read_ratings(
    folder: Path, systems: dict[str, Path], encoding: Encodings
) -> dict[str, dict[str, float]]:
    """Per column of ratings, each rated system's value."""
    path = folder / "ratings.csv"
    if not path.exists():
        logger.warning("%s has no ratings.csv, so its systems are only scored.", folder)
        return {}
    header = column_names(path, encoding)
    columns = [name for name in header if normalise(name) not in ("system", "")]
    if "system" not in map(normalise, header):
        raise InputError(f"{path}: no column `system`. Put the systems' names under that heading.")
    if not columns:
        raise InputError(f"{path}: no ratings. Beside `system`, give a column of numbers.")
    known = {normalise(name): name for name in systems}
    ratings: dict[str, dict[str, float]] = {column: {} for column in columns}
    seen = set()
    for line, (given, *cells) in read_rows(path, ["system", *columns], encoding):
        name = normalise(given)
        # A study may have had real text rated too, which is no system.
        if name not in known and (name == _REAL or not "".join([name, *cells]).strip()):
            continue
        if name not in known:
            raise InputError(
                f"{path}: line {line} rates {given!r}, and there is no systems/{given}.txt. "
                "Add the file or remove the line."
            )
        if name in seen:
            raise InputError(
                f"{path}: line {line} rates {given!r} again. Give each system's mean, once."
            )
        seen.add(name)
        for column, cell in zip(columns, cells, strict=True):
            if cell.strip():
                ratings[column][known[name]] = _number(cell, f"{path}: on line {line}, {column!r}")
    _check(path, ratings, systems)
    return ratings


def _number(cell: str, where: str) -> float:
    try:
        # Spreadsheets write a decimal comma in many locales.
        value = float(cell.strip().removesuffix("%").replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(
            f"{where} is {cell[:40]!r}. Give a number, leave the cell empty, or remove the column."
        )
    return value


def _check(path: Path, ratings: dict[str, dict[str, float]], systems: dict[str, Path]) -> None:
    for column, values in ratings.items():
        if len(values) < LEAST_SYSTEMS:
            raise InputError(
                f"{path}: {column!r} rates {len(values)} systems, too few to compare two orders. "
                f"Rate at least {LEAST_SYSTEMS}."
            )
        if len(set(values.values())) == 1:
            raise InputError(f"{path}: {column!r} rates all systems alike. Remove the column.")
    for column, values in ratings.items():
        if unrated := [name for name in systems if name not in values]:
            logger.warning("%s: %r leaves out %s.", path, column, ", ".join(unrated))
