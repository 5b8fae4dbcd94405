import json
import os
import shlex
from dataclasses import asdict
from typing import Any

import click

import textgen_bench as tgb
from textgen_bench._cli import shared
from textgen_bench._cli.requirements import Requirement
from textgen_bench._core.escaping import printable

_BETTER = {"higher": "higher", "lower": "lower", "real": "near real"}


@click.command("score")
@click.argument("samples", nargs=-1, required=True)
@click.option("--dataset", metavar="NAME", help="Score against a dataset or your own corpus.")
@click.option("--references", metavar="FILE", help="Score against one file of real text.")
@shared.task
@shared.labels
@shared.prompts
@shared.metrics
@shared.settings
@shared.protocol
@shared.tokeniser
@shared.encoding
@shared.plugins
@click.option(
    "--device", type=shared.OneOf(["cpu", "cuda"]), help="For pretrained metrics.  [default: cpu]"
)
@click.option(
    "--require",
    "required",
    metavar="'NAME>=VALUE'",
    multiple=True,
    help="Exit with 1 unless every file's score meets this. <=, > and < work too.",
)
@shared.all_scores
@shared.as_json
def command(
    samples: tuple[str, ...],
    settings: tuple[str, ...],
    required: tuple[str, ...],
    all_scores: bool,
    as_json: bool,
    **flags: Any,
) -> int:
    """Score files of samples, one sample to a line, beside real text."""
    requirements = list(map(Requirement.parse, required))
    results = tgb.score(samples, options=shared.options(settings), **shared.given(flags))
    unmet = [line for each in requirements for line in each.unmet(results)]
    if as_json:
        click.echo(json.dumps([asdict(result) for result in results], indent=2))
    else:
        _show(results, all_scores, flags)
    for line in unmet:
        click.echo(printable(f"Failed: {line}"), err=True)
    return 1 if unmet else 0


def _show(results: "list[tgb.FileScores]", all_scores: bool, flags: dict[str, Any]) -> None:
    better = {name: way for result in results for name, way in result.better.items()}
    # Metrics that were asked for by name are shown whole.
    shown = (
        better
        if all_scores or flags["metrics"]
        else {name: better[name] for result in results for name in result.headline}
    )
    click.echo(_table(results, shown))
    hints = ["Brackets hold 95% intervals."] * any(shown.keys() & r.intervals for r in results)
    if more := len(better) - len(shown):
        hints.append(f"--all-scores shows {more} more scores.")
    against = [(f"--{name}", flags[name]) for name in ("dataset", "references") if flags[name]]
    if against and flags["task"] in (None, "generation"):
        same = ("labels", "prompts", "tokeniser")
        against += [(f"--{name}", flags[name]) for name in same if flags[name]]
        encodings = flags["encoding"] or ()
        against += [
            ("--encoding", e) for e in ([encodings] if isinstance(encodings, str) else encodings)
        ]
        against += [("--plugin", plugin) for plugin in flags["plugins"]]
        words = [
            "tgbench",
            "diagnose",
            results[0].file,
            *(word for pair in against for word in pair),
        ]
        hints.append(f"To see why, run: {shlex.join(words)}")
    click.echo("".join(f"\n{printable(hint)}" for hint in hints), nl=bool(hints))


def _table(results: "list[tgb.FileScores]", shown: "dict[str, tgb.Better]") -> str:
    """Real text's column is scored at the first file's count, as far as there is that much."""
    real = [results[0].real] if results[0].real else []
    rows = [
        [
            name,
            _BETTER[way],
            *(_cell(r.scores.get(name), r.intervals.get(name)) for r in results),
            *(_cell(scores.get(name)) for scores in real),
        ]
        for name, way in shown.items()
    ]
    rows.append(["samples", "", *(f"{result.count:,}" for result in results), *[""] * len(real)])
    rows.append(["flags", "", *(", ".join(r.flags) or "none" for r in results), *[""] * len(real)])
    files = [os.path.basename(result.file) for result in results]
    if len(set(files)) < len(files):
        files = [result.file for result in results]
    return shared.table(["score", "better", *files, *["real text"] * len(real)], rows)


def _cell(value: float | None, interval: list[float] | None = None) -> str:
    if value is None:
        return ""
    return f"{value:.4f}" + (f" [{interval[0]:.3f}, {interval[1]:.3f}]" if interval else "")
