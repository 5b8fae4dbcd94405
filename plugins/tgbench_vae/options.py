"""Options of the VAEs. The defaults are the `cpu` preset. Imports no torch."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field

from textgen_bench.toolkit import vae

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


class VaeOptions(vae.VaeOptions):
    """These choose the parts."""

    recipes: ClassVar[Mapping[str, Mapping[str, Any]]] = {"paper": HE}

    bypass: bool = Field(False, description="The decoder starts from the encoder's last state")
    autoencoder_epochs: int = Field(
        0, ge=0, description="Epochs with no KL term first, after which the decoder starts anew"
    )
    aggressive: bool = Field(False, description="Train the encoder alone before each decoder step")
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
