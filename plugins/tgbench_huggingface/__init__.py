"""Any causal language model that the transformers library can load."""

import hashlib
from pathlib import Path
from typing import Any

from pydantic import Field, model_validator

from textgen_bench import ModelSpec, Options, hookimpl

TGBENCH_API = 1


class CausalOptions(Options):
    source: str = Field("distilbert/distilgpt2", description="A name on the Hub, or a folder")
    commit: str | None = Field(None, description="The Hub's commit; none for the newest")
    checksum: str | None = Field(None, description="Of a folder's files; tgbench fills it in")
    epochs: int = Field(1, ge=0, description="Of fine-tuning; 0 uses the model as it is")
    learning_rate: float = Field(5e-5, gt=0, description="Adam's rate")
    batch_size: int = Field(16, ge=1, description="Sentences at a time, in training and sampling")
    max_tokens: int = Field(
        128, ge=2, description="Longer sentences are cut, in the model's tokens"
    )

    @model_validator(mode="before")
    @classmethod
    def _with_checksum(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Options identify a cell, so new weights in the same folder must change them."""
        folder = Path(str(values.get("source", ""))).expanduser()
        if not (values.get("source") and folder.is_dir()):
            return values
        whole = hashlib.sha256()
        for path in sorted(filter(Path.is_file, folder.iterdir())):
            with path.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
        return {**values, "checksum": whole.hexdigest()[:16]}


@hookimpl
def tgbench_models() -> list[ModelSpec]:
    return [
        ModelSpec(
            name="hf",
            summary="A pretrained causal language model, fine-tuned or as it is",
            load="tgbench_huggingface.model:CausalModel",
            options=CausalOptions,
            requires={"transformers": "huggingface"},
            in_all=False,
            cost=10,
            revision=1,
        )
    ]
