"""Fréchet distance and MAUVE, on the sentence embeddings of a pretrained encoder."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from scipy.integrate import trapezoid
from scipy.special import rel_entr
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from textgen_bench import Evaluation, Floats, InputError, Measurement, Metric, Sentence
from tgbench_metrics.detector import require_enough
from tgbench_metrics.options import EmbeddingOptions
from tgbench_metrics.sides import against_held_out, draw

# The settings of Pillutla et al. 2021.
_EXPLAINED_VARIANCE = 0.9
_SENTENCES_PER_CLUSTER = 10
_SCALE = 5
# A single clustering moves the result by a few hundredths.
_CLUSTERINGS = 5
_CURVE_POINTS = 1000


class FrechetDistance(Metric[EmbeddingOptions]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        own, other = _embedded(evaluation, self.options)
        return Measurement({"frechet-distance": frechet(own, other)}, {"compared": len(own)})


class Mauve(Metric[EmbeddingOptions]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        own, other = _embedded(evaluation, self.options)
        return Measurement({"mauve": mauve(own, other)}, {"compared": len(own), "scale": _SCALE})


def frechet(own: Floats, other: Floats) -> float:
    """The squared distance between the two fitted Gaussians, as in FID."""
    a, b = ((side - side.mean(axis=0)) / np.sqrt(len(side) - 1) for side in (own, other))
    # With covariances R'R and S'S, the trace of the root of their product is the nuclear norm of
    # RS'. That needs no matrix root, which is unstable when a covariance is singular.
    cross = np.linalg.norm(np.linalg.qr(a).R @ np.linalg.qr(b).R.T, "nuc")
    means = np.sum((own.mean(axis=0) - other.mean(axis=0)) ** 2)
    return max(0.0, float(means + np.sum(a**2) + np.sum(b**2) - 2 * cross))


def mauve(own: Floats, other: Floats) -> float:
    points = PCA(_EXPLAINED_VARIANCE, svd_solver="full").fit_transform(
        normalize(np.vstack([own, other]))
    )
    clusters = max(2, len(own) // _SENTENCES_PER_CLUSTER)
    areas = []
    for seed in range(_CLUSTERINGS):
        labels = KMeans(clusters, n_init=1, random_state=seed).fit_predict(points)
        sides = np.split(labels, [len(own)])
        areas.append(frontier_area(*(np.bincount(s, minlength=clusters) / len(s) for s in sides)))
    return float(np.mean(areas))


def frontier_area(p: Floats, q: Floats) -> float:
    """The area under the divergence curve of two histograms."""
    weights = np.linspace(0, 1, _CURVE_POINTS)[:, None]
    mixtures = weights * p + (1 - weights) * q
    x, y = (np.exp(-_SCALE * rel_entr(side, mixtures).sum(axis=1)) for side in (q, p))
    # The curve runs from x = 1 down to the axis, which closes it.
    return float(-trapezoid(np.append(y, 1), np.append(x, 0)))


def _embedded(evaluation: Evaluation, options: EmbeddingOptions) -> tuple[Floats, Floats]:
    """Both scores depend on the count, so each side has the same."""
    samples, real = against_held_out(evaluation)
    require_enough(samples, real)
    count = min(len(samples), len(real), options.sentences)
    own, other = (_embed(options.encoder, tuple(draw(side, count))) for side in (samples, real))
    return own, other


@lru_cache(maxsize=2)
def _embed(encoder: str, sentences: Sequence[Sentence]) -> Floats:
    texts = [" ".join(sentence) for sentence in sentences]
    return np.asarray(_encoder(encoder).encode(texts, show_progress_bar=False), dtype=np.float64)


@cache
def _encoder(name: str) -> Any:
    from sentence_transformers import SentenceTransformer

    try:
        return SentenceTransformer(name, device="cpu")
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"Cannot load the encoder {name}: {cause}") from None
