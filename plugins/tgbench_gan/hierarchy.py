"""LeakGAN's generator: a manager that reads the critic's features, and a worker that writes."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from textgen_bench.toolkit import BOUNDARY, Decoder, Given, State, WordSoftmax
from tgbench_gan.critic import CONTEXT, CnnCritic
from tgbench_gan.options import LeakganOptions


class Plan(NamedTuple):
    features: Tensor
    """The softmax's rows."""
    leaked: Tensor
    """The critic's features of the words so far, time by sentence by feature."""
    goals: Tensor
    """The direction in which the manager wants those to move."""
    state: State


class Hierarchy(Decoder):
    def __init__(self, options: LeakganOptions, words: int) -> None:
        super().__init__()
        hidden = options.hidden_size
        self.word_dropout, self.horizon = options.word_dropout, options.horizon
        self.critic = CnnCritic(options, words)
        self.manager = nn.LSTM(self.critic.width, hidden)
        self.goal = nn.Linear(hidden, self.critic.width)
        self.goal_embedding = nn.Linear(self.critic.width, options.goal_size, bias=False)
        self.embedding = nn.Embedding(words, options.embedding_size)
        self.worker = nn.LSTM(options.embedding_size, hidden)
        self.actions = nn.Linear(hidden, hidden * options.goal_size)
        self.dropout = nn.Dropout(options.dropout)
        tied_to = self.embedding if options.tied else None
        self.softmax = WordSoftmax(hidden, words, options.shortlist, tied_to=tied_to)
        # Both LSTMs' hidden and cell states, the features, and the goals that still hold.
        self._kept = [*[hidden] * 4, self.critic.width, (self.horizon - 1) * options.goal_size]

    def features(
        self, inputs: Tensor, given: Given, start: int, state: State
    ) -> tuple[Tensor, State]:
        plan = self.plan(inputs, state)
        return plan.features, plan.state

    def plan(self, inputs: Tensor, state: State = None) -> Plan:
        """The state is one row of numbers for each sentence, and its last words."""
        steps, size = inputs.shape
        numbers, context = state or (
            self.goal.weight.new_zeros(1, size, sum(self._kept)),
            inputs.new_full((CONTEXT, size), BOUNDARY),
        )
        *lstms, earlier, held = (part.contiguous() for part in torch.split(numbers, self._kept, 2))
        words = torch.cat([context, inputs])
        with torch.no_grad():
            leaked = self.critic.filtered(self.critic.embedding(words)).maximum(earlier)
            for step in range(1, steps):  # cummax also finds indices, and is far slower.
                leaked[step] = leaked[step].maximum(leaked[step - 1])

        managed, manager = self.manager(leaked, (lstms[0], lstms[1]))
        goals = functional.normalize(self.goal(managed), dim=2)
        # The manager answers for its goals alone, so the worker's loss does not reach it.
        embedded = self.goal_embedding(goals.detach())
        held = held.view(size, self.horizon - 1, embedded.shape[2]).transpose(0, 1)
        recent = torch.cat([held, embedded])
        wanted = functional.normalize(recent.unfold(0, self.horizon, 1).sum(3), dim=2)

        worked, worker = self.worker(self.dropout(self.embedding(inputs)), (lstms[2], lstms[3]))
        # The paper's matrix has a row for every word. Here the softmax's weights supply those.
        actions = self.actions(self.dropout(worked)).unflatten(2, (wanted.shape[2], -1))
        features = (actions * wanted.unsqueeze(3)).sum(2)
        held = recent[steps:].transpose(0, 1).flatten(1)[None]
        numbers = torch.cat([*manager, *worker, leaked[-1:], held], dim=2)
        return Plan(features.flatten(0, 1), leaked, goals, (numbers, words[-CONTEXT:]))
