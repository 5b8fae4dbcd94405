"""Test the scores themselves: against cheats, or against people's ratings."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from textgen_bench._commands.audit_folder import is_study
from textgen_bench._commands.audit_study import StudyAudit, audit_study
from textgen_bench._commands.run import run
from textgen_bench._core.errors import InputError, TgbenchError
from textgen_bench._core.names import REAL_TEXT, AnyPath, Preset, ProtocolName
from textgen_bench._leaderboard.row import Row
from textgen_bench._leaderboard.significance import costs_of
from textgen_bench._plan.grid import Grid
from textgen_bench._plugins.choices import (
    Settings,
    choose_metrics,
    choose_models,
    names_metrics,
    validated,
)
from textgen_bench._plugins.registry import discover_quietly
from textgen_bench._tasks import DEFAULT_TASK


@dataclass(frozen=True, kw_only=True)
class Audit:
    baseline: str
    rows: list[Row]
    fooled: dict[str, list[str]]
    """For each score, the controls that do at least as well on it as the baseline."""


def audit(
    dataset: AnyPath = "scenes",
    *,
    baseline: str = "lstm",
    metrics: str | Sequence[str] | None = None,
    preset: Preset = "cpu",
    protocol: ProtocolName = "texygen",
    plugins: Sequence[AnyPath] = (),
    out: AnyPath = "runs/audit",
    jobs: int | None = None,
    progress: bool = True,
    references: AnyPath | None = None,
    options: Settings | None = None,
    tokeniser: str | None = None,
    encoding: str | None = None,
) -> Audit | StudyAudit:
    """On a dataset, run the cheats beside the `baseline`, and find the scores that they fool.

    On a study, give each score's rank agreement with the ratings. A study is a folder with
    `systems/NAME.txt` and `ratings.csv`; its real text is `references`, or else its `real.txt`.
    Nothing is trained for one, so `baseline`, `preset`, `out` and `jobs` are not used.

    >>> import pathlib, textgen_bench as tgb
    >>> pathlib.Path("study/systems").mkdir(parents=True)
    >>> for loops in range(1, 5):
    ...     _ = pathlib.Path(f"study/systems/{loops}.txt").write_text("on and " * loops + "on")
    >>> _ = pathlib.Path("study/ratings.csv").write_text("system,fluency\\n1,9\\n2,5\\n3,6\\n4,1")
    >>> first = tgb.audit("study", metrics="rep").agreements[0]
    >>> first.score, first.rating, round(first.spearman, 2)
    ('rep-2', 'fluency', 0.8)
    """
    registry = discover_quietly(plugins)
    if is_study(os.fspath(dataset), registry.datasets):
        return audit_study(
            Path(dataset).expanduser(),
            references=references,
            metrics=metrics,
            options=options,
            protocol=protocol,
            plugins=plugins,
            tokeniser=tokeniser,
            encoding=encoding,
        )
    if references is not None:
        raise InputError(f"--references is for a study's folder, and {dataset} is none. Drop it.")
    fields = {
        "models": [baseline, "controls"],
        "datasets": [os.fspath(dataset)],
        "metrics": metrics,
        "preset": preset,
        "protocol": protocol,
        "plugins": plugins,
        "options": options or {},
        "tokeniser": tokeniser,
        "encoding": encoding,
    }
    grid = validated(Grid, fields, "grid")
    honest, *more = choose_models(registry, [baseline], preset, options or {})
    if more or "controls" in honest.spec.groups:
        raise InputError(f"The baseline must be one honest model, and {baseline} is not.")
    for metric in choose_metrics(registry, grid.metrics or [], preset, {}):
        if metric.spec.needs_model and names_metrics(grid.metrics):
            raise InputError(f"Metric {metric.label} needs a model, and the controls only sample.")

    result = run(grid, out=out, jobs=jobs, progress=progress)
    for failure in result.failures:
        raise TgbenchError(f"{failure.model} failed: {failure.error}")
    rows = {row.model: row for row in result.rows if row.task == DEFAULT_TASK.name}
    if honest.label not in rows:
        raise InputError(f"The baseline must sample text, and {baseline} does not.")
    real, standard = rows.pop(REAL_TEXT), rows.pop(honest.label)
    fooled = {
        score: [
            name
            for name, row in rows.items()
            if (costs := costs_of(row, score, real)) and fmean(costs) <= fmean(bar)
        ]
        for score in real.scores
        if (bar := costs_of(standard, score, real))
    }
    return Audit(baseline=honest.label, rows=[real, standard, *rows.values()], fooled=fooled)
