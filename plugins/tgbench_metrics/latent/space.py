"""What a model writes from a validation sentence's latent, and from points around it."""

from collections.abc import Sequence

import numpy as np

from textgen_bench import (
    Corpus,
    Evaluation,
    LatentModel,
    Measurement,
    Metric,
    Options,
    Posterior,
    Sentence,
    Split,
    tokenise,
)
from textgen_bench.stats import percentile_interval
from tgbench_metrics.bleu import ORDERS
from tgbench_metrics.latent import NeighbourhoodOptions
from tgbench_metrics.responses.corpus_bleu import corpus_bleu, resampled_corpus_bleu
from tgbench_metrics.responses.scores import variety

_MOST_RECONSTRUCTED = 1000


class ReconstructionBleu(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        model, sentences, posterior = _encoded(evaluation, _MOST_RECONSTRUCTED)
        written = model.decode(posterior.mean, list(map(len, sentences)))
        outputs = [tokenise(text, evaluation.tokeniser) for text in written]
        targets = [[sentence] for sentence in sentences]
        values = corpus_bleu(outputs, targets, max(ORDERS))
        scores = {f"reconstruction-bleu-{order}": values[order - 1] for order in ORDERS}
        draws = resampled_corpus_bleu(outputs, targets, max(ORDERS))
        return Measurement(
            scores,
            {"split": "valid", "sentences": len(sentences)},
            headline=[],
            intervals={
                name: percentile_interval(value, draws[order - 1])
                for order, (name, value) in zip(ORDERS, scores.items(), strict=True)
            },
        )


class Neighbourhood(Metric[NeighbourhoodOptions]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        model, sentences, posterior = _encoded(evaluation, self.options.sentences)
        count, rng = self.options.neighbours, np.random.default_rng(evaluation.seed)
        means = posterior.mean.repeat(count, axis=0)
        spreads = self.options.noise * np.exp(posterior.log_variance / 2).repeat(count, axis=0)
        lengths = [len(sentence) for sentence in sentences for _ in range(count)]
        texts = model.decode(means + spreads * rng.standard_normal(means.shape), lengths)
        outputs = [tokenise(text, evaluation.tokeniser) for text in texts]
        groups = [outputs[i : i + count] for i in range(0, len(outputs), count)]
        scores = variety(groups, "neighbours")
        return Measurement(scores, {"split": "valid", "scored": len(sentences)}, headline=[])


def _encoded(
    evaluation: Evaluation, most: int
) -> tuple[LatentModel, Sequence[Sentence], Posterior]:
    model, corpus = evaluation.model, evaluation.corpus
    assert isinstance(model, LatentModel) and isinstance(corpus, Corpus)
    split = Split(corpus.valid.sentences[:most], corpus.valid.tags and corpus.valid.tags[:most])
    return model, split.sentences, model.encode(split)
