"""Plain language models, which the others are measured against."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from textgen_bench import ModelSpec, Options, Preset, hookimpl
from textgen_bench.toolkit import DECODER_PRESETS, ORACLE_PRESETS, LanguageOptions

TGBENCH_API = 1


class NgramOptions(Options):
    fixed_length: bool = Field(False, description="Write no end mark, and stop at the one length")
    order: int = Field(3, ge=1, le=10, description="Words in an n-gram")
    discount: float = Field(0.75, gt=0, le=1, description="Taken from each count, for backing off")
    unknown_rate: float = Field(
        0.5, ge=0, le=1, description="How often the unknown word stands in for a once-seen word"
    )


class TransformerOptions(LanguageOptions):
    hidden_size: int = Field(128, ge=2, le=8192, description="Width of each block")
    layers: int = Field(2, ge=1, le=48, description="Blocks of attention and a feed-forward layer")
    heads: int = Field(4, ge=1, description="Attention heads")
    tied: bool = Field(True, description="The embedding also writes the words past the shortlist")
    forget_bias: float = Field(0, ge=0, le=0, description="There is no gate for it")
    dropout: float = Field(0.2, ge=0, lt=1, description="On the input, each branch and the output")
    learning_rate: float = Field(0.002, gt=0, description="The rate in the first epoch")
    weight_decay: float = Field(0.1, ge=0, description="Weights shrink by rate times this a step")
    max_epochs: int = Field(14, ge=1, description="Training stops here at the latest")

    @model_validator(mode="after")
    def _heads_are_whole(self) -> Self:
        if self.hidden_size % self.heads:
            raise ValueError("hidden_size must be a multiple of heads")
        return self


class AwdOptions(LanguageOptions):
    embedding_size: int = Field(256, ge=1, le=8192, description="Width of a word's embedding")
    hidden_size: int = Field(256, ge=2, le=8192, description="Width of each LSTM layer")
    shortlist: int | None = Field(
        1000, ge=2, description="Words at the softmax's first level; none for a full softmax"
    )
    tied: Literal[True] = Field(True, description="The embedding also writes every word")
    dropout: float = Field(0.45, ge=0, lt=1, description="One mask for all of a sentence's steps")
    word_dropout: float = Field(0.08, ge=0, le=1, description="Share of inputs made unknown")
    learning_rate: float = Field(0.004, gt=0, description="The rate in the first epoch")
    weight_decay: float = Field(0.1, ge=0, description="Weights shrink by rate times this a step")
    batch_size: int = Field(64, ge=1, description="Sentences in a batch, or fewer paragraphs")
    max_epochs: int = Field(24, ge=1, description="Training stops here at the latest")
    halve_after: int = Field(12, ge=0, description="Epochs before the rate may be halved")


_AVERAGED = {"averaging": 0.998}
_AWD_PRESETS: dict[Preset, dict[str, Any]] = {
    "quick": DECODER_PRESETS["quick"] | _AVERAGED | {"embedding_size": 64, "decay": 1},
    "cpu": _AVERAGED,
    # The sizes of Merity et al. 2018.
    "paper": _AVERAGED
    | {"embedding_size": 400, "hidden_size": 1150, "layers": 3, "shortlist": None}
    | {"learning_rate": 0.001, "max_epochs": 100, "patience": 2},
}
_ON_ORACLE = {preset: {"fixed_length": True} for preset in ORACLE_PRESETS}
_PAPER_TRANSFORMER = {
    "embedding_size": 256,
    "hidden_size": 256,
    "layers": 4,
    "shortlist": None,
    "dropout": 0.3,
    "learning_rate": 0.0005,
    "max_epochs": 100,
    "halve_after": 15,
    "patience": 2,
}


@hookimpl
def tgbench_models() -> list[ModelSpec]:
    return [
        ModelSpec(
            name="ngram",
            summary="Interpolated Kneser-Ney n-grams",
            load="tgbench_lm.ngram:NgramModel",
            options=NgramOptions,
            dataset_presets={"oracle": _ON_ORACLE},
            groups=["baselines"],
            cost=0.1,
            revision=1,
        ),
        ModelSpec(
            name="lstm",
            summary="An LSTM language model: the VAEs' decoder with no latent",
            load="tgbench_lm.lstm:LstmModel",
            options=LanguageOptions,
            presets=DECODER_PRESETS,
            dataset_presets={"oracle": ORACLE_PRESETS},
            groups=["baselines"],
            cost=0.7,
            revision=1,
        ),
        ModelSpec(
            name="awd-lstm",
            summary="A regularised LSTM with tied embeddings and averaged weights",
            load="tgbench_lm.awd_lstm:AwdLstm",
            options=AwdOptions,
            presets=_AWD_PRESETS,
            dataset_presets={"oracle": _ON_ORACLE},
            groups=["baselines"],
            cost=2.5,
            revision=1,
        ),
        ModelSpec(
            name="transformer",
            summary="A small causal Transformer, trained by maximum likelihood",
            load="tgbench_lm.transformer:TransformerModel",
            options=TransformerOptions,
            presets={
                "quick": DECODER_PRESETS["quick"]
                | {"layers": 1, "learning_rate": 0.005, "decay": 1},
                "paper": _PAPER_TRANSFORMER,
            },
            dataset_presets={"oracle": _ON_ORACLE},
            groups=["baselines"],
            cost=1.5,
            revision=1,
        ),
    ]
