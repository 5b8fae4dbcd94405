"""Enter a file of samples as a row, whoever made it and however."""

import logging
import os
import re
from collections.abc import Sequence
from pathlib import Path

from textgen_bench._commands.inputs import lines_of
from textgen_bench._commands.levelling import NEAR, level
from textgen_bench._commands.setting import task_of
from textgen_bench._commands.testable import made_testable
from textgen_bench._core.digests import digest, file_sha256
from textgen_bench._core.errors import InputError
from textgen_bench._core.metric import fixed_order
from textgen_bench._core.names import AnyPath, Preset, ProtocolName, TaskName
from textgen_bench._core.waiting import waiting
from textgen_bench._data.files import Source
from textgen_bench._execution.cell_run import CellRun
from textgen_bench._execution.stages import Stages
from textgen_bench._leaderboard.boards import rank_records, read_records
from textgen_bench._leaderboard.row import Row
from textgen_bench._plan.cell import Plugin
from textgen_bench._plan.grid import Grid
from textgen_bench._plan.matching import file_metrics
from textgen_bench._plan.planning import real_text_cell
from textgen_bench._plugins.choices import (
    Settings,
    check_settings_are_used,
    choose_dataset,
    choose_metrics,
    names_metrics,
    validated,
)
from textgen_bench._plugins.registry import discover
from textgen_bench._store.disk import Reader
from textgen_bench._store.documents import Origin, Variant
from textgen_bench._store.limits import require_publishable
from textgen_bench._tasks.protocols import PROTOCOLS
from textgen_bench._tasks.task import Setting

logger = logging.getLogger(__name__)


def enter(
    file: AnyPath,
    *,
    name: str,
    dataset: AnyPath,
    url: str | None = None,
    metrics: str | Sequence[str] | None = None,
    preset: Preset = "cpu",
    protocol: ProtocolName = "texygen",
    plugins: Sequence[AnyPath] = (),
    out: AnyPath = "runs",
    task: TaskName | None = None,
    tokeniser: str | None = None,
    encoding: str | None = None,
    options: Settings | None = None,
) -> list[Row]:
    """Score the file, store it as a row in `out`, and return the rows of its board.

    With the `url` at which the file is published, the record cites that and holds no samples.
    `options` are those of the metrics, as in `score`.

    >>> import pathlib, textgen_bench as tgb
    >>> sources = [pair.source for pair in tgb.load_corpus("scenes-pairs").test]
    >>> _ = pathlib.Path("answers.txt").write_text("\\n".join(sources))
    >>> how = {"dataset": "scenes-pairs", "task": "conditional", "metrics": "corpus-bleu"}
    >>> [row.model for row in tgb.enter("answers.txt", name="parrot", **how)]
    ['parrot (imported)']
    """
    if not name.strip():
        raise InputError("The row needs a name. Give one with --name.")
    if url is not None and not re.fullmatch(r"https?://\S+", url):
        raise InputError(f"{url} is no web address. Give the one at which the file is published.")
    fields = {"metrics": metrics, "preset": preset, "protocol": protocol, "plugins": plugins}
    grid, folder = validated(Grid, fields | {"tokeniser": tokeniser}, "grid"), Path(out)
    registry = discover(grid.plugins)
    data = choose_dataset(registry, os.fspath(dataset), preset, {}, tokeniser, encoding)
    kind = task_of(task, data)
    chosen = choose_metrics(registry, grid.metrics, preset, options or {})
    check_settings_are_used(options or {}, chosen)
    chosen = file_metrics(chosen, data.spec, names_metrics(grid.metrics), kind)
    lines, source = (
        lines_of(file, "samples", encoding, data, kind.answers_sources).texts,
        Source.parse(file),
    )
    require_publishable(lines, os.fspath(file))
    real_text, corpus = real_text_cell(grid, data, chosen, folder, write=True)
    lines = kind.entered(
        lines, Setting(against=corpus, data=real_text.data, preset=preset), os.fspath(file)
    )
    if (
        kind.has_protocols
        and PROTOCOLS[protocol].references
        and len(lines) > real_text.sample_count
    ):
        lines = [lines[i] for i in fixed_order(len(lines))[: real_text.sample_count]]

    entered = real_text.model_copy(
        update={
            "model": Plugin(name="samples file", revision=digest(lines)),
            "label": f"{name.strip()} ({'published' if url else 'imported'})",
            "variant": Variant(name=name.strip()),
            "qualifier": "published" if url else "imported",
            "sample_count": len(lines),
            "metrics": {kind.name: list(map(Plugin.of, chosen))},
            "origin": Origin(
                name=source.path.name,
                column=source.column,
                encoding=encoding,
                url=url,
                sha256=file_sha256(source.path),
            ),
        }
    )
    board = folder / entered.board_folder(kind.name)
    with waiting("Scoring") as step:
        for cell in [real_text] * kind.has_protocols + [entered]:
            step(f"Scoring {cell.title}")
            stages = Stages(folder, cell, registry, Reader(logger.warning))
            with stages.lock():
                if cell.origin:
                    stages.write_outputs(kind.name, lines)
                CellRun(stages, lambda *progress: None).run()
    level(board, corpus, registry)

    records = list(read_records(board).values())
    rows = rank_records(made_testable(board, records, corpus, registry, None))
    if len({row.board for row in rows if row.model in (real_text.label, entered.label)}) > 1:
        logger.warning(
            "%s has %d samples and the board %d, so it is ranked apart (%.0f%% is allowed).",
            *(os.fspath(file), len(lines), real_text.sample_count, 100 * NEAR),
        )
    return rows
