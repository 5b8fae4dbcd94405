"""Published metrics on the sentence embeddings of a pretrained encoder."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.integrate import trapezoid
from scipy.special import entr, rel_entr
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_chunked
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from textgen_bench import Evaluation, Floats, Measurement, Metric, Sentence, as_written
from tgbench_metrics.judges import BallOptions, EmbeddingOptions
from tgbench_metrics.pretrained.encoder import encoder
from tgbench_metrics.sides import against_held_out, draw, require_enough

_MOST_UNKNOWN = 0.05
# Rounding must not put a text outside the ball of its own copies, whose radius is 0.
_ROUNDING = 1e-6

# The settings of Pillutla et al. 2021.
_EXPLAINED_VARIANCE = 0.9
_SENTENCES_PER_CLUSTER = 10
_SCALE = 5
# A single clustering moves the result by a few hundredths.
_CLUSTERINGS = 5
# Further rounds of k-means move it by a few thousandths.
_ROUNDS = 10
_CURVE_POINTS = 250
# A hundred clusters. Its authors use five times as many texts.
_ENOUGH_FOR_MAUVE = 1000


class Compared(NamedTuple):
    """Equally many embeddings of samples and of held-out real text."""

    own: Floats
    other: Floats
    notes: list[str]
    details: dict[str, str | int]

    def measurement(self, name: str, value: float, **details: int) -> Measurement:
        return Measurement({name: value}, self.details | details, notes=self.notes)


class FrechetDistance(Metric[EmbeddingOptions]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        sides = compared(evaluation, self.options)
        return sides.measurement("frechet-distance", frechet(sides.own, sides.other))


class Mauve(Metric[EmbeddingOptions]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        sides = compared(evaluation, self.options)
        if (count := len(sides.own)) < _ENOUGH_FOR_MAUVE:
            sides.notes.append(
                f"mauve means little on {count:,} texts a side, where it can put a model above "
                f"real text. Give {_ENOUGH_FOR_MAUVE:,} or more samples and held-out texts"
            )
        return sides.measurement("mauve", mauve(sides.own, sides.other), scale=_SCALE)


class Precision(Metric[BallOptions]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        sides = compared(evaluation, self.options)
        own, other = reduced(sides.own, sides.other)
        return sides.measurement("precision", share_inside(own, other, self.options.neighbours))


class Recall(Metric[BallOptions]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        sides = compared(evaluation, self.options)
        own, other = reduced(sides.own, sides.other)
        return sides.measurement("recall", share_inside(other, own, self.options.neighbours))


class Vendi(Metric[EmbeddingOptions]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        texts = draw(evaluation.samples, self.options.sentences)
        points, notes, judge = _embedded(texts, self.options, evaluation.device)
        return Measurement(
            {"vendi": vendi(points)}, {"embedded": len(points), **judge}, notes=notes
        )


def frechet(own: Floats, other: Floats) -> float:
    """The squared distance between the two fitted Gaussians, as in FID."""
    a, b = ((side - side.mean(axis=0)) / np.sqrt(len(side) - 1) for side in (own, other))
    # With covariances R'R and S'S, the trace of the root of their product is the nuclear norm of
    # RS'. That needs no matrix root, which is unstable when a covariance is singular.
    cross = np.linalg.norm(np.linalg.qr(a).R @ np.linalg.qr(b).R.T, "nuc")
    means = np.sum((own.mean(axis=0) - other.mean(axis=0)) ** 2)
    return max(0.0, float(means + np.sum(a**2) + np.sum(b**2) - 2 * cross))


def mauve(own: Floats, other: Floats) -> float:
    points = np.vstack(reduced(own, other)).astype(np.float32)
    clusters = min(max(2, len(own) // _SENTENCES_PER_CLUSTER), len(set(map(bytes, points))))
    areas = []
    for seed in range(_CLUSTERINGS):
        means = KMeans(clusters, init="random", n_init=1, max_iter=_ROUNDS, random_state=seed)
        sides = np.split(means.fit_predict(points), [len(own)])
        areas.append(frontier_area(*(np.bincount(s, minlength=clusters) / len(s) for s in sides)))
    return float(np.mean(areas))


def frontier_area(p: Floats, q: Floats) -> float:
    """The area under the divergence curve of two histograms."""
    weights = np.linspace(0, 1, _CURVE_POINTS)[:, None]
    mixtures = weights * p + (1 - weights) * q
    x, y = (np.exp(-_SCALE * rel_entr(side, mixtures).sum(axis=1)) for side in (q, p))
    # The curve runs from x = 1 down to the axis, which closes it.
    return float(-trapezoid(np.append(y, 1), np.append(x, 0)))


def share_inside(points: Floats, centres: Floats, neighbours: int) -> float:
    """In some centre's ball, which reaches that many other centres (Le Bronnec et al. 2024)."""
    radii = NearestNeighbors(n_neighbors=neighbours).fit(centres).kneighbors()[0][:, -1] + _ROUNDING
    chunks = pairwise_distances_chunked(points, centres, working_memory=64)
    return float(np.concatenate([(chunk <= radii).any(axis=1) for chunk in chunks]).mean())


def vendi(points: Floats) -> float:
    """Friedman and Dieng 2023, with the cosine as the similarity."""
    # The eigenvalues of XX' / n are the squares of X's singular values, over n.
    eigenvalues = np.linalg.svd(normalize(points), compute_uv=False) ** 2 / len(points)
    return float(np.exp(entr(eigenvalues).sum()))


def reduced(own: Floats, other: Floats) -> list[Floats]:
    """Both sides on the principal components that hold most of their joint variance."""
    points = normalize(np.vstack([own, other]))
    points -= points.mean(axis=0)
    variances, axes = np.linalg.eigh(points.T @ points)
    held = variances[::-1].clip(0).cumsum()
    kept = np.searchsorted(held, _EXPLAINED_VARIANCE * held[-1]) + 1
    return np.split(points @ axes[:, -kept:], [len(own)])


def compared(evaluation: Evaluation, options: EmbeddingOptions) -> Compared:
    """The scores depend on the count, so each side has the same."""
    require_enough(sides := against_held_out(evaluation))
    samples, real = sides.samples, sides.real
    count = min(len(samples), len(real), options.sentences)
    texts = [*draw(samples, count), *draw(real, count)]
    points, notes, judge = _embedded(texts, options, evaluation.device)
    if count < (given := len(evaluation.samples)):
        notes.append(f"embeddings are compared on {count:,} texts a side, of {given:,} samples")
    return Compared(points[:count], points[count:], notes, {"compared": count, **judge})


def _embedded(
    texts: Sequence[Sentence], options: EmbeddingOptions, device: str
) -> tuple[Floats, list[str], dict[str, str]]:
    judge = encoder(options.encoder, options.commit, device)
    vectors, tokens, unknown = zip(*judge.read(list(map(as_written, texts))), strict=True)
    share = sum(unknown) / max(1, sum(tokens))
    note = (
        f"{options.encoder} does not know {share:.0%} of the tokens. Set the option `encoder` to "
        "a model of this language"
    )
    return np.array(vectors, dtype=np.float64), [note] * (share > _MOST_UNKNOWN), judge.signature
