"""The samples' loss under the true generator of a synthetic dataset."""

import numpy as np

from textgen_bench import Evaluation, Measurement, Metric, Options

# One impossible sample would make the mean infinite. So the generator is mixed with this much of
# a model that picks each word, and the end mark, uniformly.
_UNIFORM_SHARE = 1e-6


class OracleNll(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        oracle, corpus, samples = evaluation.oracle, evaluation.corpus, evaluation.samples
        assert oracle is not None and corpus is not None
        true = np.array(oracle(samples))
        tokens = np.array([len(sample) + 1 for sample in samples])
        uniform = -tokens * np.log(len(corpus.word_counts) + 1)
        mixed = np.logaddexp(true + np.log1p(-_UNIFORM_SHARE), uniform + np.log(_UNIFORM_SHARE))
        scores = {
            "oracle-nll": float(-mixed.sum() / tokens.sum()),
            "grammatical": float(np.isfinite(true).mean()),
        }
        return Measurement(scores, {"uniform-share": _UNIFORM_SHARE}, headline=["oracle-nll"])
