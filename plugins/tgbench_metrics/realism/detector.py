"""How often `realism`'s detector tells a single sample from a real text."""

import numpy as np

from textgen_bench import Evaluation, Floats, Measurement, Metric, Options
from textgen_bench.text import Mask
from tgbench_metrics.realism.distances import expanded, whitening
from tgbench_metrics.realism.features import Describer, within_budget
from tgbench_metrics.sides import require_enough, shuffled_sides

_FOLDS = 3


class DetectorAccuracy(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        require_enough(sides := shuffled_sides(evaluation))
        samples, real = (
            side[: within_budget(np.array(list(map(len, side))))]
            for side in (sides.samples, sides.real)
        )
        describer, count = Describer(real), len(real)
        rows = [describer.describe(side).features for side in (None, samples)]
        features = expanded(np.vstack(rows), count)
        is_sample = np.arange(len(features)) >= count
        folds = np.arange(len(features)) % _FOLDS
        guesses = np.empty(len(features), bool)
        for held_out in folds == np.arange(_FOLDS)[:, None]:
            weights, bar = _fit(features[~held_out], is_sample[~held_out])
            guesses[held_out] = features[held_out] @ weights > bar
        accuracy = (guesses[is_sample].mean() + 1 - guesses[~is_sample].mean()) / 2
        details = {"detector": f"linear-discriminant,folds={_FOLDS}"}
        return Measurement({"detector-accuracy": float(accuracy)}, details)


def _fit(features: Floats, is_sample: Mask) -> tuple[Floats, float]:
    """Fisher's discriminant, and the bar at which its balanced accuracy is highest."""
    real = features[~is_sample]
    gap = features[is_sample].mean(axis=0) - real.mean(axis=0)
    weights = whitening(real - real.mean(axis=0)) @ gap
    scores = features @ weights
    order = np.argsort(scores, kind="stable")
    gains = np.where(is_sample, -1 / is_sample.sum(), 1 / len(real))[order].cumsum()
    # A little above, so that no trifle parts a text from an equal one at the bar.
    return weights, float(scores[order[gains.argmax()]]) + 1e-3
