"""Options of a VAE. The defaults are the `cpu` preset. Imports no torch."""

import math
from typing import Literal, Self, TypeAlias

from pydantic import Field, model_validator

from textgen_bench.toolkit._decoder_options import DecoderOptions

Schedule: TypeAlias = Literal["constant", "tanh-3000", "linear-10000"]

# The schedules count steps of 128 sentences out of 80,000. Counting epochs fits them to any corpus.
_STEPS_PER_EPOCH = 625


def scheduled_weight(schedule: Schedule, epochs_done: float = math.inf) -> float:
    """A KL weight of Bahuleyan 2018, which stops rising far below 1. By default, the last."""
    step = epochs_done * _STEPS_PER_EPOCH
    if schedule == "tanh-3000":
        return (math.tanh((min(step, 3000) - 4500) / 1000) + 1) / 2
    return min(step, 10_000) / 200_000 if schedule == "linear-10000" else 1.0


class AutoencoderOptions(DecoderOptions):
    latent_size: int = Field(32, ge=1, le=4096, description="Width of the latent")
    bidirectional: bool = Field(False, description="The encoder reads both ways, at half the width")

    @model_validator(mode="after")
    def _halves_are_whole(self) -> Self:
        if self.bidirectional and self.hidden_size % 2:
            raise ValueError("a bidirectional encoder needs an even hidden_size")
        return self


class VaeOptions(AutoencoderOptions):
    """The last four are read by `AggressiveUpdates` alone."""

    # Weakening the decoder gives it more use for the latent.
    word_dropout: float = Field(0.2, ge=0, le=1, description="Share of decoder inputs made unknown")
    word_dropout_epochs: int = Field(0, ge=0, description="Epochs over which that rises from 0")
    kl_schedule: Literal["ramp", Schedule] = Field(
        "ramp", description="`ramp` follows the options below. The rest weigh KL against a word"
    )
    kl_weight: float = Field(1, ge=0, description="Multiplies the schedule's weight")
    kl_start: float = Field(0.1, ge=0, le=1, description="The KL weight at the first step")
    kl_epochs: float = Field(5, gt=0, description="Epochs over which that weight rises to 1")
    kl_cycles: int = Field(
        1, ge=1, description="Cyclical annealing: rises, each followed by as long a time at 1"
    )
    kl_floor: float = Field(
        0, ge=0, description="The KL term is off while KL is under this many nats"
    )
    free_bits: float = Field(0, ge=0, description="Nats of KL that each latent unit gets free")
    aggressive_epochs: int | None = Field(
        3, ge=1, description="Joint updates start after this many epochs at the latest"
    )
    inner_steps: int = Field(3, ge=1, description="Most encoder steps per decoder step")
    inner_check: int = Field(15, ge=1, description="Encoder steps between checks of their loss")
    exact_steps: bool = Field(
        False, description="As He et al.: start on the decoder's batch, and clip both parts as one"
    )
