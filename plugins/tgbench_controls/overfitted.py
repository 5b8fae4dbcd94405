"""A model that is trained far too long, and sampled a little hot so that few samples are copies."""

from torch import Tensor, nn

from textgen_bench import FitReport, Training, TrainingData, toolkit

_WIDTH, _HEAT = 128, 1.08
_State = tuple[Tensor, Tensor]


class Network(nn.Module):
    def __init__(self, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, _WIDTH)
        self.lstm = nn.LSTM(_WIDTH, _WIDTH)
        self.output = nn.Linear(_WIDTH, words)

    def forward(self, ids: Tensor, state: _State | None) -> tuple[Tensor, _State]:
        outputs, after = self.lstm(self.embedding(ids), state)
        return self.output(outputs) / (1 if self.training else _HEAT), after


class Overfitted(toolkit.LanguageModel[toolkit.TrainingOptions, Network]):
    def build_network(self) -> Network:
        return Network(len(self.vocabulary))

    def fit(self, data: TrainingData, training: Training) -> FitReport:
        self.start(data, training.seed)
        history = toolkit.train(self.learner(data), self.options, training, keep_last=True)
        return FitReport(parameters=self.parameter_count, history=history)
