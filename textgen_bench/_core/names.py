"""The closed sets of names that every layer shares."""

import os
from typing import Literal, TypeAlias

TaskName: TypeAlias = str
Preset: TypeAlias = Literal["quick", "cpu", "paper"]
ProtocolName: TypeAlias = Literal["tuned", "texygen", "thesis"]
Device: TypeAlias = Literal["cpu", "cuda"]
AnyPath: TypeAlias = str | os.PathLike[str]

REAL_TEXT = "real-text"
DEFAULT_TASK = "generation"
