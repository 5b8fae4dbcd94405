"""The task `retrieval`: rank a collection's documents for each of its queries."""

import re
from collections.abc import Iterator, Sequence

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
                f"Best documents for “{query}”",
                [_shared(_words(query), set(words)) for words in documents.values()],
                [
                    f"{rank}. document {id}, of length {len(words):,}"
                    for rank, (id, words) in enumerate(documents.items(), 1)
                ],
            )


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _shared(query: list[str], document: set[str]) -> str:
    words = list(dict.fromkeys(query))
    if not (lacking := [word for word in words if word not in document]):
        return "Has every word of the query."
    has = len(words) - len(lacking)
    return f"Has {has} of the query's {len(words)} words. Lacks: {', '.join(lacking)}"
