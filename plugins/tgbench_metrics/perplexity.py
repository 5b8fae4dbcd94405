"""Perplexity that compares across models: exact, or an importance-weighted upper bound."""

import numpy as np

from textgen_bench import (
    Evaluation,
    Floats,
    LatentModel,
    LengthAware,
    Likelihood,
    Measurement,
    Metric,
    NotApplicableError,
    Split,
)
from tgbench_metrics.options import PerplexityOptions


class Perplexity(Metric[PerplexityOptions]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        corpus, model = evaluation.corpus, evaluation.model
        assert corpus is not None
        scores: dict[str, float] = {}
        for name, split in (("valid", corpus.valid), ("test", corpus.test)):
            words = [word for sentence in split.sentences for word in sentence]
            unknown = sum(word not in corpus.word_counts for word in words)
            scores[f"ppl/{name}"] = float(np.exp(_nats_per_token(evaluation, split, self.options)))
            scores[f"unknown-rate/{name}"] = unknown / len(words)
        details: dict[str, str | int] = {
            "estimate": "exact" if isinstance(model, Likelihood) else "upper-bound",
            "vocabulary": len(corpus.word_counts),
        }
        return Measurement(scores, details, headline=["ppl/valid", "ppl/test", "unknown-rate/test"])


class HeldOutNll(Metric[PerplexityOptions]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        assert evaluation.corpus is not None
        nats = _nats_per_token(evaluation, evaluation.corpus.test, self.options)
        return Measurement({"test-nll": nats})


def _nats_per_token(evaluation: Evaluation, split: Split, options: PerplexityOptions) -> float:
    model = evaluation.model
    if isinstance(model, Likelihood):
        nats = model.negative_log_likelihood(split)
    else:
        assert isinstance(model, LatentModel)
        rng = np.random.default_rng(evaluation.seed)
        nats = _bound(model, split, options.importance_samples, rng)
    return float(np.sum(nats) / split.token_count)


def _bound(model: LatentModel, split: Split, draws: int, rng: np.random.Generator) -> Floats:
    posterior = model.encode(split)
    if not posterior.is_random.all():
        raise NotApplicableError("its decoder reads a code that no prior pays for.")
    log_total = np.full(len(split), -np.inf)
    for _ in range(draws):
        latents = posterior.draw(rng)
        log_weights = -model.reconstruction_loss(split, latents) - posterior.log_ratio(latents)
        log_total = np.logaddexp(log_total, log_weights)
    nats = np.log(draws) - log_total
    if isinstance(model, LengthAware):
        nats += model.length_loss([len(sentence) for sentence in split.sentences])
    return np.asarray(nats)
