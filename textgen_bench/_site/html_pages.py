"""The boards as a static site, which works from a file and asks nothing of any other host."""

import shlex
from functools import cache
from importlib.resources import files
from pathlib import Path

import jinja2

from textgen_bench import __version__
from textgen_bench._core.escaping import printable
from textgen_bench._core.html import html_environment
from textgen_bench._leaderboard.columns import range_text
from textgen_bench._leaderboard.key import on_intervals, on_ranks
from textgen_bench._leaderboard.numbers import rounded, score_text
from textgen_bench._leaderboard.titles import conditions_of
from textgen_bench._plugins.spelling import spelled
from textgen_bench._site import pairs, table, words
from textgen_bench._site.command import (
    command_caveats,
    condition_flags,
    install_command,
    reproducing_command,
)
from textgen_bench._site.excerpts import as_people_write, language_of
from textgen_bench._site.layout import Board, by_task, download_name
from textgen_bench._site.markdown_pages import MARK
from textgen_bench._site.settings import Settings
from textgen_bench._store.records import row_folder

INDEX = "index.html"
RELEASE = f"tgbench {__version__}"

ASSET_MARK = "/* Written by tgbench publish, which replaces any edit. */"
_ASSETS = ("tgbench.css", "tgbench.js", "board.js", "compare.js")


def site_pages(boards: list[Board], settings: Settings) -> dict[Path, str]:
    templates = files(__package__) / "templates"
    pages = {Path(n): f"{ASSET_MARK}\n{(templates / n).read_text('utf-8')}" for n in _ASSETS}
    # Without it, GitHub Pages would read the Markdown as templates.
    pages[Path(".nojekyll")] = ""

    def add(path: Path, template: str, **values: object) -> None:
        root = "../" * len(path.parent.parts)
        values |= {"root": root, "site": settings, "glossary": words.Glossary()}
        pages.setdefault(path, f"{MARK}\n{_environment().get_template(template).render(values)}\n")

    records = [entry.records[0] for board in boards for entry in board.entries]
    add(Path(INDEX), "front.html", tasks=by_task(boards), install=install_command(records))
    for board in boards:
        shared = {"board": board, "stem": download_name(board.folder)}
        add(board.folder / INDEX, "board.html", **shared)
        add(board.folder / "compare.html", "compare.html", **shared)
        for ranking in board.rankings:
            for entry in ranking.entries:
                values = {"entry": entry, "ranking": ranking, **shared}
                add(board.folder / entry.folder / INDEX, "row.html", **values)
    return pages


@cache
def _environment() -> jinja2.Environment:
    environment = html_environment(__package__, _as_text)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        "rounded": rounded,
        "written": as_people_write,
        "language": language_of,
        "spelled": spelled,
        "duration": _duration,
        "quoted": shlex.quote,
        "thousands": "{:,}".format,
    }
    environment.globals |= {
        "pairs": pairs,
        "table": table,
        "words": words,
        "release": RELEASE,
        "on_intervals": on_intervals,
        "on_ranks": on_ranks,
        "conditions_of": conditions_of,
        "range_text": range_text,
        "score_text": score_text,
        "condition_flags": condition_flags,
        "install_command": install_command,
        "reproducing_command": reproducing_command,
        "command_caveats": command_caveats,
        "row_folder": row_folder,
    }
    return environment


def _as_text(text: str) -> str:
    """Spell out control characters in users' text, but for line breaks."""
    return text if text.isprintable() else "\n".join(map(printable, text.split("\n")))


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s" if seconds >= 1 else "<1 s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
