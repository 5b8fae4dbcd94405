"""What a model's latent holds, and what the model writes from it."""

from functools import partial
from math import inf

from pydantic import Field

from textgen_bench import LatentModel, LengthAware, Options
from tgbench_metrics.bleu import ORDERS
from tgbench_metrics.describing import PERPLEXITY, POSITIVE, Score, by_order, metric
from tgbench_metrics.responses import variety_scores


class NeighbourhoodOptions(Options):
    sentences: int = Field(200, ge=1, description="Most validation sentences to start from")
    neighbours: int = Field(10, ge=2, description="Outputs for each")
    noise: float = Field(3, gt=0, description="In the posterior's standard deviations")


_INFORMATION = "How much a latent tells of its sentence, in nats"
_ACTIVE = "How many units of the latent vary from sentence to sentence"
_LOSS = "The nats that a sentence costs, given its latent"
_PPL = "Perplexity given a sentence's latent, which is not paid for"
_LENGTH = "The correlation of the length written with the length asked for"
_TAGS = "The share of part-of-speech tags that noise on this latent changes"
_BLEU = "BLEU-{n} of what a sentence's latent decodes to, against that sentence"
_of_latent = partial(metric, needs=[LatentModel], uses_protocol=False)

SPECS = [
    _of_latent(
        "latent",
        "latent.use:LatentUse",
        "How much the latent holds",
        {
            "kl": Score("higher", "The nats per sentence that the latents carry", POSITIVE),
            # It is estimated from random draws, so noise can take a value near 0 below it.
            "mutual-information": Score("higher", _INFORMATION, (-1, inf)),
            "active-units": Score("higher", _ACTIVE, POSITIVE),
            "reconstruction-loss": Score("lower", _LOSS, POSITIVE),
            "reconstruction-ppl": Score("lower", _PPL, PERPLEXITY),
        },
    ),
    metric(
        "length-correlation",
        "latent.length:LengthCorrelation",
        "Whether a model writes the length it is asked for",
        {"length-correlation": Score("higher", _LENGTH, (-1, 1))},
        needs=[LengthAware],
    ),
    _of_latent(
        "disentanglement",
        "latent.disentanglement:Disentanglement",
        "How far noise on each latent changes the tags",
        {"tag-change": Score("higher", _TAGS)},
        needs_tags=True,
    ),
    _of_latent(
        "reconstruction-bleu",
        "latent.space:ReconstructionBleu",
        "How much of a sentence comes back from its posterior mean",
        by_order("reconstruction-bleu-{n}", ORDERS, Score("higher", _BLEU)),
    ),
    _of_latent(
        "neighbourhood",
        "latent.space:Neighbourhood",
        "How varied the sentences around one latent are",
        variety_scores("neighbours", "the outputs around one latent"),
        options=NeighbourhoodOptions,
    ),
]
