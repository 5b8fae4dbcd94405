"""From a name such as `vae/coco`, or the start of an id, to a stored model."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import get_args

from textgen_bench._core.errors import InputError, TgbenchError, unknown_name
from textgen_bench._core.names import AnyPath, Preset
from textgen_bench._execution.stages import Stages
from textgen_bench._plan.cell import Cell
from textgen_bench._plan.identity import stored_cells
from textgen_bench._plan.matching import model_class
from textgen_bench._plugins.choices import choose
from textgen_bench._plugins.registry import Registry, discover
from textgen_bench._scoring.protocols import PROTOCOLS
from textgen_bench._store.corpora import read_corpus
from textgen_bench._store.disk import DamagedFileError, LenientReader
from textgen_bench._tasks.explorer import Explorer

logger = logging.getLogger(__name__)

_SHORTEST_ID = 4


def explore(cell: str, *, out: AnyPath = "runs", plugins: Sequence[AnyPath] = ()) -> Explorer:
    """Load a model from a run folder, by `MODEL/DATASET`, `MODEL` or the start of its cell's id.

    Of several that a name fits, it takes the largest preset and then the lowest seed.

    >>> import textgen_bench as tgb
    >>> _ = tgb.run(tgb.Grid(models="ngram", metrics="distinct"), progress=False)
    >>> len(tgb.explore("ngram/scenes").sample(3))
    3
    """
    found, folder = find_cell(cell, Path(out)), Path(out)
    registry = discover([os.path.abspath(plugin) for plugin in plugins])
    stages = Stages(folder, found, registry, LenientReader())
    name, spec = f"{found.label}/{found.dataset}", registry.models.get(found.model.name)
    if spec is None:
        raise InputError(f"{name} needs its plugin. Install it, or give --plugin.")
    # An option that the model has gained since has its default, whatever today's preset says.
    defaults = choose(spec, found.preset, found.model.options).defaults
    choice = choose(spec, found.preset, defaults | found.model.options)
    if choice.revision != found.model.revision:
        if spec.revision is None:
            raise InputError(
                f"The code of {spec.name} has changed since {name} ran. Repeat its run."
            )
        logger.warning(
            "%s was trained by revision %s of %s.", name, found.model.revision, spec.name
        )
    corpus = None
    with suppress(FileNotFoundError, DamagedFileError):
        corpus = read_corpus(folder / found.tokens_file, None)
    if corpus is None or stages.fit() is None:
        raise InputError(f"The weights or tokens of {name} are gone or damaged. Repeat its run.")
    logger.info("Using %s, %s preset, cell %s.", found.title, found.preset, found.id)
    model = choice.build("cpu")
    model.cache_folder = stages.cache_folder
    model.load(stages.weights)
    return Explorer(name, model, corpus, stages.tagger(), partial(_models_with, registry))


def find_cell(name: str, out: Path) -> Cell:
    stored, presets = stored_cells(out, LenientReader(logger.warning)), get_args(Preset)
    protocols = list(PROTOCOLS)
    cells = sorted(
        stored, key=lambda c: (-presets.index(c.preset), c.seed or 0, protocols.index(c.protocol))
    )
    if not cells:
        raise InputError(f"{out} holds no trained model. Give the --out folder of a tgbench run.")
    for fits in (
        lambda cell: name in (cell.label, f"{cell.label}/{cell.dataset}"),
        lambda cell: name == f"{cell.label}/{cell.dataset_variant.name}",
    ):
        if matching := list(filter(fits, cells)):
            return _only(name, {f"{c.label}/{c.dataset}": c for c in reversed(matching)})
    if len(name) >= _SHORTEST_ID and (matching := [c for c in cells if c.id.startswith(name)]):
        return _only(name, {cell.id: cell for cell in reversed(matching)})
    raise unknown_name("cell", name, {f"{cell.label}/{cell.dataset}" for cell in cells})


def _only(name: str, cells: dict[str, Cell]) -> Cell:
    if len(cells) > 1:
        raise InputError(f"{name} fits several cells. Choose one of: {', '.join(sorted(cells))}.")
    return next(iter(cells.values()))


def _models_with(registry: Registry, capabilities: tuple[type, ...]) -> Iterator[str]:
    for spec in registry.groups["all"]:
        with suppress(TgbenchError):
            if issubclass(model_class(spec), capabilities):
                yield spec.name
