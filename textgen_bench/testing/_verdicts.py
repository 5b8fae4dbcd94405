"""What a check yields, and how a fault in a plugin becomes one line."""

import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from textgen_bench._core.errors import TgbenchError, describe


@dataclass(frozen=True, kw_only=True)
class Check:
    plugin: str
    """Its kind and name, such as `model ngram`."""
    name: str
    problem: str | None
    """What is wrong and how to mend it. None if the check passed."""


class ContractError(TgbenchError):
    pass


def require(holds: object, problem: str) -> None:
    if not holds:
        raise ContractError(problem)


def run_checks(plugin: str, checks: Mapping[str, Callable[[], object]]) -> Iterator[Check]:
    """The first check is that the plugin works at all. If not, the rest would only echo it."""
    for place, (name, attempt) in enumerate(checks.items()):
        problem = None
        try:
            attempt()
        except TgbenchError as error:
            problem = describe(error)
        except (Exception, SystemExit) as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            problem = f"{describe(error)}. Mend that, at {frame.filename}, line {frame.lineno}."
        yield Check(plugin=plugin, name=name, problem=problem)
        if problem and place == 0:
            return
