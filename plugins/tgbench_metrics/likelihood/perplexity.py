"""Perplexity that compares across models: exact, or an importance-weighted upper bound."""

from collections.abc import Mapping, Sequence
from math import log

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
    TgbenchError,
    fixed_order,
)
from textgen_bench.stats import Interval, mean_interval
from tgbench_metrics.describing import known
from tgbench_metrics.likelihood import PerplexityOptions

# With this many words in the corpus, sentences in the split and words in a sentence, no model can
# guess a whole new sentence as easily as a blind guess finds one word.
_RICH_VOCABULARY, _SEVERAL_SENTENCES, _SEVERAL_WORDS = 200, 10, 8
_ROUNDING = 1e-4
# The perplexity of a little more is no float.
_LARGEST_NATS = 700
# Texts of each split. The models that spell are mostly large ones, which read slowly.
_MOST_SPELLED = 2000


class Perplexity(Metric[PerplexityOptions]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        corpus, spells = evaluation.corpus, getattr(evaluation.model, "spells_every_word", False)
        assert corpus is not None
        # A word model pays once for any unknown word, and one that spells pays for its letters.
        stem = "bits-per-byte" if spells else "ppl"
        scores: dict[str, float] = {}
        intervals: dict[str, Interval] = {}
        for name, split in (("valid", corpus.valid), ("test", corpus.test)):
            if spells:
                split = _first(split, _MOST_SPELLED)
                sizes = [(len(" ".join(words).encode()) + 1) * log(2) for words in split.sentences]
                value, ends = _loss(evaluation, split, self.options, sizes)
            else:
                nats, ends = _loss(evaluation, split, self.options)
                value, ends = float(np.exp(nats)), ends and (np.exp(ends[0]), np.exp(ends[1]))
            scores[f"{stem}/{name}"] = value
            intervals |= known({f"{stem}/{name}": ends})
            if not spells:
                words = [word in corpus.word_counts for text in split.sentences for word in text]
                scores[f"unknown-rate/{name}"] = words.count(False) / len(words)
        unit = {"vocabulary": len(corpus.word_counts)} if stem == "ppl" else {"most": _MOST_SPELLED}
        return Measurement(
            scores,
            {"estimate": "upper-bound" if _is_bound(evaluation) else "exact", **unit},
            headline=[name for name in scores if name != "unknown-rate/valid"],
            notes=[f"{stem} is an upper bound"] * _is_bound(evaluation),
            intervals=intervals,
        )


class HeldOutNll(Metric[PerplexityOptions]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        assert evaluation.corpus is not None
        nats, ends = _loss(evaluation, evaluation.corpus.test, self.options)
        return Measurement(
            {"test-nll": nats},
            notes=["test-nll is an upper bound"] * _is_bound(evaluation),
            intervals={"test-nll": ends} if ends else {},
        )


def _is_bound(evaluation: Evaluation) -> bool:
    model = evaluation.model
    return not isinstance(model, Likelihood) or getattr(model, "likelihood_is_bound", False)


def _loss(
    evaluation: Evaluation, split: Split, options: PerplexityOptions, sizes: Sequence[float] = ()
) -> tuple[float, Interval | None]:
    """In nats for each token, or for each unit of the sentences' `sizes`."""
    model = evaluation.model
    if isinstance(model, Likelihood):
        nats = model.negative_log_likelihood(split)
    else:
        assert isinstance(model, LatentModel)
        rng = np.random.default_rng(evaluation.seed)
        nats = _bound(model, split, options.importance_samples, rng)
    assert evaluation.corpus is not None
    nats = np.asarray(nats)
    if fault := _impossibility(nats, split, evaluation.corpus.word_counts):
        raise TgbenchError(
            f"The model's loss is impossible: {fault}. Return the nats of each whole sentence: "
            "minus its log probability, summed over its words and its end mark."
        )
    sizes = sizes or [len(sentence) + 1 for sentence in split.sentences]
    return float(nats.sum() / sum(sizes)), mean_interval(nats, sizes, limits=(0, _LARGEST_NATS))


def _first(split: Split, count: int) -> Split:
    """Of a fixed shuffle."""
    kept = fixed_order(len(split))[:count]
    return Split([split.sentences[i] for i in kept], split.tags and [split.tags[i] for i in kept])


def _impossibility(nats: Floats, split: Split, vocabulary: Mapping[str, int]) -> str | None:
    if nats.shape != (len(split),):
        return f"it has the shape {nats.shape} for {len(split)} sentences"
    if not np.isfinite(nats).all():
        return "it is not a finite number"
    if nats.min() < -_ROUNDING:
        return f"it is negative ({nats.min():.3g})"
    distinct = {
        tuple(word if word in vocabulary else None for word in sentence): loss
        for sentence, loss in zip(split.sentences, nats, strict=True)
    }
    # The chances of distinct sentences sum to 1 at most. The median keeps a bound that is estimated
    # from random draws from breaking that by luck.
    least = np.log(len(distinct) / 2)
    if (
        len(vocabulary) >= _RICH_VOCABULARY
        and len(distinct) >= _SEVERAL_SENTENCES
        and np.median(list(map(len, distinct))) >= _SEVERAL_WORDS
    ):
        least = max(least, np.log(len(vocabulary)))
    if (usual := np.median(list(distinct.values()))) < least:
        return f"a whole sentence costs {usual:.3g} nats, which must be a loss per token"
    return None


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
