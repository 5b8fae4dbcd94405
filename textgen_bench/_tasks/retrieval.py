"""The task `retrieval`: rank a collection's documents for each of its queries."""

import re
from collections.abc import Sequence
from itertools import groupby

from textgen_bench._core.capabilities import LatentModel, Ranker
from textgen_bench._core.dataset import Corpus
from textgen_bench._data.normal_form import normalise
from textgen_bench._store.documents import Example
from textgen_bench._tasks.explorer import Explorer
from textgen_bench._tasks.task import Examples, Task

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

    def examples(self, explorer: Explorer, prompts: Sequence[str]) -> Examples:
        """A document is the corpus's text, so only the query's own words stand for it."""
        if not prompts or (collection := explorer._corpus.collection) is None:
            return
        for query, hits in zip(prompts, explorer._search(prompts, _DOCUMENTS_SHOWN), strict=True):
            documents = {hit.id: _words(collection.documents[hit.id]) for hit in hits}
            yield Example(
                title=f"Best documents for “{query}”, and which of its words each has",
                texts=[_shared(_words(query), set(words)) for words in documents.values()],
                labels=[
                    f"{rank}. document {id}, of length {len(words):,}"
                    for rank, (id, words) in enumerate(documents.items(), 1)
                ],
            )


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", normalise(text))


def _shared(query: list[str], document: set[str]) -> str:
    """The query, with an ellipsis for each stretch that the document lacks."""
    if document.isdisjoint(query):
        return "(none)"
    stretches = groupby(query, document.__contains__)
    return " ".join(" ".join(words) if is_shared else "…" for is_shared, words in stretches)
