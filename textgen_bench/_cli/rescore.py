from typing import Any

import click

import textgen_bench as tgb
from textgen_bench._cli import shared
from textgen_bench._core.escaping import printable


@click.command("rescore")
@click.argument("folder", metavar="DIR")
@click.option("--only", metavar="MODEL", help="Take one model with its variants.")
@click.option("--metrics", metavar="A,B", help="Add these wherever they apply.")
@shared.settings
@shared.labels
@shared.for_stored_samples
def command(folder: str, settings: tuple[str, ...], **flags: Any) -> int:
    """Bring published records up to today's metrics, from their samples."""
    problems = tgb.rescore(folder, options=shared.options(settings), **shared.given(flags))
    for problem in problems:
        click.echo(printable(f"Failed: {problem}"))
    if not problems:
        click.echo("The records are up to date.")
    return 1 if problems else 0
