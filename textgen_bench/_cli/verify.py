from typing import Any

import click

import textgen_bench as tgb
from textgen_bench._cli import shared
from textgen_bench._core.escaping import printable


@click.command("verify")
@click.argument("folder", metavar="DIR")
@click.option("--only", metavar="MODEL", help="Check one model with its variants, and no page.")
@shared.labels
@shared.for_stored_samples
def command(folder: str, **flags: Any) -> int:
    """Recompute stored scores from their samples."""
    result = tgb.verify(folder, **shared.given(flags))
    for problem in result.problems:
        click.echo(printable(f"Failed: {problem}"))
    if not result.problems:
        click.echo(f"Verified {result.records} record{'s' * (result.records != 1)}.")
    for mark in result.marks:
        click.echo(printable(f"Note: {mark}"))
    for cause, names in (
        ("Of an older version, so not recomputed", result.older),
        ("Not installed, so not checked", result.not_installed),
        ("Published without text, so not checked", result.without_text),
        ("Self-reported, so not checked", result.self_reported),
    ):
        if names:
            click.echo(printable(f"{cause}: {', '.join(names)}"))
    return 1 if result.problems else 0
