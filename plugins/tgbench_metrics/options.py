"""Options of the bundled metrics."""

from pydantic import Field

from textgen_bench import Options


class PerplexityOptions(Options):
    importance_samples: int = Field(
        10, ge=1, description="Posterior draws per sentence. More give a tighter bound"
    )


class EmbeddingOptions(Options):
    encoder: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2", description="A Hugging Face name, or a folder"
    )
    sentences: int = Field(5000, ge=20, description="Most sentences embedded on each side")
