"""Ranking a collection's documents for its queries."""

import math
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from urllib.parse import quote

from textgen_bench import (
    Evaluation,
    LatentModel,
    Measurement,
    Metric,
    NotApplicableError,
    Options,
    Ranker,
    Split,
    rank_documents,
    tokenise,
)

_CUT_OFF = 10
# The first query and every third after it may be used to choose settings.
_TUNING_STRIDE = 3

Table = Mapping[str, Mapping[str, int]]


class Retrieval(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        model, corpus = evaluation.model, evaluation.corpus
        assert isinstance(model, Ranker | LatentModel) and corpus and corpus.collection
        collection, judgments = corpus.collection, corpus.collection.judgments
        asked = [q for q in collection.queries if max(judgments.get(q, {}).values(), default=0) > 0]
        if not asked:
            raise NotApplicableError("no query has a relevant document.")
        queries, documents = (
            Split.of([tokenise(text, evaluation.tokeniser) for text in texts], evaluation.tagger)
            for texts in (map(collection.queries.__getitem__, asked), collection.documents.values())
        )
        ids = list(collection.documents)
        # Scores that only count down, so that no other tool breaks ties in a way of its own.
        run = {
            query: {ids[place]: len(ids) - rank for rank, place in enumerate(ranking)}
            for query, ranking in zip(asked, rank_documents(model, queries, documents), strict=True)
        }
        every = per_query(judgments, run)
        values = dict(every)
        for name, found in every.items():
            if held_out := [value for i, value in enumerate(found) if i % _TUNING_STRIDE]:
                values |= {f"{name}/held-out": held_out, f"{name}/tuning": found[::_TUNING_STRIDE]}
        return Measurement(
            {name: fmean(found) for name, found in values.items()},
            {"queries": len(asked), "documents": len(ids)},
            headline=[name for name in [*every, "mrr/held-out"] if name in values],
            per_query=values,
            files={"run.trec": _run_file(run), "qrels.trec": _judgments_file(judgments, asked)},
        )


def per_query(judgments: Table, run: Table) -> dict[str, list[float]]:
    """Each measure as trec_eval defines it, for the queries of `run` in their order.

    They are computed here because the bindings to trec_eval need a compiler on ARM.
    """
    found = [
        _measures(sorted(row, key=row.__getitem__, reverse=True), judgments[query])
        for query, row in run.items()
    ]
    return {name: [measures[name] for measures in found] for name in found[0]}


def _measures(ranking: Sequence[str], judged: Mapping[str, int]) -> dict[str, float]:
    gains = {document: gain for document, gain in judged.items() if gain > 0}
    ranks = [rank for rank, document in enumerate(ranking, 1) if document in gains]
    ideal = _discounted(sorted(gains.values(), reverse=True)[:_CUT_OFF])
    return {
        "mrr": 1 / ranks[0] if ranks else 0.0,
        "accuracy@1": float(1 in ranks),
        "map": sum(found / rank for found, rank in enumerate(ranks, 1)) / len(gains),
        f"ndcg@{_CUT_OFF}": _discounted(gains.get(d, 0) for d in ranking[:_CUT_OFF]) / ideal,
    }


def _discounted(gains: Iterable[int]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))


def _run_file(run: Table) -> str:
    # The format separates by white space, which an id may hold.
    return "".join(
        f"{quote(query)} Q0 {quote(document)} {rank} {score} tgbench\n"
        for query, row in run.items()
        for rank, (document, score) in enumerate(row.items(), 1)
    )


def _judgments_file(judgments: Table, queries: Sequence[str]) -> str:
    return "".join(
        f"{quote(query)} 0 {quote(document)} {gain}\n"
        for query in queries
        for document, gain in judgments[query].items()
    )
