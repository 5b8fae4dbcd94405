"""The process that runs cells: jobs come in on standard input, and events go out as JSON."""

import atexit
import gc
import json
import logging
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from textgen_bench._core.errors import TgbenchError, describe
from textgen_bench._core.specs import Spec
from textgen_bench._execution.cell_run import CellRun
from textgen_bench._execution.stages import Stages
from textgen_bench._plan.cell import Cell
from textgen_bench._plugins.registry import Registry, discover_quietly
from textgen_bench._store.disk import LenientReader, write_bytes

_SECONDS_BETWEEN_TICKS = 0.2


def main() -> None:
    jobs, events = _take_pipes()
    for job in map(json.loads, iter(jobs.readline, b"")):
        cell = Cell.model_validate(job["cell"])
        # Only Linux forks safely once numerical libraries are loaded.
        if sys.platform != "linux" or not (child := _fork_for(cell)):
            threading.Thread(target=_exit_with_parent, args=(jobs,), daemon=True).start()
            _run(cell, job, _Channel(events, cell.secrets))
            # Python would take a third of a second to take torch apart, while the next cell waits.
            atexit._run_exitfuncs()
            os._exit(0)
        _Channel(events, ()).send(status=os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def _fork_for(cell: Cell) -> int:
    """Import the cell's bundled code first, so that later cells find it loaded.

    A stranger's code is left to the child, where it can harm no other cell.
    """
    registry = _bundled()
    specs: list[Spec | None] = [registry.models.get(cell.model.name)]
    specs += [registry.metrics.get(each.name) for task in cell.metrics.values() for each in task]
    for spec in filter(None, specs):
        with suppress(TgbenchError):  # The child will say why.
            spec.resolve()
    # The child then neither scans nor copies these objects.
    gc.freeze()
    if not (child := os.fork()):
        # Or a model that seeds nothing would draw the same numbers in every cell.
        for name in ("numpy.random", "torch"):
            if name in sys.modules:
                sys.modules[name].seed()
    return child


@cache
def _bundled() -> Registry:
    return discover_quietly((), bundled_only=True)


def _run(cell: Cell, job: dict[str, Any], channel: "_Channel") -> None:
    channel.send(pid=os.getpid())
    logger = logging.getLogger("textgen_bench")
    logger.addHandler(channel)
    logger.setLevel(logging.INFO)
    logger.propagate = False

    registry = discover_quietly(job["plugins"])
    stages = Stages(Path(job["out"]), cell, registry, LenientReader(logger.warning))
    try:
        CellRun(stages, channel.report).run()
    except Exception as error:
        channel.send(result=_explain(error, stages.folder / "error.log", channel.hidden))
    else:
        channel.send(result=None)


def _take_pipes() -> tuple[BinaryIO, TextIO]:
    """Move both pipes aside, so that a plugin that prints or reads cannot disturb them."""
    jobs, events = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return jobs, events


def _exit_with_parent(jobs: BinaryIO) -> None:
    """The pipe closes however the parent ends. An orphan would work on without the cell's lock."""
    os.read(jobs.fileno(), 1)
    os._exit(1)


def _explain(error: Exception, log: Path, hidden: Callable[[str], str]) -> str:
    if not isinstance(error, TgbenchError):
        with suppress(TgbenchError):
            write_bytes(log, hidden(traceback.format_exc()).encode(errors="replace"))
            return f"{describe(error)} (traceback in {log})"
    return describe(error)


class _Channel(logging.Handler):
    def __init__(self, events: TextIO, secrets: Sequence[str]) -> None:
        super().__init__()
        self._secrets = secrets
        self._events = events
        self._last_tick = self._done = 0.0

    def hidden(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***").replace(repr(secret)[1:-1], "***")
        return text

    def send(self, **event: object) -> None:
        event = {k: self.hidden(v) if isinstance(v, str) else v for k, v in event.items()}
        try:
            self._events.write(json.dumps(event) + "\n")
        except BrokenPipeError:
            os._exit(1)

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            self.send(warning=record.getMessage())
        else:
            self.report(self._done, record.getMessage(), True)

    def report(self, done: float, message: str, is_news: bool = False) -> None:
        self._done = done
        if message or time.monotonic() - self._last_tick > _SECONDS_BETWEEN_TICKS:
            self._last_tick = time.monotonic()
            self.send(done=float(done), message=message, is_news=is_news)
