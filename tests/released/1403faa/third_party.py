"""A stranger's plugin, from the manual: two toolkit models, a dataset with documents, a metric."""

from itertools import product

import numpy as np
import torch
from torch import nn
from torch.nn import functional

import textgen_bench as tgb
from textgen_bench import toolkit

TGBENCH_API = 1


class Options(toolkit.TrainingOptions):
    width: int = 6
    max_epochs: int = 2


class Network(nn.Module):
    def __init__(self, words, width):
        super().__init__()
        self.embedding = nn.Embedding(words, width)
        self.gru = nn.GRU(width, width)
        self.output = nn.Linear(width, words)

    def forward(self, ids, state):
        outputs, state = self.gru(self.embedding(ids), state)
        return self.output(outputs), state


class Gru(toolkit.LanguageModel):
    def build_network(self):
        return Network(len(self.vocabulary), self.options.width)


class Slots(toolkit.TorchModel):
    """Each position has a distribution of its own, so it needs its own loss and sampler."""

    def build_network(self):
        return nn.Embedding(self.longest + 1, len(self.vocabulary))

    def loss(self, batch: toolkit.Batch):
        places = torch.arange(len(batch.targets)).clamp(max=self.longest)
        logits = self.network(places)[:, :, None].expand(-1, -1, batch.size)
        return batch.total(functional.cross_entropy(logits, batch.targets, reduction="none"))

    def negative_log_likelihood(self, split):
        return self.batcher(split).per_sentence(self.loss)

    def sample(self, count, seed, decoding):
        generator = torch.Generator().manual_seed(seed)
        rows = (row.repeat(count, 1) for row in self.network.weight.detach())
        ids = torch.stack([toolkit.choose_words(row, decoding, generator) for row in rows], 1)
        return [self.vocabulary.text([*each, toolkit.BOUNDARY]) for each in ids.tolist()]


WEATHER = ["rain", "snow", "fog", "hail"]
PLACES = ["the coast", "the hills", "the “far” islands"]


class Forecasts(tgb.Dataset[tgb.Options]):
    def load(self) -> tgb.Texts:
        parts = (["Light", "Heavy", "Patchy"], WEATHER, ["will reach", "won't cross"], PLACES)
        pairs = list(product(WEATHER, PLACES))
        collection = tgb.Collection(
            documents={f"{what} {where}": f"Some {what} over {where}." for what, where in pairs},
            queries={what: f"Where is {what}?" for what in WEATHER},
            judgments={what: {f"{what} {where}": 1 for where in PLACES} for what in WEATHER},
        )
        train = [" ".join(each) + "." for each in product(*parts)]
        return tgb.Texts(train=train, valid=0.1, test=0.1, collection=collection)


class Wordiness(tgb.Metric[tgb.Options]):
    def measure(self, evaluation: tgb.Evaluation) -> tgb.Measurement:
        (real,) = evaluation.cached("mean", lambda: [float(np.mean([*map(len, evaluation.real)]))])
        if not evaluation.samples:
            raise tgb.NotApplicableError("there are no samples")
        own = float(np.mean([len(sample) for sample in evaluation.samples]))
        return tgb.Measurement({"wordiness": own / real}, {"unit": "tokens"})


@tgb.hookimpl
def tgbench_models():
    return [
        tgb.ModelSpec(name="gru", load=Gru, options=Options, revision=1),
        tgb.ModelSpec(name="slots", load=Slots, options=Options, revision=1),
    ]


@tgb.hookimpl
def tgbench_datasets():
    spec = tgb.DatasetSpec(
        name="forecasts",
        load=Forecasts,
        tasks=["generation", "retrieval"],
        tokeniser="words",
        prompts=["Heavy fog over the hills.", "Some rain will cross the coast."],
        revision=1,
    )
    return [spec]


@tgb.hookimpl
def tgbench_metrics():
    spec = tgb.MetricSpec(
        name="wordiness",
        load=Wordiness,
        scores={"wordiness": "real"},
        meanings={"wordiness": "A sample's length over a real text's."},
        limits={"wordiness": (0, 1000)},
        revision=1,
    )
    return [spec]
