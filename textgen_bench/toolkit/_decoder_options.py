"""Options of models with a decoder. The defaults are the `cpu` preset. Imports no torch."""

from typing import Any

from pydantic import Field

from textgen_bench import Options, Preset, Split, TgbenchError
from textgen_bench.toolkit._options import TrainingOptions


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


# Two bases put the network's options first. The key of a stored stage depends on the order.
class DecoderOptions(TrainingOptions, _NetworkOptions):
    """How a decoder is sized and trained."""


class LanguageOptions(DecoderOptions):
    """Of a `LanguageModel` that can also be told the one length of a corpus, as on `oracle`."""

    later = DecoderOptions.later | {"fixed_length"}

    fixed_length: bool = Field(
        False, description="Write no end mark, and stop at the length that all real texts have"
    )


def require_length(split: Split, length: int) -> None:
    """A model of a fixed length would give a text of another length no chance at all."""
    if others := {len(sentence) for sentence in split.sentences} - {length}:
        raise TgbenchError(
            f"fixed_length needs texts of one length, but some have {min(others)} words and "
            f"some {length}. Set fixed_length=false."
        )


DECODER_PRESETS: dict[Preset, dict[str, Any]] = {
    "quick": {
        "embedding_size": 32,
        "hidden_size": 64,
        "dropout": 0.1,
        "learning_rate": 0.01,
        "decay": 0.8,
        "max_epochs": 4,
        "halve_after": 2,
    },
    # Sizes and halving from Marques 2019, and the rest from He et al. 2019, which it follows.
    "paper": {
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
    },
}
"""Those of `lstm`, and the base of the VAEs' and the GANs'."""

ORACLE_PRESETS: dict[Preset, dict[str, Any]] = {
    "quick": {"fixed_length": True},
    # Texygen's sizes. On the validation split they beat the defaults, in a third of the time.
    "cpu": {
        "fixed_length": True,
        "embedding_size": 32,
        "hidden_size": 32,
        "dropout": 0,
        "init_range": 0.1,
        "learning_rate": 0.01,
        "max_epochs": 6,
        "halve_after": 2,
    },
    "paper": {"fixed_length": True},
}
"""What `lstm` and the GANs change on the dataset `oracle`."""
