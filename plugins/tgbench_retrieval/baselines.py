"""Rankers that learn nothing beforehand. Each takes its statistics from the documents it ranks.

Their libraries are imported on use, because every run of `all` imports this module to plan.
"""

from pathlib import Path
from typing import TypeVar

import numpy as np

from textgen_bench import Floats, Model, Options, Split, Training, TrainingData
from tgbench_retrieval import Bm25Options, TermOptions
from tgbench_retrieval.terms import terms_of

OptionsT = TypeVar("OptionsT", bound=Options)


class _Untrained(Model[OptionsT]):
    seed: int

    def fit(self, data: TrainingData, training: Training) -> None:
        self.seed = training.seed

    def save(self, folder: Path) -> None:
        (folder / "seed.json").write_text(str(self.seed))

    def load(self, folder: Path) -> None:
        self.seed = int((folder / "seed.json").read_text())


class RandomOrder(_Untrained[Options]):
    def relevance(self, queries: Split, documents: Split) -> Floats:
        return np.random.default_rng(self.seed).random((len(queries), len(documents)))


class TfIdf(_Untrained[TermOptions]):
    def relevance(self, queries: Split, documents: Split) -> Floats:
        from sklearn.feature_extraction.text import TfidfVectorizer

        vectoriser = TfidfVectorizer(analyzer=list, sublinear_tf=True)
        indexed = vectoriser.fit_transform(terms_of(documents, self.options.stem))
        asked = vectoriser.transform(terms_of(queries, self.options.stem))
        return np.asarray((asked @ indexed.T).toarray())


class Bm25(_Untrained[Bm25Options]):
    def relevance(self, queries: Split, documents: Split) -> Floats:
        import bm25s

        index = bm25s.BM25(k1=self.options.k1, b=self.options.b, dtype="float64")
        index.index(terms_of(documents, self.options.stem), show_progress=False)
        asked = terms_of(queries, self.options.stem)
        return np.array([index.get_scores(q) if q else np.zeros(len(documents)) for q in asked])
