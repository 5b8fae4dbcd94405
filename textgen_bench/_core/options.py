"""The base class of every plugin's options."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict


class Options(BaseModel):
    """Typed settings. Subclass it with one pydantic field per option, each with a default."""

    # Building validators waits for first use, which keeps `tgbench list` quick.
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    unused_in_training: ClassVar[frozenset[str]] = frozenset()
    """Options that `fit` never reads. Variants that differ only in these share their weights."""
    recipes: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """For each value of an option named `recipe`, the values that replace those of the preset."""
    unrecorded: ClassVar[frozenset[str]] = frozenset()
    """Options that change no result, and so are in no id, name or record.

    Nor is an option of the type `pydantic.SecretStr`, which is also kept out of every message.
    """
