"""Flags and output that several commands share."""

import logging
import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import click

import textgen_bench as tgb
from textgen_bench._core.errors import unknown_name
from textgen_bench._core.escaping import printable

_PIPED_WIDTH = 100


class OneOf(click.Choice[str]):
    """A choice that suggests the nearest value."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value not in self.choices:
            raise unknown_name((param and param.name) or "value", value, self.choices)
        return str(value)


def _encodings(_: object, __: object, given: tuple[str, ...]) -> str | tuple[str, ...] | None:
    """One value stays a string, and none leaves the default to the Python API."""
    if len(given) == 1 and "=" not in given[0] and not given[0].lower().startswith("utf"):
        # A UTF-8 file reads as nonsense in most other encodings, and raises no error.
        logging.getLogger(__name__).warning(
            "Every file is read as %s, which garbles any in UTF-8. For one file, give "
            "--encoding FILE=%s",
            *given * 2,
        )
    return given if len(given) > 1 else next(iter(given), None)


metrics = click.option(
    "--metrics",
    metavar="A,B",
    help="Metrics or scores, or all.  [default: the quick ones that apply]",
)
protocol = click.option(
    "--protocol",
    type=OneOf(["tuned", "texygen", "thesis"]),
    help="How to draw and score.  [default: tuned; texygen for score]",
)
tokeniser = click.option(
    "--tokeniser",
    metavar="NAME",
    help="words, texygen, characters, whitespace or spacy:LANG.  [default: the dataset's own]",
)
task = click.option(
    "--task",
    metavar="NAME",
    help="generation, labelled, conditional or continuation. With the last two, line i answers "
    "line i of `data export`.  [default: generation, or labelled with labels]",
)
encoding = click.option(
    "--encoding",
    metavar="FILE=NAME",
    multiple=True,
    callback=_encodings,
    help="A file's encoding; may be repeated. NAME alone is for all files.  [default: utf-8]",
)
labels = click.option(
    "--labels", metavar="COLUMN", help="The column of classes, in each of your files."
)
prompts = click.option("--prompts", metavar="FILE", help="Line i is the prompt of sample i.")
settings = click.option(
    "--set", "settings", metavar="NAME.OPTION=VALUE", multiple=True, help="Set an option."
)
plugins = click.option(
    "--plugin", "plugins", metavar="FILE.py", multiple=True, help="Load a plugin from one file."
)
_unregistered = click.option(
    "--dataset", "datasets", metavar="PATH", multiple=True, help="A corpus that is not registered."
)
_fetch = click.option("--fetch", is_flag=True, help="Download the sample files that records cite.")
preset = click.option(
    "--preset", type=OneOf(["quick", "cpu", "paper"]), help="Model sizes.  [default: cpu]"
)
jobs = click.option(
    "--jobs", type=int, metavar="N", help="Cells at a time.  [default: one per core]"
)
out = click.option(
    "--out", default="runs", show_default=True, metavar="DIR", help="Where results go."
)
rank_by = click.option(
    "--rank-by", metavar="SCORE", help="What to rank by.  [default: the task's main score]"
)
all_scores = click.option(
    "--all-scores", is_flag=True, help="Show every score, not only the headline ones."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
output_format = click.option(
    "--format",
    type=OneOf(["table", "md", "csv", "json", "latex"]),
    default="table",
    show_default=True,
    help="The form of the leaderboard.",
)


def for_stored_samples(command: Callable[..., int]) -> Callable[..., int]:
    """The flags of a command that scores the samples of records."""
    return _unregistered(_fetch(encoding(plugins(jobs(command)))))


def table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    from tabulate import tabulate

    body = [["" if cell is None else printable(str(cell)) for cell in row] for row in rows]
    return tabulate(body, [printable(name) for name in header], disable_numparse=True)


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """Only the flags that were used, so that each default is stated in the Python API alone."""
    return {name: value for name, value in flags.items() if value not in (None, ())}


def options(settings: Iterable[str], sweeps: Iterable[str] = ()) -> dict[str, dict[str, Any]]:
    """The values of `--set` and `--sweep`, by owner and option."""
    from textgen_bench._plugins.spelling import parse_value, split_names

    found: dict[str, dict[str, Any]] = {}
    for flag, texts in (("--set", settings), ("--sweep", sweeps)):
        for text in texts:
            key, equals, value = text.partition("=")
            owner, _, option = key.strip().rpartition(".")
            if not (owner and equals):
                # Only the start is repeated, because the rest may be a secret.
                raise tgb.InputError(f"{flag} {key} is not of the form MODEL.OPTION=VALUE.")
            swept = list(map(parse_value, split_names(value)))
            found.setdefault(owner, {})[option] = parse_value(value) if flag == "--set" else swept
    return found


def show_board(
    rows: "Sequence[tgb.Row]",
    format: Any,
    all_scores: bool = False,
    columns: str | None = None,
    **more: Any,
) -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPED_WIDTH
    click.echo(
        tgb.render(rows, format, all_scores=all_scores, width=width, columns=columns, **more)
    )
