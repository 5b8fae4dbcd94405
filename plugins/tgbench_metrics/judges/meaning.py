"""`meaning`: how far apart a linear probe on sentence embeddings puts samples and real text."""

import numpy as np

from textgen_bench import Evaluation, Floats, Measurement, Metric
from textgen_bench.stats import Interval, percentile_interval
from tgbench_metrics.judges import EmbeddingOptions
from tgbench_metrics.judges.embedding import compared

_FOLDS = 10
_RESAMPLES = 1000
# Embeddings have unit length, so this is the weight of one text.
_RIDGE = 1.0
_FEW = 100


class Meaning(Metric[EmbeddingOptions]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        own, other, notes, details = compared(evaluation, self.options)
        value, interval = meaning(own, other)
        if len(own) < _FEW:
            notes = [*notes, f"meaning misses much on {len(own)} texts. Give it {_FEW} or more"]
        return Measurement(
            {"meaning": value},
            details,
            notes=notes,
            intervals={"meaning": interval},
        )


def meaning(own: Floats, other: Floats) -> tuple[float, Interval]:
    """The score of two equally large sets of embeddings, and its 95% interval."""
    # Only RandomState promises the same draws in every version of NumPy.
    rng, count = np.random.RandomState(0), len(own)
    # Texts arrive sorted, and folds that all look alike would share the sets' chance differences.
    verdicts = _held_out_verdicts(np.stack([rng.permutation(own), rng.permutation(other)]))
    resamples = [
        _closeness(np.take_along_axis(verdicts, rng.randint(count, size=(2, count)), axis=1))
        for _ in range(_RESAMPLES)
    ]
    return (value := _closeness(verdicts)), percentile_interval(value, resamples)


def _held_out_verdicts(sides: Floats) -> Floats:
    """Per side and text, the output of a ridge regression that never saw the text."""
    _, count, width = sides.shape
    verdicts = np.zeros((2, count))
    for fold in range(_FOLDS):
        held = np.arange(count) % _FOLDS == fold
        seen = sides[:, ~held]
        centre = seen.mean(axis=(0, 1))
        rows = (seen - centre).reshape(-1, width)
        weights = np.linalg.solve(
            rows.T @ rows + _RIDGE * np.eye(width), (seen[0] - seen[1]).sum(axis=0)
        )
        verdicts[:, held] = (sides[:, held] - centre) @ weights
    return verdicts


def _closeness(verdicts: Floats) -> float:
    """1 / (1 + d²), for a margin of d of real text's standard deviations.

    It is near 2 (1 - AUC) in the middle of its range. But an AUC stops once the probe catches every
    sample, and this goes on falling, so that worse ranks below bad.
    """
    gap = verdicts[0].mean() - verdicts[1].mean()
    spread = verdicts[1].var()
    return float(spread / (spread + gap**2)) if gap > 0 else 1.0
