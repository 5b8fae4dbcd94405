"""How much a model's latent holds, on the validation split."""

import numpy as np

from textgen_bench import Evaluation, LatentModel, Measurement, Metric, Options
from textgen_bench.stats import mean_interval
from tgbench_metrics.describing import POSITIVE, known

# Burda et al. 2016 call a unit active when its posterior mean varies more than this.
_ACTIVE_VARIANCE = 0.01
# Under this many nats, a latent tells a sentence from others by less than one bit.
_COLLAPSED_NATS = 0.5


class LatentUse(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        model, corpus = evaluation.model, evaluation.corpus
        assert isinstance(model, LatentModel) and corpus is not None
        split, rng = corpus.valid, np.random.default_rng(evaluation.seed)
        posterior = model.encode(split)
        latents = posterior.draw(rng)
        loss = model.reconstruction_loss(split, latents)
        scores = {
            "reconstruction-loss": float(loss.mean()),
            "reconstruction-ppl": float(np.exp(loss.sum() / split.token_count)),
        }
        intervals = known({"reconstruction-loss": mean_interval(loss, limits=POSITIVE)})
        if not (random := posterior.is_random).any():
            return Measurement(scores, {"split": "valid"}, headline=[], intervals=intervals)
        use = {
            "kl": float((kl := posterior.kl()).mean()),
            "mutual-information": posterior.mutual_information(rng),
            "active-units": float((posterior.mean.var(axis=0)[random] > _ACTIVE_VARIANCE).sum()),
        }
        # A floor or a bag-of-words loss can fill a latent that the decoder ignores. Such a decoder
        # does as well with another sentence's latent.
        others = np.roll(latents, max(1, len(split) // 2), axis=0)
        swapped = model.reconstruction_loss(split, np.where(random, others, latents))
        gain = float((swapped - loss).mean())
        collapsed = min(use["kl"], gain) < _COLLAPSED_NATS
        return Measurement(
            use | scores,
            {"split": "valid"},
            ["posterior-collapse"] if collapsed else [],
            ["kl"],
            intervals=intervals | known({"kl": mean_interval(kl, limits=POSITIVE)}),
        )
