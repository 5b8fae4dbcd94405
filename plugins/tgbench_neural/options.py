"""Options of every recurrent model. The defaults are the `cpu` preset. Imports no torch."""

from typing import Any, Literal

from pydantic import Field

from textgen_bench import Options


class NeuralOptions(Options):
    embedding_size: int = Field(64, ge=1, le=8192, description="Width of a word's embedding")
    hidden_size: int = Field(128, ge=2, le=8192, description="Width of each LSTM layer")
    layers: int = Field(1, ge=1, le=8, description="LSTM layers")
    shortlist: int | None = Field(
        500, ge=2, description="Words at the softmax's first level; none for a full softmax"
    )
    tied: bool = Field(
        False, description="One embedding reads all words, and writes those past the shortlist"
    )
    dropout: float = Field(0.2, ge=0, lt=1, description="On the decoder's input and output")
    word_dropout: float = Field(0, ge=0, le=1, description="Share of decoder inputs made unknown")
    unknown_rate: float = Field(
        0.5, ge=0, le=1, description="How often the unknown word stands in for a once-seen word"
    )
    init_range: float | None = Field(
        None, gt=0, description="Start weights uniform in this range; none for torch's own"
    )
    forget_bias: float = Field(0, description="Added to the first bias of each LSTM's forget gate")
    optimiser: Literal["adam", "sgd"] = Field("adam", description="The optimiser")
    learning_rate: float = Field(0.003, gt=0, description="The rate in the first epoch")
    decay: float = Field(1, gt=0, le=1, description="Multiplies the rate after each epoch")
    weight_decay: float = Field(0, ge=0, description="Each step shrinks weights by rate times this")
    batch_size: int = Field(32, ge=1, description="Sentences in a batch, all of one length")
    clip_norm: float = Field(5, gt=0, description="Largest gradient norm")
    max_epochs: int = Field(18, ge=1, description="Training stops here at the latest")
    halve_after: int = Field(6, ge=0, description="Epochs before the rate may be halved")
    patience: int = Field(1, ge=1, description="Epochs without a better loss before a halving")
    halvings: int = Field(5, ge=1, description="Training stops at this halving")


QUICK: dict[str, Any] = {
    "embedding_size": 32,
    "hidden_size": 64,
    "dropout": 0.1,
    "learning_rate": 0.01,
    "decay": 0.8,
    "max_epochs": 4,
    "halve_after": 2,
}

# Sizes and halving from Marques 2019, and the rest from He et al. 2019, which it follows.
PAPER: dict[str, Any] = {
    "embedding_size": 512,
    "hidden_size": 1024,
    "shortlist": None,
    "dropout": 0.5,
    "word_dropout": 0,
    "init_range": 0.01,
    "optimiser": "sgd",
    "learning_rate": 1.0,
    "max_epochs": 100,
    "halve_after": 15,
    "patience": 2,
}
