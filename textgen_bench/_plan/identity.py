"""Which options a cell's ids hash, so that a plugin can gain one and keep its results."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from textgen_bench._plan.cell import CELL, Cell
from textgen_bench._store.disk import LenientReader, long_path


def stored_cells(out: Path, reader: LenientReader) -> list[Cell]:
    found = (
        reader.document(path, Cell) for path in sorted(long_path(out).glob(f"results/**/{CELL}"))
    )
    return list(filter(None, found))


class Identities:
    """Those that differ from their defaults, unless the run folder knows the cell by others."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._stored: dict[str, dict[str, Cell]] = defaultdict(dict)
        for cell in stored_cells(out, LenientReader()):
            self._stored[_family(cell)][cell.recipe] = cell

    def settled(self, cell: Cell, defaults: Mapping[str, Any]) -> Cell:
        options, unused = cell.model.options, set(cell.unused_in_training)
        own = {name for name in options if name not in defaults or options[name] != defaults[name]}

        def hashing(names: set[str]) -> Cell:
            return cell.model_copy(update={"hashed": tuple(sorted(names))})

        family = self._stored[_family(cell)].values()
        for ignored in (set(), unused):
            for other in family:
                then = {**defaults, **other.model.options}
                if all(then.get(name) == options.get(name) for name in {*then, *options} - ignored):
                    theirs = other.model.options if other.hashed is None else other.hashed
                    return hashing(set(theirs) - ignored | own & ignored)
        # Weights made under another default may hold the short id. And a checkpoint of format 1,
        # which has no description beside it, lies under the long one.
        short, long = hashing(own), hashing(set(options))
        taken = any(short.model_copy(update={"seed": c.seed}).folder == c.folder for c in family)
        return long if taken or (self._out / long.folder).exists() else short


def _family(cell: Cell) -> str:
    return cell.model_copy(update={"hashed": ()}).recipe
