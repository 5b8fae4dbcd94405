"""Options of every recurrent model. The defaults are the `cpu` preset. Imports no torch."""

from typing import Any

from pydantic import Field

from textgen_bench import Options
from textgen_bench.toolkit import TrainingOptions
from tgbench_autoregressive.parts.fixed_length import ON_ORACLE, LengthOptions, Presets


class _NetworkOptions(Options):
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
    unknown_rate: float  # Only to hold its place in the order.
    init_range: float | None = Field(
        None, gt=0, description="Start weights uniform in this range; none for torch's own"
    )
    forget_bias: float = Field(0, description="Added to the first bias of each LSTM's forget gate")


class NeuralOptions(TrainingOptions, _NetworkOptions):
    """Two bases put the network's options first. The key of a stored stage depends on the order."""


class LanguageOptions(LengthOptions, NeuralOptions):
    """Of a model that is one decoder with no latent."""

    later = LengthOptions.later | NeuralOptions.later


QUICK: dict[str, Any] = {
    "embedding_size": 32,
    "hidden_size": 64,
    "dropout": 0.1,
    "learning_rate": 0.01,
    "decay": 0.8,
    "max_epochs": 4,
    "halve_after": 2,
}

# Texygen's sizes. On the validation split they beat the defaults, in a third of the time.
LSTM_ON_ORACLE: Presets = ON_ORACLE | {
    "cpu": {
        "fixed_length": True,
        "embedding_size": 32,
        "hidden_size": 32,
        "dropout": 0,
        "init_range": 0.1,
        "learning_rate": 0.01,
        "max_epochs": 6,
        "halve_after": 2,
    }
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
