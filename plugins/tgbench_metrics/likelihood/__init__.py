"""Losses: of held-out text under the model, and of samples under a dataset's true generator."""

from functools import partial

from pydantic import Field

from textgen_bench import LatentModel, Likelihood, Options
from tgbench_metrics.describing import PERPLEXITY, POSITIVE, Score, metric


class PerplexityOptions(Options):
    importance_samples: int = Field(
        10, ge=1, description="Posterior draws per sentence. More give a tighter bound"
    )


_ORACLE = "The samples' nats per token under the dataset's true generator"
_GRAMMATICAL = "The share of samples that the dataset's true generator can write"
_PPL = "The model's perplexity on held-out text, with every latent and the length paid for"
_BITS = "The bits that a byte of held-out text costs, under a model that spells every word"
_UNKNOWN = "The share of held-out words that the training sentences lack"
_of_model = partial(
    metric,
    options=PerplexityOptions,
    presets={"quick": {"importance_samples": 5}, "paper": {"importance_samples": 500}},
    needs=[Likelihood, LatentModel],
    uses_protocol=False,
)

SPECS = [
    metric(
        "oracle-nll",
        "likelihood.oracle:OracleNll",
        "The samples' loss under a synthetic dataset's true generator",
        {
            "oracle-nll": Score("lower", _ORACLE, POSITIVE),
            "grammatical": Score("higher", _GRAMMATICAL),
        },
        needs_oracle=True,
        revision=2,
    ),
    _of_model(
        "ppl",
        "likelihood.perplexity:Perplexity",
        "Perplexity or bits per byte, with every latent and the length paid for",
        {
            "ppl": Score("lower", _PPL, PERPLEXITY),
            "unknown-rate": Score("lower", _UNKNOWN),
            "bits-per-byte": Score("lower", _BITS, POSITIVE),
        },
    ),
    _of_model(
        "test-nll",
        "likelihood.perplexity:HeldOutNll",
        "Nats per token of a synthetic dataset's test split under the model",
        {"test-nll": Score("lower", "Nats per token of the test split under the model", POSITIVE)},
        needs_oracle=True,
    ),
]
