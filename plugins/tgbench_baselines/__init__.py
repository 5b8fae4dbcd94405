"""Language models with no latent, which every other model should be measured against."""

from pydantic import Field

from textgen_bench import ModelSpec, Options, hookimpl
from tgbench_neural.options import PAPER, QUICK, NeuralOptions


class NgramOptions(Options):
    order: int = Field(3, ge=1, le=10, description="Words in an n-gram")
    discount: float = Field(0.75, gt=0, le=1, description="Taken from each count, for backing off")
    unknown_rate: float = Field(
        0.5, ge=0, le=1, description="How often the unknown word stands in for a once-seen word"
    )


@hookimpl
def tgbench_models() -> list[ModelSpec]:
    return [
        ModelSpec(
            name="ngram",
            summary="Interpolated Kneser-Ney n-grams",
            load="tgbench_baselines.ngram:NgramModel",
            options=NgramOptions,
            groups=["baselines"],
            cost=0.1,
            revision=1,
        ),
        ModelSpec(
            name="lstm",
            summary="An LSTM language model: the VAEs' decoder with no latent",
            load="tgbench_baselines.lstm:LstmModel",
            options=NeuralOptions,
            presets={"quick": QUICK, "paper": PAPER},
            groups=["baselines"],
            cost=0.7,
            revision=1,
        ),
    ]
