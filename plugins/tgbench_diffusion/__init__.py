"""Masked diffusion, written on the public toolkit alone as an example for plugin authors."""

from typing import Any, ClassVar

from pydantic import Field

from textgen_bench import ModelSpec, Preset, hookimpl, toolkit

TGBENCH_API = 1


class DiffusionOptions(toolkit.TrainingOptions):
    unused_in_training: ClassVar[frozenset[str]] = frozenset({"steps"})

    steps: int = Field(1000, ge=1, le=100_000, description="Denoising steps of a sample")
    embedding_size: int = Field(128, ge=1, le=8192, description="Width of a word's embedding")
    hidden_size: int = Field(128, ge=2, le=8192, description="Width of the LSTM, each way")
    shortlist: int = Field(500, ge=2, description="Words at the softmax's first level")
    layers: int = Field(1, ge=1, le=8, description="Bidirectional LSTM layers")
    dropout: float = Field(0.1, ge=0, lt=1, description="On the LSTM's input and output")


_BASE = {"batch_size": 64, "weight_decay": 0.1}
_QUICK = {"embedding_size": 32, "hidden_size": 48, "learning_rate": 0.015, "decay": 0.8}
_PAPER = {"embedding_size": 512, "hidden_size": 512, "layers": 2, "learning_rate": 0.001}
_PRESETS: dict[Preset, dict[str, Any]] = {
    "quick": _QUICK | {"dropout": 0, "max_epochs": 4, "steps": 32},
    "cpu": _BASE | {"learning_rate": 0.006, "decay": 0.94, "max_epochs": 45, "halve_after": 45},
    "paper": _BASE | _PAPER | {"max_epochs": 200, "halve_after": 50, "patience": 5},
}


@hookimpl
def tgbench_models() -> list[ModelSpec]:
    spec = ModelSpec(
        name="masked-diffusion",
        summary="A diffusion model that reveals its words in a random order",
        load="tgbench_diffusion.model:MaskedDiffusion",
        options=DiffusionOptions,
        presets=_PRESETS,
        cost=2,
        revision=1,
    )
    return [spec]
