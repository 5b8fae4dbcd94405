"""One pass of inner steps over the COCO training captions, at the sizes of the `cpu` preset."""

import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from support import build, load_corpus
from textgen_bench.toolkit.vae import JointUpdates

pytestmark = pytest.mark.benchmark(group="aggressive inner steps")

PADDING = -100


@pytest.fixture(scope="module")
def corpus(real_data):
    return load_corpus("coco")


@pytest.fixture
def model(corpus):
    model = build("models", "aggressive-vae", "cpu")
    model.start(corpus, 0)
    return model


def test_tgbench(benchmark, corpus, model):
    batcher = model.batcher(corpus.train)
    learner = JointUpdates(model.network.train(), model.options, batcher, batcher)
    batches = batcher.for_training(model.options.batch_size, 0.5)

    def epoch():
        return [learner.step(batch, 1.0, learner.encoder) for batch in batches]

    assert torch.stack(benchmark.pedantic(epoch, rounds=3)).isfinite().all()


class PlainVae(nn.Module):
    def __init__(self, words, options):
        super().__init__()
        embedding, hidden, latent = options.embedding_size, options.hidden_size, options.latent_size
        self.encoder = nn.ModuleList(
            [
                nn.Embedding(words, embedding),
                nn.LSTM(embedding, hidden),
                nn.Linear(hidden, 2 * latent),
            ]
        )
        self.embedding, self.first = nn.Embedding(words, embedding), nn.Linear(latent, hidden)
        self.lstm, self.output = nn.LSTM(embedding + latent, hidden), nn.Linear(hidden, words)
        self.dropout = nn.Dropout(options.dropout)

    def forward(self, padded):
        embed, read, project = self.encoder
        ids, last = padded.clamp(min=0), (padded != PADDING).sum(0) - 2
        states = read(embed(ids[1:]))[0][last, torch.arange(len(last))]
        mean, log_variance = project(states).chunk(2, dim=1)
        z = mean + (log_variance / 2).exp() * torch.randn_like(mean)
        cell = self.first(z).unsqueeze(0)
        inputs = [self.dropout(self.embedding(ids[:-1])), z.expand(len(ids) - 1, -1, -1)]
        logits = self.output(self.dropout(self.lstm(torch.cat(inputs, 2), (cell.tanh(), cell))[0]))
        words = functional.cross_entropy(
            logits.flatten(0, 1), padded[1:].flatten(), reduction="sum"
        )
        return (words + (mean**2 + log_variance.exp() - log_variance - 1).sum() / 2) / len(last)


def test_plain_loop(benchmark, corpus, model):
    """Padded batches, a full softmax and a full backward pass."""
    options, network = model.options, PlainVae(len(model.vocabulary), model.options)
    optimiser = torch.optim.Adam(network.encoder.parameters(), options.learning_rate)
    ids = [torch.tensor(model.vocabulary.encode(sentence)) for sentence in corpus.train.sentences]
    batches = [
        pad_sequence([ids[row] for row in rows], padding_value=PADDING)
        for rows in torch.randperm(len(ids)).split(options.batch_size)
    ]

    def step(batch):
        network.zero_grad()
        loss = network(batch)
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), options.clip_norm)
        optimiser.step()
        return loss.detach()

    losses = benchmark.pedantic(lambda: [step(batch) for batch in batches], rounds=3)
    assert torch.stack(losses).isfinite().all()
