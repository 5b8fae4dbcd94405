"""Scores by a pretrained judge: a language model, or a sentence encoder."""

from functools import partial

from pydantic import Field

from tgbench_metrics.describing import PERPLEXITY, POSITIVE, Score, metric
from tgbench_metrics.pretrained.options import ENCODERS, LANGUAGE_MODELS, JudgeOptions


class LanguageModelOptions(JudgeOptions):
    named_by = "model"
    model: str = Field(
        "distilbert/distilgpt2",
        description="A left-to-right language model: a Hugging Face name, or a folder",
        examples=LANGUAGE_MODELS,
    )
    sentences: int = Field(1000, ge=1, description="Most samples read")


class EmbeddingOptions(JudgeOptions):
    named_by = "encoder"
    encoder: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description="A Hugging Face name, or a folder",
        examples=ENCODERS,
    )
    sentences: int = Field(5000, ge=20, description="Most sentences embedded on each side")


class BallOptions(EmbeddingOptions):
    neighbours: int = Field(4, ge=1, lt=20, description="How many others a text's ball reaches")


_QUALITY = (
    "How well each text reads on its own, from 0 to 1. It is blind to variety, so one good "
    "sentence repeated scores high."
)
_PPL = (
    "The samples' perplexity under a pretrained model. Dull and looping text gets the best values, "
    "so read it beside entropy/sample."
)
_ENTROPY = (
    "The mean entropy of each sample's own tokens, in nats. It falls when a text repeats itself."
)
_MEANING = (
    "Whether the samples are about the same things as real text, from 0 to 1. Held-out real text "
    "scores near 1."
)
_FRECHET = "How far the mean and spread of the samples' embeddings lie from real text's."
_MAUVE = "How evenly samples and real text share clusters of embeddings, from 0 to 1."
_VENDI = "The effective number of unrelated samples: 1 if all say the same thing."

# Pretrained models compute in single precision, and the last bits depend on the machine.
_judged = partial(metric, default=False, tolerance=1e-4, reads_text=True)
_read = partial(
    _judged,
    options=LanguageModelOptions,
    requires={"transformers": "huggingface"},
    needs_real=False,
)
_embedded = partial(
    _judged,
    options=EmbeddingOptions,
    requires={"sentence_transformers": "embeddings"},
    depends_on_count=True,
)
# A last bit can move a text across the edge of a ball.
_by_balls = partial(_embedded, options=BallOptions, tolerance=0.01)

SPECS = [
    _read(
        "quality",
        "judges.quality:Quality",
        "How well single texts read, by a pretrained language model",
        {"quality": Score("higher", _QUALITY)},
        roles={"quality": "quality"},
    ),
    _read(
        "gen-ppl",
        "judges.quality:GenerativePerplexity",
        "Perplexity under a pretrained model, beside the entropy of each sample",
        {
            "gen-ppl": Score("lower", _PPL, PERPLEXITY),
            "entropy/sample": Score("real", _ENTROPY, POSITIVE),
        },
        tolerance=0.5,  # A perplexity can be in the tens of thousands.
    ),
    _embedded(
        "meaning",
        "judges.meaning:Meaning",
        "Whether a sentence encoder can tell the samples from real text",
        {"meaning": Score("higher", _MEANING)},
    ),
    _embedded(
        "frechet-distance",
        "judges.embedding:FrechetDistance",
        "Distance between Gaussians fitted to sentence embeddings",
        {"frechet-distance": Score("lower", _FRECHET, POSITIVE)},
        revision=2,
    ),
    _embedded(
        "mauve",
        "judges.embedding:Mauve",
        "Overlap of clustered sentence embeddings",
        {"mauve": Score("higher", _MAUVE)},
        tolerance=0.02,  # A last bit of an embedding can change a clustering.
        revision=2,
    ),
    _by_balls(
        "precision",
        "judges.embedding:Precision",
        "The share of samples whose embeddings lie among real text's",
        {"precision": Score("higher", "The share of samples that lie near some real text.")},
    ),
    _by_balls(
        "recall",
        "judges.embedding:Recall",
        "The share of real texts whose embeddings lie among the samples'",
        {"recall": Score("higher", "The share of real texts that lie near some sample.")},
    ),
    _embedded(
        "vendi",
        "judges.embedding:Vendi",
        "The effective number of different samples, by their embeddings",
        {"vendi": Score("real", _VENDI, POSITIVE)},
        needs_real=False,
        tolerance=0.01,
    ),
]
