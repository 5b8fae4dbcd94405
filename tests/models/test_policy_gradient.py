"""A case so small that every text can be listed, so each expectation here is exact."""

from dataclasses import replace
from functools import cache
from itertools import pairwise, product

import numpy as np
import pytest
import torch

import textgen_bench as tgb
from support import fitted, scenes
from tgbench_gan.options import RolloutOptions
from tgbench_gan.reinforced import handed_out, policy_loss
from tgbench_gan.sentences import word_losses, write

WORDS, LENGTH = "abcd", 4
EVERY = tgb.Split(list(product(WORDS, repeat=LENGTH)))
# The oracle starts anywhere, and then goes to the next letter 85% of the time.
CHANCES = np.array(
    [
        np.prod([0.85 if x + y in "abcda" else 0.05 for x, y in pairwise(text)]) / 4
        for text in EVERY.sentences
    ]
)


@cache
def corpus():
    drawn = np.random.default_rng(0).choice(len(EVERY), 400, p=CHANCES)
    texts = [EVERY.sentences[index] for index in drawn]
    return replace(scenes(), train=tgb.Split(texts[:300]), valid=tgb.Split(texts[300:]))


def oracle_nll(model):
    chances = np.exp(-model.negative_log_likelihood(EVERY))
    return -np.average(np.log(CHANCES), weights=chances) / LENGTH


@pytest.mark.parametrize("name", ["seqgan", "maligan", "rankgan", "leakgan"])
def test_rewards_lower_the_oracles_loss_and_shuffled_rewards_do_not(name):
    options = {"fixed_length": True, "max_epochs": 1, "learning_rate": 0.01, "rounds": 40}
    options |= {"generator_rate": 0.005, "critic_rate": 0.01, "critic_warmup": 30}
    options |= {"adversarial_batch": 32, "critic_steps": 1}

    def gain(shuffled):
        model = fitted(name, corpus(), shuffled_rewards=shuffled, **options)
        return oracle_nll(model.pretrained()) - oracle_nll(model)

    real, shuffled = gain(False), gain(True)
    assert real > 0.2 and shuffled < 0.1


def test_the_policy_gradient_is_on_average_that_of_the_expected_reward():
    generator = fitted("seqgan", corpus(), max_epochs=1, rounds=0).network
    steps, count, symbols = 3, 20_000, generator.embedding.num_embeddings

    def reward(words):
        return (words == 2).sum(0) + 2.0 * (words[0] == words[:2].max(0).values) * (words[0] > 3)

    # Sentences of every length up to three, each filled up with end marks.
    rows = product(range(symbols), repeat=steps)
    every = torch.tensor([r for r in rows if not any(b and not a for a, b in pairwise(r))]).T
    expected = (-word_losses(generator, every).sum(0)).exp() @ reward(every)
    torch.manual_seed(0)
    loss = policy_loss(generator, write(generator, count, steps), RolloutOptions(), reward)
    exact, estimate = (
        torch.cat([g.flatten() for g in torch.autograd.grad(each, [*generator.parameters()])])
        for each in (expected, -loss / count)
    )
    assert (estimate - exact).norm() < 0.05 * exact.norm()


def test_the_control_keeps_each_steps_rewards_among_the_sentences_that_reach_it():
    torch.manual_seed(0)
    words, values = torch.tensor([[2, 0] * 20, [3, 0] * 20]), torch.rand(2, 40)
    dealt = handed_out(values, words, RolloutOptions(shuffled_rewards=True))
    for chosen in (np.s_[0], np.s_[1, ::2]):
        assert (dealt[chosen] != values[chosen]).float().mean() > 0.7
        assert dealt[chosen].sort().values.equal(values[chosen].sort().values)
