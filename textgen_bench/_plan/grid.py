"""What a grid consists of."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from textgen_bench._core.errors import InputError
from textgen_bench._core.names import Preset, ProtocolName
from textgen_bench._data.files import Source, read_text
from textgen_bench._plugins.choices import validated
from textgen_bench._plugins.spelling import split_names


def _as_names(value: Any) -> Any:
    """Commas separate names, unless they are part of a path that exists."""
    if isinstance(value, str | os.PathLike):
        text = os.fspath(value)
        path = Source.parse(text).path
        return [text] if "," in str(path) and os.path.exists(path) else split_names(text)
    if isinstance(value, list | tuple):
        return [os.fspath(item) if isinstance(item, os.PathLike) else item for item in value]
    return value


def _as_numbers(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, int | float) else _as_names(value)


# A list, or one string with commas between the names.
Names = Annotated[list[str], BeforeValidator(_as_names)]
Temperature = Annotated[float, Field(ge=0.01, le=100)]


class Grid(BaseModel):
    """Models by datasets by seeds. The fields are the flags of `tgbench run`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    models: Names = Field(default=["all"], min_length=1)
    datasets: Names = Field(default=["scenes"], min_length=1)
    metrics: Names | None = Field(default=None, min_length=1)
    preset: Preset = "cpu"
    protocol: ProtocolName = "tuned"
    """A grid that names a decoding has nothing to tune, and runs under `texygen` instead."""
    task: str | None = None
    """In place of each dataset's own."""
    labels: str | None = None
    """The column that holds each text's class, in corpora that are given by path."""
    tokeniser: str | None = None
    """In place of each dataset's own."""
    encoding: str | list[str] | None = None
    """Of corpora that are given by path, if not UTF-8."""
    seeds: int = Field(default=1, ge=1, le=10_000)
    options: dict[str, dict[str, Any]] = {}
    """Option values by model, group, dataset, metric or tagger. For a model, a list is a sweep."""
    temperatures: Annotated[list[Temperature], BeforeValidator(_as_numbers)] = []
    """A row for each, sampled from the same weights."""
    top_k: Annotated[list[Annotated[int, Field(ge=1)]], BeforeValidator(_as_numbers)] = []
    top_p: Annotated[list[Annotated[float, Field(gt=0, le=1)]], BeforeValidator(_as_numbers)] = []
    """One value or several of each. Every combination with the temperatures is a row."""
    rank_by: str | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    time_limit: float | None = Field(default=None, gt=0, le=1e9)
    """In seconds, for each cell."""
    plugins: Names = []

    @property
    def names_decoding(self) -> bool:
        return bool(self.temperatures or self.top_k or self.top_p)

    @classmethod
    def from_toml(cls, path: str | os.PathLike[str]) -> "Grid":
        try:
            values = tomllib.loads(read_text(Path(path)))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{path}: not valid TOML: {error}") from None
        if not values:
            raise InputError(f'{path}: it is empty. Give it a line such as models = ["lstm"].')
        return validated(cls, values, "grid")
