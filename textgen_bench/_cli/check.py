from typing import Any

import click

import textgen_bench as tgb
from textgen_bench._cli import shared
from textgen_bench._core.escaping import printable


@click.command("check")
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option("--dataset", metavar="NAME", help="What to try it on.  [default: a small scenes]")
@shared.plugins
def command(names: tuple[str, ...], **flags: Any) -> int:
    """Test a model, dataset, metric or task against the plugin contract."""
    status = 0
    for name in names:
        for check in tgb.check(name, **shared.given(flags)):
            verdict = "FAIL" if check.problem else "ok"
            click.echo(printable(f"{verdict:4}  {check.plugin}: {check.name}"))
            if check.problem:
                click.echo(printable(f"      {check.problem}"))
            status |= bool(check.problem)
    return status
