"""What every form with columns shares."""

from collections.abc import Sequence
from pathlib import Path

from textgen_bench._core.errors import InputError
from textgen_bench._data.normal_form import normalise

Columns = Sequence[str | None]
"""None stands for the only column of text, beside those that are named."""
Numbered = tuple[int, list[str]]
"""A row's line and its cells. A form gives no cells for a line with nothing on it."""


class LabelColumn(str):
    """The name of a column of classes, whose cells may also be numbers or booleans."""


class NoColumnError(InputError):
    def __init__(self, path: Path, column: str | None, names: list[str], where: str) -> None:
        cause = "name the column to read" if column is None else f"there is no column {column!r}"
        listed = ", ".join(repr(name[:80]) for name in names[:20]) or "none"
        self.names = names
        self.cause = f"{path}: {cause}; {where} {listed}."
        how = "--labels COLUMN" if isinstance(column, LabelColumn) else f"{path}:COLUMN"
        super().__init__(f"{self.cause} Write it as {how}")


def position(path: Path, names: list[str], column: str, where: str) -> int:
    wanted = normalise(column)
    found = [place for place, name in enumerate(names) if normalise(name) == wanted]
    if len(found) > 1:
        raise InputError(f"{path}: {len(found)} columns are named {column!r}. Rename all but one.")
    if not found:
        raise NoColumnError(path, column, names, where)
    return found[0]
