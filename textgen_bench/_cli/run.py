from typing import Any

import click

import textgen_bench as tgb
from textgen_bench._cli import shared
from textgen_bench._core.escaping import printable


@click.command("run")
@click.option("--models", metavar="A,B", help="Models, groups or variants.  [default: all]")
@click.option("--datasets", metavar="A,B", help="Names, PATH or PATH:COLUMN.  [default: scenes]")
@shared.metrics
@shared.preset
@shared.protocol
@click.option("--task", metavar="NAME", help="Such as continuation.  [default: the dataset's own]")
@shared.labels
@shared.tokeniser
@shared.encoding
@click.option("--seeds", type=int, metavar="N", help="Run seeds 0 to N - 1.  [default: 1]")
@shared.settings
@click.option(
    "--sweep",
    "sweeps",
    metavar="MODEL.OPTION=A,B,C",
    multiple=True,
    help="Run a variant with each value.",
)
@click.option("--config", metavar="FILE.toml", help="Read the grid from a file. Flags override it.")
@click.option("--temperatures", metavar="T,U", help="Sample at each, and draw the curves.")
@click.option("--top-k", metavar="K,L", help="Sample among that many of the likeliest words.")
@click.option("--top-p", metavar="P,Q", help="Nucleus sampling, with each of these shares.")
@shared.rank_by
@shared.jobs
@click.option("--time-limit", type=float, metavar="SECONDS", help="Fail a cell that takes longer.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the cells on a Dask cluster.")
@click.option(
    "--device", type=shared.OneOf(["auto", "cpu", "cuda"]), help="Where to train.  [default: auto]"
)
@shared.plugins
@shared.out
@shared.output_format
@click.option(
    "--dry-run", is_flag=True, help="List the cells and their paid calls, and run nothing."
)
@click.option("-v", "--verbose", is_flag=True, help="Show every epoch, with its figures.")
def command(
    settings: tuple[str, ...],
    sweeps: tuple[str, ...],
    verbose: bool,
    config: str | None,
    jobs: int | None,
    scheduler: str | None,
    out: str,
    format: Any,
    dry_run: bool,
    **flags: Any,
) -> int:
    """Train, sample and score a grid, and print its leaderboard."""
    grid = _grid(config, flags, shared.options(settings, sweeps))
    result = tgb.run(
        grid, out=out, jobs=jobs, scheduler=scheduler, dry_run=dry_run, verbose=verbose
    )
    if dry_run:
        _show_plan(result.cells)
    else:
        shared.show_board(result.rows, format)
    for failure in result.failures:
        where = f" on {failure.dataset}" if failure.dataset else ""
        seed = "" if failure.seed is None else f", seed {failure.seed}"
        click.echo(printable(f"Failed: {failure.model}{where}{seed}: {failure.error}"), err=True)
    return 1 if result.failures else 0


def _grid(
    config: str | None, flags: dict[str, Any], options: dict[str, dict[str, Any]]
) -> "tgb.Grid":
    from textgen_bench._plugins.choices import validated

    values = (tgb.Grid.from_toml(config) if config else tgb.Grid()).model_dump()
    for owner, given in options.items():
        values["options"].setdefault(owner, {}).update(given)
    return validated(tgb.Grid, values | shared.given(flags), "grid")


def _show_plan(cells: "list[tgb.Outcome]") -> None:
    calls = [cell.calls for cell in cells if cell.calls is not None]
    columns = ["model", "dataset", "seed", "id", "status", *["calls"] * bool(calls)]
    click.echo(shared.table(columns, [[getattr(cell, name) for name in columns] for cell in cells]))
    if calls:
        click.echo(f"\nThis run will make {sum(calls):,} calls, apart from any retries.")
