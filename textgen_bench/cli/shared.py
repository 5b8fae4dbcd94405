"""Flags that several commands take."""

from collections.abc import Iterable, Sequence
from typing import Any

import click

from textgen_bench.board.escaping import printable
from textgen_bench.errors import unknown_name


class OneOf(click.Choice[str]):
    """A choice that suggests the nearest value."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value not in self.choices:
            raise unknown_name((param and param.name) or "value", value, self.choices)
        return str(value)


metrics = click.option(
    "--metrics", metavar="A,B", help="Metrics or scores.  [default: all that apply]"
)
protocol = click.option(
    "--protocol", type=OneOf(["texygen", "thesis"]), help="How to score.  [default: texygen]"
)
plugins = click.option(
    "--plugin", "plugins", metavar="FILE.py", multiple=True, help="Load a plugin from one file."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
output_format = click.option(
    "--format",
    type=OneOf(["table", "md", "csv", "json", "latex"]),
    default="table",
    show_default=True,
    help="The form of the leaderboard.",
)


def table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    from tabulate import tabulate

    body = [["" if cell is None else printable(str(cell)) for cell in row] for row in rows]
    return tabulate(body, [printable(name) for name in header], disable_numparse=True)
