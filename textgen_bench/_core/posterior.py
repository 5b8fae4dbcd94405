"""Diagonal Gaussian posteriors, with the statistics that models and metrics both need."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

# The aggregate posterior costs the square of this many sentences.
_AGGREGATE_SIZE = 2000
_KL_PAIRS = 64


class Prior(Protocol):
    """The distribution from which a model draws the latents of its samples."""

    def log_density(self, latents: Floats) -> Floats:
        """For each row, of a density that integrates to 1."""

    def draw(self, count: int, rng: np.random.Generator) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Posterior:
    """One row per sentence. `parts` names the columns of each latent, where there are several.

    A log variance of minus infinity marks a column that reaches the decoder with no noise and no
    prior, as in a plain autoencoder. The statistics are those of the other columns.
    """

    mean: Floats
    log_variance: Floats
    parts: Mapping[str, slice] = field(default_factory=dict)
    prior: Prior | None = None
    """Over the random columns. None means the standard normal."""

    @property
    def is_random(self) -> NDArray[np.bool_]:
        """For each column."""
        return np.asarray(~np.isneginf(self.log_variance).all(axis=0))

    def draw(self, rng: np.random.Generator) -> Floats:
        return self.mean + np.exp(self.log_variance / 2) * rng.standard_normal(self.mean.shape)

    def kl(self) -> Floats:
        """Each sentence's divergence from the prior: exact for the standard normal, else drawn."""
        if self.prior is not None:
            rng, total = np.random.default_rng(0), np.zeros(len(self.mean))
            for _ in range(_KL_PAIRS):
                # A draw's mirror image cancels most of its noise.
                latents = self.draw(rng)
                total += self.log_ratio(latents) + self.log_ratio(2 * self.mean - latents)
            return np.maximum(0, total / (2 * _KL_PAIRS))
        terms = self.mean**2 + np.exp(self.log_variance) - self.log_variance - 1
        return np.asarray(terms[:, self.is_random].sum(axis=1) / 2)

    def log_ratio(self, latents: Floats) -> Floats:
        """log q(z | x) - log p(z) for each sentence and its row of `latents`."""
        latents, mean, log_variance = self._random_columns(latents)
        deviation = (latents - mean) ** 2 / np.exp(log_variance)
        if self.prior is not None:
            log_q = -(deviation + log_variance + np.log(2 * np.pi)).sum(axis=1) / 2
            return np.asarray(log_q - self.prior.log_density(latents))
        return np.asarray((latents**2 - deviation - log_variance).sum(axis=1) / 2)

    def mutual_information(self, rng: np.random.Generator) -> float:
        """A Monte Carlo estimate of I(x; z). It cannot pass the log of the sentence count."""
        rows = rng.permutation(len(self.mean))[:_AGGREGATE_SIZE]
        latents, mean, log_variance = (each[rows] for each in self._random_columns(self.draw(rng)))
        precision = np.exp(-log_variance)
        # Entry [i, j] is log q(z_i | x_j), less a constant that cancels.
        log_q = (
            latents @ (mean * precision).T
            - (latents**2 @ precision.T + (mean**2 * precision + log_variance).sum(axis=1)) / 2
        )
        log_aggregate = np.logaddexp.reduce(log_q, axis=1) - np.log(len(rows))
        return float(np.mean(np.diag(log_q) - log_aggregate))

    def _random_columns(self, latents: Floats) -> list[Floats]:
        return [each[:, self.is_random] for each in (latents, self.mean, self.log_variance)]
