import shlex
from pathlib import Path

import click

from textgen_bench._cli import shared
from textgen_bench._core.escaping import printable


@click.command("new-plugin")
@click.argument("name")
@click.option(
    "--kind",
    type=shared.OneOf(["model", "torch-model", "dataset", "metric", "task"]),
    default="model",
    show_default=True,
    help="A torch-model is a network that the toolkit trains, saves and samples.",
)
@click.option("--to", metavar="DIR", help="The package's folder.  [default: NAME]")
def command(name: str, kind: str, to: str | None) -> None:
    """Write an installable package with a working example and its tests."""
    from textgen_bench._commands.new_plugin.package import write_package

    folder = Path(to or name)
    example = write_package(name, kind, folder)
    place = str(folder if folder.is_absolute() else f"./{folder}")
    for line in (
        f"Wrote {folder}. Your code goes in {example}. Next:",
        f"  pip install --editable {shlex.quote(f'{place}[test]')}",
        f"  pytest {shlex.quote(place)}",
        f"  tgbench check {name}",
    ):
        click.echo(printable(line))
