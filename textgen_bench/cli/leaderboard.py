from typing import Any

import click

import textgen_bench as tgb
from textgen_bench.cli import shared


@click.command("leaderboard")
@click.argument("folder", metavar="[DIR]", default="runs")
@shared.output_format
@click.option("--all-scores", is_flag=True, help="Show every score, not only the headline ones.")
def command(folder: str, format: Any, all_scores: bool) -> None:
    """Print the leaderboards of a run folder or a published one."""
    click.echo(tgb.render(tgb.leaderboard(folder), format, all_scores=all_scores))
