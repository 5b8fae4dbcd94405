"""The commands that put a stored model to work."""

import csv
import io
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

import textgen_bench as tgb
from textgen_bench._cli import shared
from textgen_bench._core.escaping import printable, spreadsheet

_CELL_HELP = "CELL is MODEL/DATASET, as in vae/coco, or the start of a cell's id."

commands: list[click.Command] = []


def _on_a_cell(work: Callable[..., Iterable[str]]) -> None:
    """Make a command of a function from an explorer and its flags to lines."""

    def callback(cell: str, out: str, plugins: tuple[str, ...], **flags: Any) -> None:
        for line in work(tgb.explore(cell, out=out, plugins=plugins), **shared.given(flags)):
            click.echo(printable(line))

    command = click.command(epilog=_CELL_HELP, params=[click.Argument(["cell"])])(work)
    command.callback = callback
    folder = click.option("--out", default="runs", show_default=True, help="The run folder.")
    commands.append(shared.plugins(folder(command)))


def _count(default: int) -> Callable[[Any], Any]:
    return click.option("-n", "--count", type=int, help=f"How many.  [default: {default}]")


_seed = click.option("--seed", type=int, help="Of the draws.  [default: 0]")


@_on_a_cell
@_count(10)
@click.option("--length", type=int, help="In tokens, for a length-aware model.")
@click.option("--temperature", type=float, help="[default: 1]")
@click.option("--top-k", type=int, metavar="K", help="Sample among the K likeliest words.")
@click.option("--top-p", type=float, metavar="P", help="Nucleus sampling, with this share.")
@click.option("--greedy", is_flag=True, help="Always take the likeliest word.")
@_seed
def sample(model: "tgb.Explorer", **flags: Any) -> list[str]:
    """Print new texts from a stored model, as CSV with their labels if it was trained on any."""
    how = {n: flags.pop(n) for n in ("greedy", "temperature", "top_k", "top_p") if n in flags}
    if not model.corpus.train.labels or "length" in flags:
        return model.sample(**flags, decoding=tgb.Decoding(**how))
    drawn = model.sample_labelled(**flags, decoding=tgb.Decoding(**how))
    rows = [("text", "label"), *((spreadsheet(" ".join(t.split())), label) for t, label in drawn)]
    csv.writer(table := io.StringIO()).writerows(rows)
    return table.getvalue().splitlines()


@_on_a_cell
@click.argument("text")
@click.option("--grammar", metavar="TEXT", help="Take the grammar latent from this sentence.")
def reconstruct(model: "tgb.Explorer", **flags: Any) -> list[str]:
    """Encode a sentence and decode it again."""
    return [model.reconstruct(**flags)]


@_on_a_cell
@click.argument("first")
@click.argument("second")
@click.option("--steps", type=int, help="Sentences, with both ends.  [default: 7]")
def interpolate(model: "tgb.Explorer", **flags: Any) -> list[str]:
    """Walk through the latent space from one sentence to another."""
    return model.interpolate(**flags)


@_on_a_cell
@click.argument("text")
@_count(5)
@click.option(
    "--noise",
    type=float,
    multiple=True,
    help="In the posterior's standard deviations. Repeat it for more levels.  [default: 1]",
)
@click.option("--vary", metavar="LATENT", help="Move only this one: content or grammar.")
@_seed
def neighbours(
    model: "tgb.Explorer", noise: tuple[float, ...] = (1,), **flags: Any
) -> Iterable[str]:
    """Print sentences that lie near one in the latent space."""
    found = [(level, model.neighbours(noise=level, **flags)) for level in noise]
    for level, texts in found:
        yield from (f"noise {level:g}: {text}" if len(noise) > 1 else text for text in texts)


@_on_a_cell
@click.argument("text")
@click.option("--words", type=int, help="How many words to add.  [default: 1]")
@_count(5)
def complete(model: "tgb.Explorer", **flags: Any) -> list[str]:
    """Suggest how a sentence goes on, best first."""
    return model.complete(**flags)


@_on_a_cell
@click.argument("query")
@_count(10)
def search(model: "tgb.Explorer", **flags: Any) -> list[str]:
    """Rank the documents of a model's dataset for a query."""
    rows = [(rank, hit.id, hit.title) for rank, hit in enumerate(model.search(**flags), 1)]
    return shared.table(["rank", "document", "title"], rows).splitlines()


@_on_a_cell
@click.argument("text")
@_count(5)
@_seed
@click.option("--map", "likeliest", is_flag=True, help="Print only the likeliest reply.")
@click.option(
    "--heat-map", metavar="FILE.svg", help="Save the attention weights of the likeliest reply."
)
def respond(
    model: "tgb.Explorer", text: str, likeliest: bool, heat_map: str | None = None, **flags: Any
) -> list[str]:
    """Print a model's replies to a sentence."""
    from textgen_bench._store.disk import write_bytes

    if heat_map is not None and not heat_map.lower().endswith(".svg"):
        raise tgb.InputError(f"The heat map is an SVG picture. Name it so, and not {heat_map}.")
    if likeliest:
        flags["seed"] = None
    if heat_map is not None:
        write_bytes(Path(heat_map), model.attention(text).svg().encode())
    return model.respond(text, **flags)
