import csv
import sys
from collections.abc import Sequence
from typing import Any

import click

import textgen_bench as tgb
from textgen_bench._cli import shared
from textgen_bench._core.escaping import printable


@click.group("data")
def command() -> None:
    """Fetch corpora and the tagger, see where they are, or print a split."""


@command.command()
@click.argument("names", nargs=-1)
@shared.plugins
def fetch(names: tuple[str, ...], plugins: tuple[str, ...]) -> int:
    """Download the files of the named datasets and taggers, or of all."""
    return _show(tgb.data_files(names, fetch=True, plugins=plugins))


@command.command()
@click.argument("names", nargs=-1)
@shared.plugins
def status(names: tuple[str, ...], plugins: tuple[str, ...]) -> int:
    """Show where each file is, after checking its checksum."""
    return _show(tgb.data_files(names, plugins=plugins))


@command.command()
@click.argument("dataset")
@click.option(
    "--split", type=shared.OneOf(["train", "valid", "test"]), default="test", show_default=True
)
@click.option("--targets", is_flag=True, help="For pairs, print the targets and not the sources.")
@click.option("--task", metavar="NAME", help="Print what this task asks: its sources or prompts.")
@shared.tokeniser
@shared.encoding
@shared.labels
@shared.plugins
def export(dataset: str, split: str, targets: bool, task: str | None, **flags: Any) -> None:
    """Print a split as it was written: a text, or a pair's source, on each line.

    Labelled texts are printed as CSV, with the columns text and label.
    """
    from textgen_bench._commands.conditions import asked_texts

    if task and (targets or split != "test"):
        raise tgb.InputError("--task chooses its own texts. Leave out --split and --targets.")
    flags = shared.given(flags)
    examples: Sequence[Any] = (
        asked_texts(dataset, task, **flags)
        if task
        else getattr(tgb.load_corpus(dataset, **flags), split)
    )
    shown = printable if sys.stdout.isatty() else str
    if hasattr(examples[0], "label"):
        rows = [("text", "label"), *(map(shown, each) for each in examples)]
        csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
    else:
        lines = (each if isinstance(each, str) else each[targets] for each in examples)
        print("\n".join(map(shown, lines)))  # click.echo would strip a text's escape codes.


def _show(files: "list[tgb.DataFile]") -> int:
    rows = [[file.owner, file.name, file.path or f"missing: {file.url}"] for file in files]
    click.echo(shared.table(["for", "file", "location"], rows))
    problems = [file.problem for file in files if file.problem]
    for problem in problems:
        click.echo(printable(f"Error: {problem}"), err=True)
    return 2 if problems else 0
