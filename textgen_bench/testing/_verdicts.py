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
    warning: str | None = None
    """What is amiss in a check that passed."""


class ContractError(TgbenchError):
    pass


class ContractWarning(UserWarning):
    pass


def require(holds: object, problem: str) -> None:
    if not holds:
        raise ContractError(problem)


def run_checks(plugin: str, checks: Mapping[str, Callable[[], object]]) -> Iterator[Check]:
    """The first check is that the plugin works at all. If not, the rest would only echo it."""
    for place, (name, attempt) in enumerate(checks.items()):
        problem = warning = None
        try:
            attempt()
        except ContractWarning as error:
            warning = str(error)
        except TgbenchError as error:
            problem = describe(error)
        except (Exception, SystemExit) as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            problem = f"{describe(error)}. Mend that, at {frame.filename}, line {frame.lineno}."
        yield Check(plugin=plugin, name=name, problem=problem, warning=warning)
        if problem and place == 0:
            return
