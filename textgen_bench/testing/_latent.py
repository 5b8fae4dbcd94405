"""Whether a latent model's samples come from the prior that its `kl` and `ppl` pay under."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from textgen_bench._core.capabilities import Decoding, LatentModel, LengthAware, Sampler
from textgen_bench._core.dataset import Split
from textgen_bench._core.posterior import Floats, Posterior
from textgen_bench.testing._verdicts import require

_DRAWS = 1000
# About the chance that a sound model fails.
_LEVEL = 1e-5
_ERRORS = 5


def samples_follow_prior(model: object, split: Split) -> None:
    """Greedy samples differ only by their latents, so they show where those were drawn.

    A decoder that ignores its latent hides a wrong prior, and this cannot then catch it.
    """
    if not isinstance(model, LatentModel):
        return
    posterior, rng = model.encode(split), np.random.default_rng(0)
    if not posterior.is_random.all():
        return
    shape = _DRAWS, posterior.mean.shape[1]
    if posterior.prior is None:
        latents = rng.standard_normal(shape)
    else:
        latents = posterior.prior.draw(_DRAWS, rng)
        require(np.shape(latents) == shape, f"The prior's draw() must give the shape {shape}.")
        _density_fits_draws(posterior, latents, rng)
    lengths = np.resize(list(map(len, split.sentences)), _DRAWS).tolist()
    if isinstance(model, LengthAware):
        samples = model.sample_at_lengths(lengths, 1, Decoding(greedy=True))
    elif isinstance(model, Sampler):
        samples = model.sample(_DRAWS, 1, Decoding(greedy=True))
    else:
        return
    declared = "the standard normal prior" if posterior.prior is None else "the declared prior"
    require(
        not _differ(samples, model.decode(latents, lengths)),
        f"Its greedy samples differ from what decode() writes for latents from {declared}, so its "
        "kl and ppl would be wrong. Draw from one prior, and give it as Posterior(prior=...).",
    )


def _density_fits_draws(posterior: Posterior, latents: Floats, rng: np.random.Generator) -> None:
    """No divergence is below 0: from the prior to a Gaussian like its draws, or the reverse."""
    first, second = np.split(latents, 2)
    mean, log_variance = first.mean(axis=0), np.log(first.var(axis=0))
    alike = replace(
        posterior,
        mean=np.broadcast_to(mean, second.shape),
        log_variance=np.broadcast_to(log_variance, second.shape),
    )
    for terms in (-alike.log_ratio(second), alike.log_ratio(alike.draw(rng))):
        least = -_ERRORS * terms.std() / np.sqrt(len(terms)) if np.isfinite(terms).all() else 0
        require(
            terms.mean() >= least,
            "The prior's log_density() is not that of its draw(). It must integrate to 1.",
        )


def _differ(first: Sequence[str], second: Sequence[str]) -> bool:
    """Fisher's exact test on each whole text and each word in its place, corrected for how many."""
    from scipy.stats import hypergeom

    one, other = (
        Counter(each for text in texts for each in (text, *enumerate(text.split())))
        for texts in (first, second)
    )
    counts = np.array([(one[each], other[each]) for each in one | other])
    chances = hypergeom.cdf(counts.min(axis=1), 2 * _DRAWS, counts.sum(axis=1), _DRAWS)
    return bool(2 * chances.min() * len(counts) < _LEVEL)
