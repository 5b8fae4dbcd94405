"""The bundled metrics."""

from dataclasses import replace
from functools import partial

from textgen_bench import (
    Better,
    FineTuned,
    LatentModel,
    LengthAware,
    Likelihood,
    MetricSpec,
    Preset,
    hookimpl,
)
from tgbench_metrics import papers
from tgbench_metrics.limits import limits
from tgbench_metrics.meanings import meaning
from tgbench_metrics.options import (
    CompletionOptions,
    NeighbourhoodOptions,
    PerplexityOptions,
)

_spec = partial(MetricSpec, revision=1)
_IMPORTANCE_SAMPLES: dict[Preset, dict[str, int]] = {
    "quick": {"importance_samples": 5},
    "paper": {"importance_samples": 500},
}
_PARTS = ("originality", "variety", "coverage", "fluency", "length", "disguise")

PRETRAINED_SCORES: dict[str, Better] = {
    "realism": "higher",
    "target-distance": "lower",
    "bleu-4/test": "higher",
    "self-bleu-4": "lower",
    "oracle-nll": "lower",
    "grammatical": "higher",
    "ppl/valid": "lower",
    "ppl/test": "lower",
}


def _orders(name: str, first: int, last: int, better: Better) -> dict[str, Better]:
    return {f"{name}-{order}": better for order in range(first, last + 1)}


@hookimpl
def tgbench_metrics() -> list[MetricSpec]:
    own = map(_explained, [*_of_samples(), *_of_models(), *_of_applications()])
    return [
        replace(spec, limits={score: limits(score) for score in spec.scores})
        for spec in [*own, *papers.specs()]
    ]


def _explained(spec: MetricSpec) -> MetricSpec:
    return replace(spec, meanings={score: meaning(score) for score in [*spec.scores, *spec.parts]})


def _of_samples() -> list[MetricSpec]:
    return [
        _spec(
            name="realism",
            summary="The headline score: how close the samples come to held-out real text",
            load="tgbench_metrics.realism.score:Realism",
            scores={"realism": "higher"},
            roles={"rank": "realism"},
            parts=[f"realism/{part}" for part in _PARTS],
            revision=2,
            depends_on_count=True,
        ),
        _spec(
            name="dataset-target",
            summary="Distance from the BLEU and Self-BLEU of real text",
            load="tgbench_metrics.bleu:DatasetTarget",
            scores={"target-distance": "lower"},
            roles={"rank": "target-distance"},
            needs_corpus=True,
            depends_on_count=True,
        ),
        _spec(
            name="bleu",
            summary="Likeness to the references",
            load="tgbench_metrics.bleu:Bleu",
            scores=_orders("bleu", 2, 5, "higher"),
            roles={"quality": "bleu-4/test"},
        ),
        _spec(
            name="self-bleu",
            summary="Likeness of the samples to one another",
            load="tgbench_metrics.bleu:SelfBleu",
            scores=_orders("self-bleu", 2, 5, "lower"),
            roles={"variety": "self-bleu-4"},
            needs_real=False,
            depends_on_count=True,
        ),
        _spec(
            name="backward-bleu",
            summary="How much of held-out text the samples cover",
            load="tgbench_metrics.text_statistics:BackwardBleu",
            scores=_orders("backward-bleu", 2, 5, "higher"),
            depends_on_count=True,
        ),
        _spec(
            name="ms-jaccard",
            summary="Overlap with the n-gram frequencies of held-out text",
            load="tgbench_metrics.text_statistics:MsJaccard",
            scores=_orders("ms-jaccard", 1, 4, "higher"),
            depends_on_count=True,
        ),
        _spec(
            name="distinct",
            summary="The share of n-grams that are distinct",
            load="tgbench_metrics.text_statistics:Distinct",
            scores=_orders("distinct", 1, 4, "real"),
            needs_real=False,
            depends_on_count=True,
        ),
        _spec(
            name="entropy",
            summary="The entropy of the samples' words",
            load="tgbench_metrics.text_statistics:Entropy",
            scores={"entropy": "real"},
            needs_real=False,
            depends_on_count=True,
        ),
        _spec(
            name="copy-rate",
            summary="The share of samples that repeat a training sentence, or nearly",
            load="tgbench_metrics.copying:CopyRate",
            scores={"copy-rate": "lower", "near-copy-rate": "lower"},
        ),
        _spec(
            name="novelty",
            summary="The share of n-grams that training text lacks",
            load="tgbench_metrics.text_statistics:Novelty",
            scores=_orders("novelty", 1, 4, "real"),
        ),
        _spec(
            name="length-divergence",
            summary="How far sentence lengths lie from real ones, in tokens",
            load="tgbench_metrics.text_statistics:LengthDivergence",
            scores={"length-divergence": "lower"},
        ),
        _spec(
            name="lm-ppl",
            summary="A trigram model of real text reads the samples, and the reverse",
            load="tgbench_metrics.text_statistics:ForwardAndReversePerplexity",
            scores={"forward-ppl": "lower", "reverse-ppl": "lower"},
            depends_on_count=True,
        ),
        _spec(
            name="oracle-nll",
            summary="The samples' loss under a synthetic dataset's true generator",
            load="tgbench_metrics.oracle:OracleNll",
            scores={"oracle-nll": "lower", "grammatical": "higher"},
            needs_oracle=True,
            revision=2,
        ),
        _spec(
            name="unique-ngrams",
            summary="Distinct n-grams for each sample",
            load="tgbench_metrics.text_statistics:UniqueNgrams",
            scores=_orders("unique", 1, 4, "real"),
            default=False,
            needs_real=False,
            depends_on_count=True,
        ),
        _spec(
            name="embsim",
            summary="Whether words keep the same company as in real text; 0 is ideal",
            load="tgbench_metrics.embsim:EmbSim",
            scores={"embsim": "higher"},
            default=False,
            tolerance=1e-4,  # Training carries a last bit's difference along.
            depends_on_count=True,
        ),
        _spec(
            name="detector-accuracy",
            summary="How often a classifier tells samples from real text; 0.5 is ideal",
            load="tgbench_metrics.detector:DetectorAccuracy",
            scores={"detector-accuracy": "lower"},
            default=False,
            revision=2,
        ),
    ]


