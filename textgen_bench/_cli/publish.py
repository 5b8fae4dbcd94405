from typing import Any

import click

import textgen_bench as tgb
from textgen_bench._cli import shared


@click.command("publish")
@click.argument("folder", metavar="[DIR]", default="runs")
@click.option("--to", default="leaderboards", show_default=True, metavar="DIR", help="Where to.")
@click.option(
    "--with-samples",
    is_flag=True,
    help="On a private corpus, publish samples too, without its passages and identifiers.",
)
@click.option(
    "--allow-leaks", is_flag=True, help="On a private corpus, publish samples just as they are."
)
@click.option("--replace", is_flag=True, help="Let a result replace one that has more scores.")
@click.option(
    "--dataset",
    "datasets",
    metavar="PATH",
    multiple=True,
    help="Your own corpus, if DIR is not the run folder that holds it.",
)
@shared.encoding
@shared.labels
def command(folder: str, to: str, **flags: Any) -> None:
    """Write a run's records, Markdown and a static site to a folder.

    Of a private corpus, which is any whose dataset does not say that it is public, only the scores
    are published.
    """
    click.echo(tgb.publish(folder, to, **shared.given(flags)))
