from dataclasses import replace

import numpy as np
import pytest

from support import build, scenes, sentences
from textgen_bench import Evaluation, Posterior, Split


class Reciting:
    """Writes the given texts in turn, and keeps the latents that it was given."""

    def __init__(self, *texts):
        self.texts = texts

    def encode(self, split):
        return Posterior(np.full((len(split), 50), 7.0), np.full((len(split), 50), np.log(4)))

    def decode(self, latents, lengths):
        self.latents = latents
        return [self.texts[row % len(self.texts)] for row in range(len(latents))]

    def reconstruction_loss(self, split, latents):
        raise AssertionError


def measure(name, model, *valid, **options):
    evaluation = Evaluation(corpus=replace(scenes(), valid=Split(sentences(*valid))), model=model)
    return build("metrics", name, **options).measure(evaluation).scores


def test_reconstruction_bleu_pools_counts_against_each_sentences_own_source():
    model = Reciting("a b c d e", "a b x")
    scores = measure("reconstruction-bleu", model, "a b c d e", "x y z w")
    assert scores["reconstruction-bleu-2"] == pytest.approx(
        np.exp(1 - 9 / 8) * np.sqrt(6 / 8 * 4 / 6)
    )
    assert (model.latents == 7).all()


def test_neighbourhoods_are_scored_one_by_one_at_three_deviations():
    model = Reciting("a b", "a b", "c d", "e f")
    assert measure("neighbourhood", model, *["one"] * 20, neighbours=2) == pytest.approx(
        {
            "entropy/neighbours": (np.log(2) + np.log(4)) / 2,
            "distinct-1/neighbours": 0.75,
            "distinct-2/neighbours": 0.75,
        }
    )
    assert (model.latents.mean(), model.latents.std()) == pytest.approx((7, 6), rel=0.06)