def _of_models() -> list[MetricSpec]:
    return [
        _spec(
            name="ppl",
            summary="Perplexity, with every latent and the length paid for",
            load="tgbench_metrics.perplexity:Perplexity",
            options=PerplexityOptions,
            presets=_IMPORTANCE_SAMPLES,
            scores={"ppl": "lower", "unknown-rate": "lower"},
            needs=[Likelihood, LatentModel],
            uses_protocol=False,
        ),
        _spec(
            name="test-nll",
            summary="Nats per token of a synthetic dataset's test split under the model",
            load="tgbench_metrics.perplexity:HeldOutNll",
            options=PerplexityOptions,
            presets=_IMPORTANCE_SAMPLES,
            scores={"test-nll": "lower"},
            needs=[Likelihood, LatentModel],
            needs_oracle=True,
            uses_protocol=False,
        ),
        _spec(
            name="pretrained",
            summary="The main scores before the adversarial phase",
            load="tgbench_metrics.pretraining:Pretrained",
            scores={f"pretrained-{name}": better for name, better in PRETRAINED_SCORES.items()},
            needs=[FineTuned],
            revision=2,
        ),
        _spec(
            name="latent",
            summary="How much the latent holds",
            load="tgbench_metrics.latent:LatentUse",
            scores={
                "kl": "higher",
                "mutual-information": "higher",
                "active-units": "higher",
                "reconstruction-loss": "lower",
                "reconstruction-ppl": "lower",
            },
            needs=[LatentModel],
            uses_protocol=False,
        ),
        _spec(
            name="length-correlation",
            summary="Whether a model writes the length it is asked for",
            load="tgbench_metrics.length:LengthCorrelation",
            scores={"length-correlation": "higher"},
            needs=[LengthAware],
        ),
        _spec(
            name="disentanglement",
            summary="How far noise on each latent changes the tags",
            load="tgbench_metrics.disentanglement:Disentanglement",
            scores={"tag-change": "higher"},
            needs=[LatentModel],
            needs_tags=True,
            uses_protocol=False,
        ),
        _spec(
            name="reconstruction-bleu",
            summary="How much of a sentence comes back from its posterior mean",
            load="tgbench_metrics.latent_space:ReconstructionBleu",
            scores=_orders("reconstruction-bleu", 2, 5, "higher"),
            needs=[LatentModel],
            uses_protocol=False,
        ),
        _spec(
            name="neighbourhood",
            summary="How varied the sentences around one latent are",
            load="tgbench_metrics.latent_space:Neighbourhood",
            options=NeighbourhoodOptions,
            scores={f"{n}/neighbours": "higher" for n in ("entropy", "distinct-1", "distinct-2")},
            needs=[LatentModel],
            uses_protocol=False,
        ),
    ]


def _of_applications() -> list[MetricSpec]:
    return [
        _spec(
            name="completion",
            summary="Guessing the last 1, 2 and 3 words of test sentences",
            load="tgbench_metrics.completion:Completion",
            task="completion",
            options=CompletionOptions,
            presets={"quick": {"sentences": 200}},
            scores={
                "completion-accuracy": "higher",
                "completion-loss": "lower",
                "completion-ppl": "lower",
            },
            roles={"rank": "completion-accuracy"},
            uses_protocol=False,
        ),
        _spec(
            name="retrieval",
            summary="Where the relevant documents come in each query's ranking",
            load="tgbench_metrics.retrieval:Retrieval",
            task="retrieval",
            scores=dict.fromkeys(["mrr", "accuracy@1", "map", "ndcg@10"], "higher"),
            roles={"rank": "mrr"},
            uses_protocol=False,
        ),
        _spec(
            name="corpus-bleu",
            summary="Likeness of responses to their targets, and to other sources' targets",
            load="tgbench_metrics.responses:CorpusBleu",
            task="conditional",
            scores=_orders("corpus-bleu", 1, 4, "higher")
            | {f"corpus-bleu-{order}/shuffled": "lower" for order in range(1, 5)},
            roles={"rank": "corpus-bleu-2/map", "quality": "corpus-bleu-2/sampling"},
            uses_protocol=False,
        ),
        _spec(
            name="response-diversity",
            summary="How varied ten responses to one source are",
            load="tgbench_metrics.responses:ResponseDiversity",
            task="conditional",
            scores={f"{n}/source": "higher" for n in ("entropy", "distinct-1", "distinct-2")},
            roles={"variety": "distinct-2/source"},
            uses_protocol=False,
        ),
    ]
