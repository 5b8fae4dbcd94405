"""Descriptions of the metrics on pretrained models, and of others that today's papers report."""

from functools import partial
from typing import Literal

from pydantic import Field

from textgen_bench import MetricSpec, Options

REP_ORDERS = range(2, 5)


class LanguageModelOptions(Options):
    model: str = Field(
        "distilbert/distilgpt2",
        description="A left-to-right language model: a Hugging Face name, or a folder",
    )
    sentences: int = Field(1000, ge=1, description="Most samples read")


class EmbeddingOptions(Options):
    encoder: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2", description="A Hugging Face name, or a folder"
    )
    sentences: int = Field(5000, ge=20, description="Most sentences embedded on each side")


class BallOptions(EmbeddingOptions):
    neighbours: int = Field(4, ge=1, lt=20, description="How many others a text's ball reaches")


class SacreBleuOptions(Options):
    tokenize: Literal["auto", "13a", "intl", "zh", "char", "none"] = Field(
        "auto", description="sacreBLEU's tokeniser. `auto` goes by the script of the targets"
    )


_spec = partial(MetricSpec, revision=1, reads_text=True)
# Pretrained models compute in single precision, and the last bits depend on the machine.
_pretrained = partial(_spec, default=False, tolerance=1e-4)


def specs() -> list[MetricSpec]:
    return [*_on_a_language_model(), *_on_embeddings(), *_of_repetition(), *_of_responses()]


def _on_a_language_model() -> list[MetricSpec]:
    spec = partial(
        _pretrained,
        options=LanguageModelOptions,
        requires={"transformers": "huggingface"},
        needs_real=False,
    )
    return [
        spec(
            name="quality",
            summary="How well single texts read, by a pretrained language model",
            load="tgbench_metrics.quality:Quality",
            scores={"quality": "higher"},
            roles={"quality": "quality"},
            meanings={
                "quality": "How well each text reads on its own, from 0 to 1. It is blind to "
                "variety, so one good sentence repeated scores high."
            },
        ),
        spec(
            name="gen-ppl",
            summary="Perplexity under a pretrained model, beside the entropy of each sample",
            load="tgbench_metrics.quality:GenerativePerplexity",
            scores={"gen-ppl": "lower", "entropy/sample": "real"},
            meanings={
                "gen-ppl": "The samples' perplexity under a pretrained model. Dull and looping "
                "text gets the best values, so read it beside entropy/sample.",
                "entropy/sample": "The mean entropy of each sample's own tokens, in nats. It falls "
                "when a text repeats itself.",
            },
            tolerance=0.5,  # A perplexity can be in the tens of thousands.
        ),
    ]


def _on_embeddings() -> list[MetricSpec]:
    spec = partial(
        _pretrained,
        options=EmbeddingOptions,
        requires={"sentence_transformers": "embeddings"},
        depends_on_count=True,
    )
    # A last bit can move a text across the edge of a ball.
    ball = partial(spec, options=BallOptions, tolerance=0.01)
    return [
        spec(
            name="meaning",
            summary="Whether a sentence encoder can tell the samples from real text",
            load="tgbench_metrics.probe:Meaning",
            scores={"meaning": "higher"},
            meanings={
                "meaning": "Whether the samples are about the same things as real text, from 0 "
                "to 1. Held-out real text scores near 1."
            },
        ),
        spec(
            name="frechet-distance",
            summary="Distance between Gaussians fitted to sentence embeddings",
            load="tgbench_metrics.embedding:FrechetDistance",
            scores={"frechet-distance": "lower"},
            meanings={
                "frechet-distance": "How far the mean and spread of the samples' embeddings lie "
                "from real text's."
            },
            revision=2,
        ),
        spec(
            name="mauve",
            summary="Overlap of clustered sentence embeddings",
            load="tgbench_metrics.embedding:Mauve",
            scores={"mauve": "higher"},
            meanings={
                "mauve": "How evenly samples and real text share clusters of embeddings, from 0 "
                "to 1."
            },
            tolerance=0.02,  # A last bit of an embedding can change a clustering.
            revision=2,
        ),
        ball(
            name="precision",
            summary="The share of samples whose embeddings lie among real text's",
            load="tgbench_metrics.embedding:Precision",
            scores={"precision": "higher"},
            meanings={"precision": "The share of samples that lie near some real text."},
        ),
        ball(
            name="recall",
            summary="The share of real texts whose embeddings lie among the samples'",
            load="tgbench_metrics.embedding:Recall",
            scores={"recall": "higher"},
            meanings={"recall": "The share of real texts that lie near some sample."},
        ),
        spec(
            name="vendi",
            summary="The effective number of different samples, by their embeddings",
            load="tgbench_metrics.embedding:Vendi",
            scores={"vendi": "real"},
            meanings={
                "vendi": "The effective number of unrelated samples: 1 if all say the same thing."
            },
            needs_real=False,
            tolerance=0.01,
        ),
    ]


def _of_repetition() -> list[MetricSpec]:
    return [
        _spec(
            name="rep",
            summary="The share of a sample's n-grams that repeat within it",
            load="tgbench_metrics.repetition:Rep",
            scores={f"rep-{order}": "lower" for order in REP_ORDERS},
            meanings={
                f"rep-{order}": f"The share of a sample's {order}-grams that repeat an earlier "
                "one of its own. Loops raise it."
                for order in REP_ORDERS
            },
            needs_real=False,
            reads_text=False,
        ),
        _spec(
            name="compression-ratio",
            summary="How many times smaller gzip makes the samples",
            load="tgbench_metrics.repetition:CompressionRatio",
            scores={"compression-ratio": "lower"},
            meanings={
                "compression-ratio": "The size of the joined samples over their gzipped size. "
                "Stock phrases and loops raise it."
            },
            needs_real=False,
            depends_on_count=True,
            tolerance=0.1,  # Builds of zlib compress a little differently.
        ),
    ]


def _of_responses() -> list[MetricSpec]:
    spec = partial(_spec, task="conditional", uses_protocol=False)
    return [
        spec(
            name="chrf",
            summary="sacreBLEU's chrF: character n-grams shared with the targets",
            load="tgbench_metrics.sacre:Chrf",
            scores={"chrf": "higher"},
            meanings={
                "chrf": "The F-score of character n-grams against the targets, from 0 to 100."
            },
        ),
        spec(
            name="sacrebleu",
            summary="sacreBLEU's corpus BLEU, on the text as written",
            load="tgbench_metrics.sacre:SacreBleu",
            options=SacreBleuOptions,
            scores={"sacrebleu": "higher"},
            meanings={
                "sacrebleu": "Corpus BLEU-4 against the targets as sacreBLEU gives it, with case "
                "kept, from 0 to 100."
            },
        ),
    ]
