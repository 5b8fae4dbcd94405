"""The options that name a judge, and the commits at which the manual's judges are pinned."""

from typing import Any, ClassVar

from pydantic import Field, model_validator

from textgen_bench import Options, toolkit

PINNED = {
    "distilbert/distilgpt2": "2290a62682d06624634c1f46a6ad5be0f47f38aa",
    "openai-community/gpt2": "607a30d783dfa663caf39e06633721c8d4cfcd7e",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
}
LANGUAGE_MODELS = [name for name in PINNED if "gpt" in name]
ENCODERS = [name for name in PINNED if name not in LANGUAGE_MODELS]


class JudgeOptions(Options):
    commit: str | None = Field(
        None, description="The Hub's commit; none for a pinned or the newest one"
    )

    named_by: ClassVar[str]
    """The option that names the judge."""

    @model_validator(mode="before")
    @classmethod
    def _with_commit(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Options identify a stored score, so a folder's checksum stands in for its commit."""
        name = str(values.get(cls.named_by, cls.model_fields[cls.named_by].default))
        commit = toolkit.Pretrained(name).checksum or values.get("commit") or PINNED.get(name)
        return {**values, "commit": commit}
