"""The tasks in which a metric questions the model itself: completion and retrieval."""

from pydantic import Field

from textgen_bench import Completer, LatentModel, Options, Ranker
from tgbench_metrics.describing import PERPLEXITY, POSITIVE, Score, metric


class CompletionOptions(Options):
    sentences: int = Field(2000, ge=1, description="Most test sentences to complete")
    beam: int = Field(5, ge=1, le=100, description="Width of the beam search")


_ACCURACY = "The share of hidden last words that are guessed right"
_RETRIEVAL = {
    "mrr": "One over the rank of the first relevant document, averaged over queries",
    "accuracy@1": "The share of queries whose first document is relevant",
    "map": "The precision at each relevant document, averaged over them and over queries",
    "ndcg@10": "The gain of the first ten documents, as a share of the best possible",
}

SPECS = [
    metric(
        "completion",
        "applications.completion:Completion",
        "Guessing the last 1, 2 and 3 words of test sentences",
        {
            "completion-accuracy": Score("higher", _ACCURACY),
            "completion-loss": Score("lower", "The nats that each hidden word costs", POSITIVE),
            "completion-ppl": Score("lower", "The perplexity of the hidden words", PERPLEXITY),
        },
        task="completion",
        needs=[Completer],
        options=CompletionOptions,
        presets={"quick": {"sentences": 200}},
        roles={"rank": "completion-accuracy"},
        uses_protocol=False,
    ),
    metric(
        "retrieval",
        "applications.retrieval:Retrieval",
        "Where the relevant documents come in each query's ranking",
        {name: Score("higher", meaning) for name, meaning in _RETRIEVAL.items()},
        task="retrieval",
        needs=[Ranker, LatentModel],
        roles={"rank": "mrr"},
        uses_protocol=False,
    ),
]
