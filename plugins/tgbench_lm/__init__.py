"""Plain language models, which the others are measured against."""

from typing import Self

from pydantic import Field, model_validator

from textgen_bench import ModelSpec, Options, hookimpl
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
