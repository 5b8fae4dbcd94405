"""Any causal, chat or encoder-decoder model that the transformers library can load."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from textgen_bench import ModelSpec, Options, hookimpl, toolkit

TGBENCH_API = 1

SOURCE, LABEL = "{source}", "{label}"


class PretrainedOptions(Options):
    source: str = Field("distilbert/distilgpt2", description="A name on the Hub, or a folder")
    commit: str | None = Field(None, description="The Hub's commit; none for the newest")
    checksum: str | None = Field(None, description="Of a folder's files; tgbench fills it in")
    dtype: Literal["float32", "bfloat16", "float16"] = Field(
        "float32", description="Of the weights; the shorter types halve the memory"
    )
    epochs: int = Field(1, ge=0, description="Of fine-tuning; 0 uses the model as it is")
    max_texts: int | None = Field(
        None, ge=1, description="Fine-tune on this many training texts; none for all"
    )
    learning_rate: float | None = Field(
        None, gt=0, description="Adam's rate; none is 5e-5, or 3e-4 for an encoder-decoder"
    )
    batch_size: int = Field(16, ge=1, description="Sentences at a time, in training and sampling")
    max_tokens: int = Field(
        128, ge=2, description="Longer sentences are cut, in the model's tokens"
    )
    chat: bool | None = Field(
        None, description="Whether to use the model's chat template; none does if it has one"
    )
    examples: int = Field(4, ge=0, description="Training examples in each prompt, with epochs=0")
    prompt: str = Field(
        "Write a new text in the same style.",
        description="What asks a chat or encoder-decoder model for a sample, perhaps of a {label}",
    )
    template: str = Field(SOURCE, description="What asks for the reply to a {source}")

    @field_validator("template")
    @classmethod
    def _has_a_place_for_the_source(cls, template: str) -> str:
        if SOURCE not in template:
            raise ValueError(f"it lacks {SOURCE}. Write that where the source belongs")
        return template

    @model_validator(mode="before")
    @classmethod
    def _with_checksum(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Options identify a cell, so new weights in the same folder must change them."""
        checksum = values.get("source") and toolkit.Pretrained(str(values["source"])).checksum
        return {**values, "checksum": checksum} if checksum else values

    @model_validator(mode="after")
    def _can_be_trained(self) -> Self:
        if self.epochs and self.dtype == "float16":
            raise ValueError("fine-tuning overflows in float16. Use bfloat16, or epochs=0")
        return self


@hookimpl
def tgbench_models() -> list[ModelSpec]:
    return [
        ModelSpec(
            name="hf",
            summary="A pretrained causal, chat or encoder-decoder model, fine-tuned or as it is",
            load="tgbench_huggingface.model:PretrainedModel",
            options=PretrainedOptions,
            presets={"quick": {"max_texts": 512}},
            reads_text=True,
            requires={"transformers": "huggingface"},
            in_all=False,
            cost=10,
            revision=2,
        )
    ]
