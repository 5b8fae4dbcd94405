"""The `tgbench` command. Each subcommand imports what it needs when it runs, to keep help quick."""

import gc
import io
import logging
import sys

import click

from textgen_bench import __version__
from textgen_bench._cli import (
    audit,
    check,
    compare,
    data,
    diagnose,
    enter,
    explore,
    leaderboard,
    listing,
    new_plugin,
    publish,
    ratings,
    rescore,
    run,
    score,
    verify,
)
from textgen_bench._core.errors import InputError, TgbenchError, describe
from textgen_bench._core.escaping import printable

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__)
def tgbench() -> None:
    """Train text generators, score them and rank them.

    For a first look, run: tgbench run --preset quick
    """


for _module in (
    *(run, score, diagnose, enter, leaderboard, compare, audit, publish, verify),
    *(rescore, ratings, listing, data, new_plugin, check),
):
    tgbench.add_command(_module.command)
for _command in explore.commands:
    tgbench.add_command(_command)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        _say(prefix + record.getMessage())


def _say(line: str) -> None:
    # Looked up at each call, because progress bars replace the stream while they show.
    sys.stderr.write(printable(line) + "\n")


def main(arguments: list[str] | None = None) -> int:
    """Run a command and return its exit status. An expected error is one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows gives a redirected stream an encoding that lacks most of users' text.
        sys.stdout.reconfigure(encoding="utf-8")
    # A corpus is millions of small tuples with no cycles, which each collection would walk again.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    logger = logging.getLogger("textgen_bench")
    handler = _Messages()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        return int(tgbench.main(arguments, "tgbench", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        _say(f"Error: {' '.join(error.format_message().split())}")
        return error.exit_code
    except click.Abort:
        _say("Interrupted. The same command goes on from where this one stopped.")
        return _INTERRUPTED
    except (TgbenchError, OSError) as error:
        _say(f"Error: {describe(error)}")
        return 2 if isinstance(error, InputError) else 1
    finally:
        logger.removeHandler(handler)
