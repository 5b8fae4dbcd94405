"""Sample the earlier model, and give its samples to the other metrics."""

from dataclasses import replace

from textgen_bench import (
    Decoding,
    Evaluation,
    FineTuned,
    Likelihood,
    Measurement,
    Metric,
    Model,
    Options,
    tokenise,
)
from tgbench_metrics.bleu.scores import Bleu, DatasetTarget, SelfBleu
from tgbench_metrics.likelihood import PerplexityOptions
from tgbench_metrics.likelihood.oracle import OracleNll
from tgbench_metrics.likelihood.perplexity import Perplexity
from tgbench_metrics.pretraining import SCORES
from tgbench_metrics.realism.score import Realism


class Pretrained(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        assert isinstance(evaluation.model, FineTuned)
        model, decoding = evaluation.model.pretrained(), evaluation.decoding or Decoding()
        texts = model.sample(len(evaluation.samples), evaluation.seed, decoding)
        samples = [tokenise(text, evaluation.tokeniser) for text in texts]
        earlier = replace(evaluation, samples=samples, model=None)
        kinds = [Realism, DatasetTarget, Bleu, SelfBleu, *[OracleNll] * bool(evaluation.oracle)]
        found = [kind(self.options).measure(earlier) for kind in kinds]
        if isinstance(model, Likelihood) and isinstance(model, Model):
            found.append(Perplexity(PerplexityOptions()).measure(replace(earlier, model=model)))
        scores = {
            f"pretrained-{name}": value
            for measurement in found
            for name, value in measurement.scores.items()
            if f"pretrained-{name}" in SCORES
        }
        return Measurement(scores, headline=["pretrained-realism"])
