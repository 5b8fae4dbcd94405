"""What a model writes from a validation sentence's latent, and from points around it."""

from collections.abc import Sequence
from statistics import fmean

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
from tgbench_metrics import counting, ngrams
from tgbench_metrics.intervals import of_resamples
from tgbench_metrics.options import NeighbourhoodOptions
from tgbench_metrics.overlap import corpus_bleu, resampled_corpus_bleu

_MOST_RECONSTRUCTED = 1000


class ReconstructionBleu(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        model, sentences, posterior = _encoded(evaluation, _MOST_RECONSTRUCTED)
        written = model.decode(posterior.mean, list(map(len, sentences)))
        outputs = [tokenise(text, evaluation.tokeniser) for text in written]
        values = corpus_bleu(outputs, sentences, counting.MAX_ORDER)
        scores = {f"reconstruction-bleu-{order}": values[order - 1] for order in counting.ORDERS}
        draws = resampled_corpus_bleu(outputs, sentences, counting.MAX_ORDER)
        return Measurement(
            scores,
            {"split": "valid", "sentences": len(sentences)},
            headline=[],
            intervals={
                name: of_resamples(value, draws[order - 1])
                for order, (name, value) in zip(counting.ORDERS, scores.items(), strict=True)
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
        distinct = list(map(ngrams.distinct, groups))
        scores = {
            "entropy/neighbours": fmean(map(ngrams.entropy, groups)),
            "distinct-1/neighbours": fmean(orders[0] for orders in distinct),
            "distinct-2/neighbours": fmean(orders[1] for orders in distinct),
        }
        return Measurement(scores, {"split": "valid", "scored": len(sentences)}, headline=[])


def _encoded(
    evaluation: Evaluation, most: int
) -> tuple[LatentModel, Sequence[Sentence], Posterior]:
    model, corpus = evaluation.model, evaluation.corpus
    assert isinstance(model, LatentModel) and isinstance(corpus, Corpus)
    split = Split(corpus.valid.sentences[:most], corpus.valid.tags and corpus.valid.tags[:most])
    return model, split.sentences, model.encode(split)
