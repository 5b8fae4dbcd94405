"""A fixed classifier of texts, which needs no download and suits any language."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from textgen_bench._core.dataset import Sentence
from textgen_bench.text._arrays import Floats, Ints
from textgen_bench.text._ngrams import NgramIndex
from textgen_bench.text._tokens import Tokens

_PENALTY = 1.0
_LETTERS = (2, 5)
_TOLERANCE = 1e-6
# Scores that are compared with one another, and never stored, need less.
_FOLD_TOLERANCE = 1e-3
_FOLDS = 5


class Classifier:
    """Ridge regression on the TF-IDF of words, pairs of words and runs of letters within words.

    It has one solution, so no seed or library version can move it.

    >>> from textgen_bench.text import Classifier
    >>> classifier = Classifier([("lost", "card"), ("late", "refund")], ["card", "refund"])
    >>> classifier.predict([("refunds",)])
    ['refund']
    """

    NAME = "ridge-tfidf"

    def __init__(
        self, texts: Sequence[Sentence], labels: Sequence[str], weights: Floats | None = None
    ) -> None:
        self.classes = sorted(set(labels))
        self._features = _Features(texts)
        places = {name: place for place, name in enumerate(self.classes)}
        targets = np.array([places[label] for label in labels])
        weights = np.ones(len(texts)) if weights is None else np.asarray(weights) / np.mean(weights)
        terms, parts = self._features.own
        self._coefficients = _ridge(terms, parts, targets, weights, _TOLERANCE)

    def predict(self, texts: Sequence[Sentence]) -> list[str]:
        terms, parts = self._features.of(texts)
        # Rounded, so that the solver's last digits break no tie.
        scores = (terms @ (parts @ self._coefficients)).round(4)
        return [self.classes[best] for best in scores.argmax(axis=1)]


def held_out_scores(texts: Sequence[Sentence], classes: Ints) -> Floats:
    """A row for each text and a column for each class, from a classifier that never saw it."""
    terms, parts = _Features(texts).own
    folds = np.empty_like(classes)
    folds[np.argsort(classes, kind="stable")] = np.arange(len(classes)) % _FOLDS
    scores = np.empty((len(classes), classes.max() + 1))
    for held_out in folds == np.arange(_FOLDS)[:, None]:
        coefficients = _ridge(terms, parts, classes, 1.0 - held_out, _FOLD_TOLERANCE)
        scores[held_out] = terms[held_out] @ (parts @ coefficients)
    return scores


class _Features:
    """The product of two sparse matrices, the texts' terms and each term's parts.

    A word's runs of letters then cost once, and not in every text that has the word.
    """

    def __init__(self, texts: Sequence[Sentence]) -> None:
        from sklearn.feature_extraction.text import CountVectorizer

        self._index = NgramIndex(Tokens.of(texts).with_end_marks(), padded=True)
        self._letters = CountVectorizer(analyzer="char_wb", ngram_range=_LETTERS, lowercase=False)
        # It refuses a vocabulary that is empty.
        self._letters.fit([*self._index.tokens.vocabulary, "."])
        self._weights: list[Floats] = []
        self.own: tuple[Any, Any] = self.of(texts)

    def of(self, texts: Sequence[Sentence]) -> tuple[Any, Any]:
        from scipy import sparse

        index, tokens = self._index, self._index.encode(texts).with_end_marks()
        words, pairs = index.find(tokens, 2)

        def counted(ids: Ints, size: int) -> Any:
            known = np.flatnonzero(ids < size)
            cells = (tokens.texts[known], ids[known])
            return sparse.csr_array((np.ones(len(known)), cells), (len(texts), size))

        # A pair that comes once can link no two texts.
        pairs = counted(pairs, len(index.counts(2)))[:, index.counts(2) > 1]
        whole = sparse.hstack([counted(words, len(index.counts(1))), pairs], "csr")
        blocks = [
            (whole, sparse.eye_array(whole.shape[1])),
            (counted(words, len(tokens.vocabulary)), self._letters.transform(tokens.vocabulary)),
        ]
        all_terms, all_parts = [], []
        for block, (terms, parts) in enumerate(blocks):
            counts = sparse.csr_array(terms @ parts)
            if block == len(self._weights):
                holders = np.bincount(counts.indices, minlength=counts.shape[1])
                self._weights.append(1 + np.log((1 + len(texts)) / (1 + holders)))
            norms = np.sqrt(counts.power(2) @ self._weights[block] ** 2)
            all_terms.append(sparse.diags_array(1 / np.maximum(norms, 1)) @ terms)
            all_parts.append(parts @ sparse.diags_array(self._weights[block]))
        return sparse.hstack(all_terms, "csr"), sparse.block_diag(all_parts, "csr")


def _ridge(terms: Any, parts: Any, classes: Ints, weights: Floats, tolerance: float) -> Floats:
    """All classes in one solve. scikit-learn takes each in turn, and only a single matrix."""
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import LinearOperator, cg

    roots = np.sqrt(weights)
    terms = (diags_array(roots) @ terms)[weights > 0]
    targets = (roots[:, None] * (classes[:, None] == np.arange(classes.max() + 1)))[weights > 0]

    def coefficients(duals: Floats) -> Floats:
        return np.asarray(parts.T @ (terms.T @ duals.reshape(targets.shape)))

    def fitted(duals: Floats) -> Floats:
        return np.asarray((terms @ (parts @ coefficients(duals))).ravel() + _PENALTY * duals)

    system = LinearOperator((targets.size, targets.size), fitted, dtype=np.float64)
    return coefficients(cg(system, targets.ravel(), rtol=tolerance)[0])
