"""Options of the VAEs. The defaults are the `cpu` preset. Imports no torch."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from tgbench_autoregressive.parts.annealing import Schedule
from tgbench_autoregressive.parts.options import NeuralOptions

# How He et al. 2019 train, whom Marques 2019 follows. No size is among these.
HE: dict[str, Any] = {
    "optimiser": "sgd",
    "learning_rate": 1.0,
    "init_range": 0.01,
    "dropout": 0.5,
    "word_dropout": 0,
    "kl_epochs": 10,
    "kl_floor": 0,
    "aggressive_epochs": None,
    "inner_steps": 100,
    "exact_steps": True,
}


class AutoencoderOptions(NeuralOptions):
    latent_size: int = Field(32, ge=1, le=4096, description="Width of the latent")
    bidirectional: bool = Field(False, description="The encoder reads both ways, at half the width")

    @model_validator(mode="after")
    def _halves_are_whole(self) -> Self:
        if self.bidirectional and self.hidden_size % 2:
            raise ValueError("a bidirectional encoder needs an even hidden_size")
        return self


class VaeOptions(AutoencoderOptions):
    recipes: ClassVar[Mapping[str, Mapping[str, Any]]] = {"paper": HE}

    # Weakening the decoder gives it more use for the latent.
    word_dropout: float = Field(0.2, ge=0, le=1, description="Share of decoder inputs made unknown")
    word_dropout_epochs: int = Field(0, ge=0, description="Epochs over which that rises from 0")
    bypass: bool = Field(False, description="The decoder starts from the encoder's last state")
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
    autoencoder_epochs: int = Field(
        0, ge=0, description="Epochs with no KL term first, after which the decoder starts anew"
    )
    aggressive: bool = Field(False, description="Train the encoder alone before each decoder step")
    aggressive_epochs: int | None = Field(
        3, ge=1, description="Joint updates start after this many epochs at the latest"
    )
    inner_steps: int = Field(3, ge=1, description="Most encoder steps per decoder step")
    inner_check: int = Field(15, ge=1, description="Encoder steps between checks of their loss")
    exact_steps: bool = Field(
        False, description="As He et al.: start on the decoder's batch, and clip both parts as one"
    )
    bow_weight: float = Field(0, ge=0, description="Weight of the bag-of-words loss")
    recipe: Literal["paper"] | None = Field(
        None, description="`paper` trains as that preset does, at the sizes and epochs of this one"
    )


class LengthVaeOptions(VaeOptions):
    unused_in_training: ClassVar[frozenset[str]] = frozenset({"length_prior"})

    length_prior: Literal["normal", "empirical", "uniform"] = Field(
        "normal", description="Where a sample's length comes from, and what `ppl` pays for it"
    )


class GrammarVaeOptions(LengthVaeOptions):
    bypass: Literal[False] = Field(False, description="It would carry grammar past both latents")
    autoencoder_epochs: Literal[0] = Field(0, description="Its first stage is the grammar VAE")
    coupling: Literal["input", "output", "dot"] = Field(
        "input", description="Where the tag distribution enters the content decoder"
    )
    grammar_epochs: int = Field(8, ge=1, description="Most epochs of a grammar VAE trained first")
    joint: bool = Field(False, description="Grammar and content learn together, not in turn")
    tag_weight: float = Field(1, ge=0, description="Weight of the tags' loss in joint training")
