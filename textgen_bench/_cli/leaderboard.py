from typing import Any

import click

import textgen_bench as tgb
from textgen_bench._cli import shared


@click.command("leaderboard")
@click.argument("folder", metavar="[DIR]", default="runs")
@shared.output_format
@shared.rank_by
@shared.all_scores
@click.option("--models", metavar="A,B", help="Rank only these rows or groups.")
@click.option(
    "--columns",
    metavar="A,B",
    help="Show these: scores, rank, range, seeds, temperature, weakest or parameters.",
)
@click.option(
    "--key",
    type=click.Choice(["full", "short", "none"]),
    default="full",
    show_default=True,
    help="How much to explain under a table.",
)
@click.option(
    "--plot",
    metavar="FILE",
    help="Also draw the ranking score, or those of --columns, into a .pdf, .png or .svg file.",
)
def command(
    folder: str,
    format: Any,
    rank_by: str | None,
    all_scores: bool,
    models: str | None,
    columns: str | None,
    key: str,
    plot: str | None,
) -> None:
    """Print the leaderboards of a run folder or a published one."""
    rows = tgb.leaderboard(folder, rank_by=rank_by, models=models)
    if plot is not None:
        from textgen_bench._leaderboard import figure

        figure.plot(rows, plot, scores=columns)
    shared.show_board(rows, format, all_scores, columns, key=key)
