"""The task `retrieval`: rank a collection's documents for each of its queries."""

from textgen_bench._core.capabilities import LatentModel, Ranker
from textgen_bench._core.dataset import Corpus
from textgen_bench._tasks.task import Task

_DOCUMENTS_SHOWN = 5


class Retrieval(Task):
    name = "retrieval"
    title = "Finding documents"
    summary = "A model ranks documents for each query, and people's judgments say which fit."
    needs = (Ranker, LatentModel)
    key = (
        "“held-out” scores are over the two thirds of the queries on which no setting was chosen, "
        "and “tuning” ones over the rest."
    )

    def lack_in(self, corpus: Corpus) -> str | None:
        return None if corpus.collection else "Give Texts a collection."
