"""Test the scores themselves against cheats."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from textgen_bench._commands.run import run
from textgen_bench._core.errors import InputError, TgbenchError
from textgen_bench._core.names import DEFAULT_TASK, REAL_TEXT, AnyPath, Preset, ProtocolName
from textgen_bench._data.opening import Encodings
from textgen_bench._leaderboard.row import Row
from textgen_bench._leaderboard.significance import cost_of
from textgen_bench._plan.grid import Grid
from textgen_bench._plugins.choices import (
    Settings,
    choose_metrics,
    choose_models,
    names_metrics,
    validated,
)
from textgen_bench._plugins.registry import discover_quietly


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
    options: Settings | None = None,
    tokeniser: str | None = None,
    encoding: Encodings = None,
) -> Audit:
    """Run the group `controls` beside the `baseline`, and find the scores that its cheats fool."""
    registry = discover_quietly(plugins)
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
    rows = {row.model: row for row in result.rows if row.task == DEFAULT_TASK}
    if honest.label not in rows:
        raise InputError(f"The baseline must sample text, and {baseline} does not.")
    real, standard = rows.pop(REAL_TEXT), rows.pop(honest.label)
    fooled = {
        score: [
            name
            for name, row in rows.items()
            if (cost := cost_of(row, score)) is not None and cost <= bar
        ]
        for score in real.scores
        if (bar := cost_of(standard, score)) is not None
    }
    return Audit(baseline=honest.label, rows=[real, standard, *rows.values()], fooled=fooled)
