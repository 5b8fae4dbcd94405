"""Run a grid."""

import logging
import os
from collections import defaultdict
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Literal

from textgen_bench._core.errors import InputError, TgbenchError, describe, unknown_name
from textgen_bench._execution.dispatch import Dispatcher
from textgen_bench._execution.executor import Executor, LocalExecutor
from textgen_bench._execution.progress import progress_for
from textgen_bench._execution.stages import Stages
from textgen_bench._leaderboard.boards import rank_records
from textgen_bench._leaderboard.row import Row
from textgen_bench._plan.grid import Grid
from textgen_bench._plan.planning import Plan, plan
from textgen_bench._plugins.registry import discover
from textgen_bench._site.curves import sweep_plots
from textgen_bench._site.trade_offs import CURVES, temperature_plot
from textgen_bench._store.corpora import has_tags, write_tags
from textgen_bench._store.disk import LenientReader, write_bytes
from textgen_bench._store.documents import Record

logger = logging.getLogger(__name__)

Status = Literal["cached", "planned", "done", "failed"]


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What became of one cell. A model that cannot be imported has no dataset, seed or id."""

    model: str
    dataset: str | None = None
    seed: int | None = None
    id: str | None = None
    status: Status
    error: str | None = None
    calls: int | None = None
    """In a dry run, the calls that a model whose outputs are paid for would make."""


@dataclass(frozen=True, kw_only=True)
class RunResult:
    rows: list[Row]
    """The leaderboard of this grid's cells."""
    cells: list[Outcome]

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.cells if outcome.status == "failed"]


def run(
    grid: Grid,
    *,
    out: str | os.PathLike[str] = "runs",
    jobs: int | None = None,
    scheduler: str | None = None,
    dry_run: bool = False,
    progress: bool = True,
    verbose: bool = False,
) -> RunResult:
    """Train, sample and score each cell that `out` does not hold yet.

    With the address of a Dask `scheduler`, the cells run on its workers. Bad input raises
    `InputError` before any training. A failed cell is a value in the result.

    >>> import textgen_bench as tgb
    >>> grid = tgb.Grid(models="ngram", datasets="scenes[size=200]", metrics="bleu")
    >>> [row.model for row in tgb.run(grid, out="first", progress=False).rows if row.seeds]
    ['ngram']
    """
    folder = Path(out)
    if jobs is not None and jobs < 1:
        raise InputError("jobs must be at least 1.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    registry = discover(grid.plugins)
    with _executor(scheduler, folder, grid.plugins) as executor:
        planned = plan(grid, registry, folder, not dry_run, executor.can_use_gpu)
        for reason in planned.left_out:
            logger.warning("%s", reason)

        # The worker names any damaged file as it replaces it, so these readers stay silent.
        everything = [Stages(folder, cell, registry, LenientReader()) for cell in planned.cells]
        unfinished = [stages for stages in everything if not stages.finished()]
        errors: dict[int, str] = {}
        if not dry_run:
            if cached := len(everything) - len(unfinished):
                logger.info("Skipping %d of %d cells: already finished.", cached, len(everything))
            dispatcher = Dispatcher(unfinished, executor, progress_for(progress, verbose))
            failed = dispatcher.run(jobs, lambda: _prepare_tags(unfinished, planned))
            errors = {id(stages): error for stages, error in failed}

    statuses: dict[int, Status] = {id(s): "planned" if dry_run else "done" for s in unfinished}
    outcomes = [Outcome(model=m, status="failed", error=e) for m, e in planned.broken.items()]
    boards: dict[Path, list[Record]] = defaultdict(list)
    for stages in everything:
        cell, error = stages.cell, errors.get(id(stages))
        status = "failed" if error else statuses.get(id(stages), "cached")
        outcomes.append(
            Outcome(
                model=cell.label,
                dataset=cell.dataset,
                seed=cell.seed,
                id=cell.id,
                status=status,
                error=error,
                calls=stages.planned_calls(planned.corpora[cell.data]) if dry_run else None,
            )
        )
        if status in ("cached", "done"):
            for task in cell.metrics:
                if record := stages.record(task):
                    boards[folder / cell.board_folder(task)].append(record)
    for path, records in boards.items():
        if not dry_run:
            _draw(path, records, grid.rank_by)
    rows = rank_records(chain.from_iterable(boards.values()), grid.rank_by)
    if grid.rank_by and rows and all(row.ranked_by != grid.rank_by for row in rows):
        logger.warning("%s", unknown_name("score", grid.rank_by, rows[0].scores))
    return RunResult(rows=rows, cells=outcomes)


def _draw(board: Path, records: list[Record], rank_by: str | None) -> None:
    plots = {CURVES: temperature_plot(records), **sweep_plots(records, rank_by)}
    for name, plot in plots.items():
        if plot:
            write_bytes(board / name, plot.svg().encode())
            logger.info("The plot “%s” is in %s", plot.title, board / name)


def _executor(
    scheduler: str | None, out: Path, plugins: list[str]
) -> AbstractContextManager[Executor]:
    if scheduler is None:
        return nullcontext(LocalExecutor(out, plugins))
    if find_spec("distributed") is None:
        raise InputError("--scheduler needs Dask. Install the extra: pip install '.[cluster]'")
    from textgen_bench._execution.cluster.executor import connected

    return connected(scheduler, out, plugins)


def _prepare_tags(work: list[Stages], planned: Plan) -> dict[str, str]:
    """Tag each corpus once. With no tagger, only the cells that need one fail."""
    errors: dict[str, str | None] = {}
    for stages in work:
        cell = stages.cell
        if (
            (tagger := stages.tagger()) is None
            or cell.tags_file is None
            or cell.tags_file in errors
        ):
            continue
        errors[cell.tags_file] = None
        if not has_tags(stages.out / cell.tags_file):
            logger.info("Tagging %s.", cell.dataset)
            try:
                write_tags(stages.out / cell.tags_file, planned.corpora[cell.data], tagger)
            except (TgbenchError, ImportError, OSError) as error:
                errors[cell.tags_file] = describe(error)
                logger.warning("The models that need tags cannot run on %s.", cell.dataset)
    return {tags_file: error for tags_file, error in errors.items() if error}
