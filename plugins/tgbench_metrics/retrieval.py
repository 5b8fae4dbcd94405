"""Ranking a collection's documents for its queries."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from urllib.parse import quote

import ir_measures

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

_MEASURES = {
    "mrr": ir_measures.RR,
    "accuracy@1": ir_measures.P @ 1,
    "map": ir_measures.AP,
    "ndcg@10": ir_measures.nDCG @ 10,
}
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
            Split.of(list(map(tokenise, texts)), evaluation.tagger)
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
            headline=[name for name in [*_MEASURES, "mrr/held-out"] if name in values],
            per_query=values,
            files={"run.trec": _run_file(run), "qrels.trec": _judgments_file(judgments, asked)},
        )


def per_query(judgments: Table, run: Table) -> dict[str, list[float]]:
    """Each measure, for the queries of `run` in their order."""
    qrels = {query: dict(judgments[query]) for query in run}
    scored = {query: {d: float(score) for d, score in row.items()} for query, row in run.items()}
    results = ir_measures.pytrec_eval.iter_calc(list(_MEASURES.values()), qrels, scored)
    found = {(result.measure, result.query_id): result.value for result in results}
    return {name: [found[measure, query] for query in run] for name, measure in _MEASURES.items()}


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
