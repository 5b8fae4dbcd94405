from dataclasses import replace

import numpy as np
import pytest

from support import fitted, scenes, sentences
from textgen_bench import Split
from textgen_bench.toolkit import UNKNOWN
from tgbench_lm.kneser_ney import Quantiles


def test_kneser_ney_worked_by_hand():
    corpus = replace(scenes(), train=Split(sentences("a b", "a a")))
    model = fitted("ngram", corpus, order=2, discount=0.5, unknown_rate=0)
    # Five distinct bigrams end in a (2), b (1) and the end mark (2). Four symbols share the rest.
    a, b, end = ((count - 0.5) / 5 + 0.5 * 3 / 5 / 4 for count in (2, 1, 2))
    expected = (1.5 / 2 + 0.25 * a) * (0.5 / 3 + 0.5 * b) * (0.5 / 1 + 0.5 * end)
    (loss,) = model.negative_log_likelihood(Split(sentences("a b")))
    assert np.exp(-loss) == pytest.approx(expected)


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_every_context_gives_a_distribution(order):
    model = fitted("ngram", order=order)
    for sentence in scenes().test.sentences[:5]:
        for ngram in model._ngrams(model.vocabulary.encode(sentence)):
            probabilities = model._smoothed.distribution(ngram[:-1])
            assert probabilities.sum() == pytest.approx(1)
            assert probabilities.min() > 0


@pytest.mark.parametrize("temperature", [0.05, 0.7, 1, 4])
@pytest.mark.parametrize("order", [1, 3])
def test_the_shortcuts_agree_with_the_whole_distribution(order, temperature):
    model, shares = fitted("ngram", order=order), [*np.random.default_rng(0).random(20), 1e-12]
    quantile = Quantiles(model._smoothed, temperature)
    for sentence in scenes().test.sentences[:5]:
        for *context, word in model._ngrams(model.vocabulary.encode(sentence)):
            weights = model._smoothed.distribution(context := tuple(context))
            assert model._smoothed.probability(context, word) == weights[word]
            weights[UNKNOWN] = 0
            weights **= 1 / temperature
            expected = (weights / weights.sum()).cumsum().searchsorted(shares).tolist()
            assert [quantile(context, share) for share in shares] == expected
