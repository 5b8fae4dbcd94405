from typing import Any

import click

import textgen_bench as tgb
from textgen_bench._cli import shared


@click.command("enter")
@click.argument("file")
@click.option("--name", required=True, help="The row's name.")
@click.option("--dataset", required=True, metavar="NAME", help="What the samples imitate.")
@click.option("--url", help="Where the file is published. The record then cites it.")
@shared.task
@shared.labels
@shared.metrics
@shared.settings
@shared.preset
@shared.protocol
@shared.tokeniser
@shared.encoding
@shared.plugins
@shared.out
@shared.output_format
def command(file: str, format: Any, settings: tuple[str, ...], **flags: Any) -> None:
    """Put a file of samples on a board, as a row."""
    rows = tgb.enter(file, options=shared.options(settings), **shared.given(flags))
    shared.show_board(rows, format)
