"""A prior other than the standard normal."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Distribution, Normal

from textgen_bench import Floats, TgbenchError


class Prior(nn.Module, ABC):
    """Write `distribution`. Training, `kl`, `ppl` and sampling then all use that one object.

    Its parameters learn with the decoder's.
    """

    @abstractmethod
    def distribution(self) -> Distribution:
        """Over whole latents: its `event_shape` is `(latent_size,)`."""

    def kl(self, mean: Tensor, log_variance: Tensor, latent: Tensor) -> Tensor:
        """Sentence by unit. Estimated from the drawn `latent`, and shared evenly by the units."""
        posterior = Normal(mean, (log_variance / 2).exp(), validate_args=False)
        log_q: Callable[[Tensor], Tensor] = posterior.log_prob
        total = log_q(latent).sum(1) - self._log_density(latent)
        return (total / mean.shape[1]).unsqueeze(1).expand_as(mean)

    @torch.no_grad()
    def log_density(self, latents: Floats) -> Floats:
        device = next(iter(self.state_dict().values()), torch.empty(0)).device
        found = self._log_density(torch.tensor(latents, dtype=torch.float32, device=device))
        return np.asarray(found.cpu().numpy(), dtype=np.float64)

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        with torch.random.fork_rng():
            torch.manual_seed(int(rng.integers(2**63)))
            drawn = self.distribution().sample((count,))
        return np.asarray(drawn.cpu().numpy(), dtype=np.float64)

    def _log_density(self, latents: Tensor) -> Tensor:
        prior = self.distribution()
        if (prior.batch_shape, prior.event_shape) != ((), latents.shape[1:]):
            raise TgbenchError(
                f"The prior must be one distribution over {latents.shape[1]} units, and has the "
                f"batch_shape {tuple(prior.batch_shape)} and the event_shape "
                f"{tuple(prior.event_shape)}. Wrap one over single units in Independent(..., 1)."
            )
        return prior.log_prob(latents)
