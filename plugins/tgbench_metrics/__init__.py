"""The bundled metrics."""

from pydantic import Field

from textgen_bench import LatentModel, LengthAware, Likelihood, MetricSpec, Options, hookimpl


class PerplexityOptions(Options):
    importance_samples: int = Field(
        10, ge=1, description="Posterior draws per sentence. More give a tighter bound"
    )


@hookimpl
def tgbench_metrics() -> list[MetricSpec]:
    return [
        MetricSpec(
            name="bleu",
            summary="Likeness to the references, at orders 2 to 5",
            load="tgbench_metrics.bleu:Bleu",
            scores=[f"bleu-{order}" for order in range(2, 6)],
            revision=1,
        ),
        MetricSpec(
            name="self-bleu",
            summary="Likeness of the samples to one another",
            load="tgbench_metrics.bleu:SelfBleu",
            scores=[f"self-bleu-{order}" for order in range(2, 6)],
            revision=1,
        ),
        MetricSpec(
            name="dataset-target",
            summary="Distance from the BLEU and Self-BLEU of real text",
            load="tgbench_metrics.bleu:DatasetTarget",
            scores=["target-distance"],
            needs_corpus=True,
            revision=1,
        ),
        MetricSpec(
            name="ppl",
            summary="Perplexity, with every latent and the length paid for",
            load="tgbench_metrics.perplexity:Perplexity",
            options=PerplexityOptions,
            presets={"quick": {"importance_samples": 5}, "paper": {"importance_samples": 500}},
            scores=["ppl", "unknown-rate"],
            needs=[Likelihood, LatentModel],
            uses_protocol=False,
            revision=1,
        ),
        MetricSpec(
            name="latent",
            summary="How much the latent holds",
            load="tgbench_metrics.latent:LatentUse",
            scores=[
                "kl",
                "mutual-information",
                "active-units",
                "reconstruction-loss",
                "reconstruction-ppl",
            ],
            needs=[LatentModel],
            uses_protocol=False,
            revision=1,
        ),
        MetricSpec(
            name="length-correlation",
            summary="Whether a model writes the length it is asked for",
            load="tgbench_metrics.length:LengthCorrelation",
            scores=["length-correlation"],
            needs=[LengthAware],
            revision=1,
        ),
        MetricSpec(
            name="disentanglement",
            summary="How far noise on each latent changes the tags",
            load="tgbench_metrics.disentanglement:Disentanglement",
            scores=["tag-change"],
            needs=[LatentModel],
            needs_tags=True,
            uses_protocol=False,
            revision=1,
        ),
    ]
