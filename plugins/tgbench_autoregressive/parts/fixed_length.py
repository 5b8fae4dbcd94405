"""Models that are told the one length of a corpus, as on Texygen's oracle. Imports no torch."""

from typing import Any, Literal

from pydantic import Field

from textgen_bench import Split, TgbenchError
from tgbench_autoregressive.parts.later_options import LaterOptions

Presets = dict[Literal["quick", "cpu", "paper"], dict[str, Any]]

ON_ORACLE: Presets = {
    "quick": {"fixed_length": True},
    "cpu": {"fixed_length": True},
    "paper": {"fixed_length": True},
}


class LengthOptions(LaterOptions):
    later = frozenset({"fixed_length"})

    fixed_length: bool = Field(
        False, description="Write no end mark, and stop at the length that all real texts have"
    )


def require_length(split: Split, length: int) -> None:
    """The model would give a text of another length no chance at all."""
    if others := {len(sentence) for sentence in split.sentences} - {length}:
        raise TgbenchError(
            f"fixed_length needs texts of one length, but some have {min(others)} words and "
            f"some {length}. Set fixed_length=false."
        )
