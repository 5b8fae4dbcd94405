import json
from dataclasses import asdict
from functools import partial
from typing import Any

import click

import textgen_bench as tgb
from textgen_bench._cli import shared

_OF_CHEATS = {"dataset", "baseline", "preset", "jobs", "out"}


@click.command("audit")
@click.argument("folder", required=False)
@click.option("--dataset", metavar="NAME", help="A name or a path.  [default: scenes]")
@click.option("--baseline", metavar="MODEL", help="The honest model to beat.  [default: lstm]")
@click.option("--references", metavar="FILE", help="A study's real text.  [default: its real.txt]")
@shared.metrics
@click.option(
    "--set", "settings", metavar="METRIC.OPTION=VALUE", multiple=True, help="Set an option."
)
@shared.preset
@shared.protocol
@shared.tokeniser
@shared.encoding
@shared.plugins
@shared.jobs
@click.option("--out", metavar="DIR", help="Where results go.  [default: runs/audit]")
@shared.as_json
def command(folder: str | None, settings: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Test the scores against cheats, or against people's ratings.

    With --dataset, it runs the cheats beside an honest model, and shows which scores they fool.

    With FOLDER, it shows how well each score agrees with the ratings of a study. The folder has
    each system's texts in systems/NAME.txt, a ratings.csv with the column `system` and a column
    for each rating, and perhaps real text in real.txt.
    """
    from textgen_bench._commands.audit_study import audit_study

    given = shared.given(flags)
    for name in given.keys() & (_OF_CHEATS if folder else {"references"}):
        use = "the cheats, and not for a study" if folder else "a study's folder"
        raise tgb.InputError(f"--{name} is for {use}. Drop it.")
    run = partial(audit_study, folder) if folder else tgb.audit
    audit = run(options=shared.options(settings), **given)
    if as_json:
        click.echo(json.dumps(asdict(audit), indent=2))
    elif isinstance(audit, tgb.Audit):
        _show_cheats(audit)
    else:
        (_show_agreements if audit.agreements else _show_systems)(audit)
        if not flags["metrics"]:
            click.echo("--metrics all adds the slower metrics, some of which download a model.")


def _show_agreements(audit: "tgb.StudyAudit") -> None:
    lines: dict[tuple[str, str], dict[str, str]] = {}
    for each in audit.agreements:
        cell = "all tied"
        if each.interval:
            cell = f"{each.spearman:+z.2f} [{each.interval[0]:+z.2f}, {each.interval[1]:+z.2f}]"
        if each.systems < len(audit.systems):
            cell += f" of {each.systems}"
        better = "near real" if each.better == "real" else each.better
        lines.setdefault((each.score, better), {})[each.rating] = cell
    rows = [[*start, *map(cells.get, audit.ratings)] for start, cells in lines.items()]
    click.echo(shared.table(["score", "better", *audit.ratings], rows))
    click.echo(
        f"\nSpearman's correlation over {len(audit.systems)} systems, with its 95% interval."
        "\n+1 means that the score prefers what the raters did. --json has each system's scores."
    )


def _show_systems(audit: "tgb.StudyAudit") -> None:
    from textgen_bench._leaderboard.numbers import rounded

    results = audit.systems.values()
    rows = [
        [name, *(rounded(each.scores[name]) if name in each.scores else "" for each in results)]
        for name in dict.fromkeys(name for each in results for name in each.scores)
    ]
    click.echo(shared.table(["score", *audit.systems], rows) + "\n")


def _show_cheats(audit: "tgb.Audit") -> None:
    from textgen_bench._leaderboard.columns import rank_text
    from textgen_bench._leaderboard.numbers import rounded

    lines = [
        [
            score,
            *(
                rounded(row.scores[score]) + "*" * (row.model in fooling)
                if score in row.scores
                else ""
                for row in audit.rows
            ),
        ]
        for score, fooling in audit.fooled.items()
    ]
    lines.append(["rank", *(rank_text(row) for row in audit.rows)])
    for flag in sorted({flag for row in audit.rows for flag in row.flags}):
        lines.append([flag, *("flagged" * (flag in row.flags) for row in audit.rows)])
    click.echo(shared.table(["score", *(row.model for row in audit.rows)], lines))
    click.echo("\n* Fooled: the cheat scores at least as well as the baseline.")
