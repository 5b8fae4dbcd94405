"""The samples' loss under the true generator of a synthetic dataset."""

import numpy as np

from textgen_bench import Evaluation, Measurement, Metric, Options
from textgen_bench.stats import mean_interval
from tgbench_metrics.describing import POSITIVE, known

# One impossible sample would make the mean infinite. So no token costs more than this many times
# a uniform guess, which is well above what random words cost under a random LSTM.
_CEILING = 2


class OracleNll(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        oracle, corpus, samples = evaluation.oracle, evaluation.corpus, evaluation.samples
        assert oracle is not None and corpus is not None
        nats = -np.array(oracle(samples))
        tokens = np.array([len(sample) + 1 for sample in samples])
        most = _CEILING * tokens * np.log(len(corpus.word_counts) + 1)
        paid, possible = np.minimum(nats, most), np.isfinite(nats).astype(float)
        scores = {"oracle-nll": paid.sum() / tokens.sum(), "grammatical": float(possible.mean())}
        intervals = {
            "oracle-nll": mean_interval(paid, tokens, limits=POSITIVE),
            "grammatical": mean_interval(possible, limits=(0, 1)),
        }
        return Measurement(scores, {"ceiling": _CEILING}, intervals=known(intervals))
