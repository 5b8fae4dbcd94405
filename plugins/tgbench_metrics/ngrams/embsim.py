"""EmbSim (Zhu et al. 2018): whether words keep the same company in the samples as in real text."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, pairwise

import numpy as np
import torch
from torch.nn import functional

from textgen_bench import (
    Evaluation,
    Floats,
    Measurement,
    Metric,
    NotApplicableError,
    Options,
    Sentence,
)

# A rarer word's vector is mostly noise. The width and the window of one word are Texygen's.
_WORDS, _WIDTH = 500, 32
_STEPS, _RATE = 200, 0.05


class EmbSim(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        counts = Counter(chain.from_iterable(evaluation.real))
        commonest = sorted(counts, key=lambda word: (-counts[word], word))[:_WORDS]
        ids = {word: index for index, word in enumerate(commonest)}
        own, real = (
            _similarities(skip_gram(neighbour_counts(side, ids)))
            for side in (evaluation.samples, evaluation.real)
        )
        agreement = float(functional.cosine_similarity(own, real).mean())
        if agreement <= 0:
            raise NotApplicableError("the mean cosine is not positive, so it has no logarithm.")
        return Measurement({"embsim": float(np.log10(agreement))}, {"words": len(ids)})


def neighbour_counts(sentences: Sequence[Sentence], ids: Mapping[str, int]) -> Floats:
    """A row for each word of `ids`. The last column is for all other words."""
    counts = np.zeros((len(ids) + 1, len(ids) + 1))
    for pair, count in Counter(chain.from_iterable(map(pairwise, sentences))).items():
        counts[ids.get(pair[0], -1), ids.get(pair[1], -1)] += count
    return (counts + counts.T)[:-1]


def skip_gram(counts: Floats) -> torch.Tensor:
    """Word vectors, from the whole corpus at each step, so that no order or draw moves them."""
    words, contexts = counts.shape
    start = torch.tensor(np.random.RandomState(0).normal(0, 0.1, (words + contexts, _WIDTH)))
    weights, bias = start.requires_grad_(), start.new_zeros(contexts, requires_grad=True)
    shares = torch.tensor(counts / max(1, counts.sum()))
    optimiser = torch.optim.Adam([weights, bias], _RATE)
    for step in range(_STEPS):
        optimiser.param_groups[0]["lr"] = _RATE * (1 - step / _STEPS)
        logits = functional.linear(weights[:words], weights[words:], bias)
        torch.autograd.backward(-(shares * logits.log_softmax(1)).sum())
        optimiser.step()
        optimiser.zero_grad()
    return weights[:words].detach()


def _similarities(vectors: torch.Tensor) -> torch.Tensor:
    directions = functional.normalize(vectors, dim=1)
    return directions @ directions.T
