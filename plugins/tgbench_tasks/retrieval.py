"""The task `retrieval`: rank a collection's documents for each of its queries."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from textgen_bench import Example, Explorer, InputError, Sentence, Task

_DOCUMENTS_SHOWN = 5


class Retrieval(Task):
    def conditions(self) -> Sequence[Sentence]:
        if not self.corpus.collection:
            raise InputError("The task retrieval needs documents. Give Texts a collection.")
        return ()

    def examples(self, explorer: Explorer, prompts: Sequence[str]) -> Iterator[Example]:
        """A document is the corpus's text, so only the query's own words stand for it."""
        if (collection := self.corpus.collection) is None:
            return
        for query in prompts:
            hits = explorer.search(query, _DOCUMENTS_SHOWN)
            documents = {hit.id: _words(collection.documents[hit.id]) for hit in hits}
            yield Example(
                f"Best documents for “{query}”, and which of its words each has",
                [_shared(_words(query), set(words)) for words in documents.values()],
                [
                    f"{rank}. document {id}, of length {len(words):,}"
                    for rank, (id, words) in enumerate(documents.items(), 1)
                ],
            )


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _shared(query: list[str], document: set[str]) -> str:
    """The query, with an ellipsis for each stretch that the document lacks."""
    if document.isdisjoint(query):
        return "(none)"
    stretches = groupby(query, document.__contains__)
    return " ".join(" ".join(words) if is_shared else "…" for is_shared, words in stretches)
