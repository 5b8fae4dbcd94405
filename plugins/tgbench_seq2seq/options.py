"""Options of the encoder-decoders. The defaults are the `cpu` preset. Imports no torch."""

from typing import Literal

from pydantic import Field

from textgen_bench.toolkit import DecoderOptions
from textgen_bench.toolkit.vae import Schedule


class VedOptions(DecoderOptions):
    hidden_size: int = Field(
        128, ge=2, le=8192, multiple_of=2, description="Of the decoder; half of it each way encodes"
    )
    layers: Literal[1] = Field(1, description="LSTM layers")
    shortlist: int | None = Field(
        100, ge=2, description="Words at the softmax's first level; none for a full softmax"
    )
    tied: bool = Field(
        True, description="One embedding reads all words, and writes those past the shortlist"
    )
    forget_bias: float = Field(1, description="Added to the first bias of each LSTM's forget gate")
    word_dropout: float = Field(
        0.25, ge=0, le=1, description="Share of decoder inputs made unknown"
    )
    learning_rate: float = Field(0.005, gt=0, description="The rate in the first epoch")
    decay: float = Field(0.9, gt=0, le=1, description="Multiplies the rate after each epoch")
    batch_size: int = Field(64, ge=1, description="Pairs in a batch, with targets of one length")
    max_epochs: int = Field(16, ge=1, description="Training stops here at the latest")
    most_words: int = Field(6000, ge=1, description="On each side; rarer words are unknown")
    source_tokens: int = Field(30, ge=1, le=1000, description="A source is cut after this many")
    target_tokens: int = Field(20, ge=1, le=1000, description="Likewise a target, and an output")
    latent_size: int = Field(
        32, ge=0, le=4096, description="With 0, the decoder starts from the encoder's last state"
    )
    kl_schedule: Schedule = Field("tanh-3000", description="The weight of both KL terms")


class AttentionOptions(VedOptions):
    two_stage: bool = Field(False, description="Train without attention first")
    first_stage_epochs: int = Field(6, ge=1, description="Most epochs of that first stage")


class VariationalAttentionOptions(AttentionOptions):
    prior: Literal["zero", "mean"] = Field(
        "mean", description="The mean of the context's prior: 0, or the mean source state"
    )
    gamma: float = Field(0.1, ge=0, description="The weight of the context's KL, beside that of z")
