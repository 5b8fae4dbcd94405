import json
from dataclasses import asdict
from itertools import groupby

import click

import textgen_bench as tgb
from textgen_bench._cli import shared
from textgen_bench._core.escaping import printable

_HEADER = ["score", "A", "B", "A - B", "95% interval", "over", "p", "better", "seeds needed"]
_SIDES = {"first": "A", "second": "B"}


@click.command("compare")
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@click.argument("folder", metavar="[DIR]", default="runs")
@shared.all_scores
@shared.as_json
def command(first: str, second: str, folder: str, all_scores: bool, as_json: bool) -> None:
    """Show A less B with its 95% interval and p-value. Each is MODEL or MODEL/DATASET."""
    differences = tgb.compare(first, second, folder)
    if as_json:
        click.echo(json.dumps([asdict(difference) for difference in differences], indent=2))
        return
    shown = differences if all_scores else [d for d in differences if d.headline] or differences
    blocks = []
    for board, group in groupby(shown, key=lambda difference: difference.board):
        members = list(group)
        key = [printable(board), printable(f"A is {first}, and B is {second}.")]
        if any(found.over not in (None, "seeds") for found in members):
            key.append("Only a test over seeds includes training's variance.")
        if any(found.seeds_needed for found in members):
            key.append("With the seeds needed for each, such a difference shows 4 times in 5.")
        if any(found.seeds_needed and found.over != "seeds" for found in members):
            key.append(
                "One seed settles nothing, and the true need may be higher than it suggests."
            )
        if any(found.target is not None for found in members):
            key.append("For a score marked ≈, the test is of the rows' distances from real-text.")
        blocks += ["\n".join(key), shared.table(_HEADER, map(_line, members))]
    click.echo("\n\n".join(blocks))


def _line(found: "tgb.Difference") -> list[str | None]:
    from textgen_bench._leaderboard.numbers import apart, p_text, seeds_text
    from textgen_bench.stats._intervals import LEVEL

    name = found.score + " ≈" * (found.target is not None)
    *figures, low, high = apart(
        found.first, found.second, found.difference, *found.interval or (0, 0)
    )
    needed = seeds_text(found.seeds_needed) if found.seeds_needed else None
    if found.interval is None or found.p_value is None:
        return [name, *figures, "needs two seeds each", None, None, None, needed]
    undecided = "needs seeds" if found.p_value <= LEVEL and needed else "neither"
    better = _SIDES[found.winner] if found.winner else undecided
    return [name, *figures, f"{low} to {high}", found.over, p_text(found.p_value), better, needed]
