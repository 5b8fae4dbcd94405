"""The samples' loss under the true generator of a synthetic dataset."""

import numpy as np

from textgen_bench import Evaluation, Measurement, Metric, Options
from tgbench_metrics.intervals import of_mean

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
        scores = {
            "oracle-nll": float(np.minimum(nats, most).sum() / tokens.sum()),
            "grammatical": float(np.isfinite(nats).mean()),
        }
        intervals = of_mean("oracle-nll", np.minimum(nats, most), tokens)
        intervals |= of_mean("grammatical", np.isfinite(nats).astype(float), most=1)
        return Measurement(scores, {"ceiling": _CEILING}, intervals=intervals)
