"""The rewards of one SeqGAN step on COCO: 64 sentences, with 16 roll-outs of each prefix."""

import pytest
import torch

from support import MemoryTraining, build, load_corpus
from tgbench_gan.critic import CnnCritic
from tgbench_gan.reinforced import action_values
from tgbench_gan.sentences import steps_for, write

pytestmark = pytest.mark.benchmark(group="roll-outs")

SENTENCES, ROLLOUTS = 64, 16


@pytest.fixture(scope="module")
def players(real_data):
    corpus, model = load_corpus("coco"), build("models", "seqgan", "cpu", max_epochs=2, rounds=0)
    model.fit(corpus, MemoryTraining())
    steps = steps_for(corpus.train)
    critic = CnnCritic(model.options, len(model.vocabulary)).eval()
    return model.network, critic, write(model.network, SENTENCES, steps)


def test_tgbench(benchmark, players):
    generator, critic, words = players
    values = benchmark.pedantic(
        action_values, [generator, words, ROLLOUTS, critic.belief], rounds=5
    )
    assert values.isfinite().all()


def test_plain_loop(benchmark, players):
    """A batch for each prefix length and roll-out. It has our two-level draws, and stops early."""
    generator, critic, words = players

    def completed(known):
        written = list(words[:known])
        inputs, state = torch.cat([0 * words[:1], words[:known]]), None
        while len(written) < len(words) and written[-1].any():
            outputs, state = generator.lstm(generator.embedding(inputs), state)
            written.append(generator.softmax.draw(outputs[-1]) * (written[-1] != 0))
            inputs = written[-1][None]
        return torch.stack(written)

    @torch.no_grad()
    def values():
        return [
            sum(critic.belief(completed(known)) for _ in range(ROLLOUTS)) / ROLLOUTS
            for known in range(1, len(words) + 1)
        ]

    assert torch.stack(benchmark.pedantic(values, rounds=3)).isfinite().all()
