"""Models that only rank documents: baselines, and a VAE made for the task."""

from functools import partial

from pydantic import Field

from textgen_bench import ModelSpec, Options, hookimpl

TGBENCH_API = 1


class TermOptions(Options):
    stem: bool = Field(False, description="Reduce words to their Porter stems")


class Bm25Options(TermOptions):
    k1: float = Field(1.2, ge=0, description="How slowly a repeated term saturates")
    b: float = Field(0.75, ge=0, le=1, description="How much a document's length counts")


class BowVaeOptions(TermOptions):
    stem: bool = Field(True, description="Reduce words to their Porter stems")
    latent_size: int = Field(512, ge=1, le=4096, description="Width of the latent")
    kl_weight: float = Field(0.3, ge=0, description="The KL term's constant weight")
    term_dropout: float = Field(
        0.5, ge=0, lt=1, description="Share of terms hidden from the encoder"
    )
    learning_rate: float = Field(0.001, gt=0, description="Adam's rate")
    batch_size: int = Field(64, ge=1, description="Texts in a batch")
    epochs: int = Field(12, ge=1, description="Passes over the training texts")
    bm25_weight: float = Field(0, ge=0, le=1, description="BM25's share of the fused score")


_spec = partial(ModelSpec, groups=["rankers"], cost=0.1, revision=1)
_bow_vae = partial(_spec, load="tgbench_retrieval.bow_vae:BowVae", options=BowVaeOptions, cost=0.5)


@hookimpl
def tgbench_models() -> list[ModelSpec]:
    fused = {"bm25_weight": 0.5}
    return [
        _spec(
            name="random",
            summary="Documents in a random order",
            load="tgbench_retrieval.baselines:RandomOrder",
        ),
        _spec(
            name="tfidf",
            summary="The cosine of TF-IDF vectors",
            load="tgbench_retrieval.baselines:TfIdf",
            options=TermOptions,
        ),
        _spec(
            name="bm25",
            summary="Okapi BM25",
            load="tgbench_retrieval.baselines:Bm25",
            options=Bm25Options,
        ),
        _bow_vae(name="bow-vae", summary="A VAE over bags of words, which only ranks documents"),
        _bow_vae(
            name="bow-vae+bm25",
            summary="A VAE over bags of words, fused with BM25",
            presets={"quick": fused, "cpu": fused, "paper": fused},
        ),
    ]
