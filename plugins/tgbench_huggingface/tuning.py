"""Fine-tuning, by the loop that trains the other neural models."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from textgen_bench import Training, toolkit
from tgbench_huggingface import PretrainedOptions
from tgbench_huggingface.prompting import Ids

_IGNORED = -100
_CAUSAL_RATE, _ENCODER_DECODER_RATE = 5e-5, 3e-4
_BATCHES_SORTED_TOGETHER = 16


class Lesson(NamedTuple):
    prompt: Ids
    target: Ids


def fine_tune(
    network: Any,
    train: Sequence[Lesson],
    valid: Sequence[Lesson],
    options: PretrainedOptions,
    training: Training,
) -> list[dict[str, float]]:
    usual = _ENCODER_DECODER_RATE if network.config.is_encoder_decoder else _CAUSAL_RATE
    settings = toolkit.TrainingOptions.model_validate(
        {
            "learning_rate": options.learning_rate or usual,
            "batch_size": options.batch_size,
            "max_epochs": options.epochs,
            "halve_after": 0,
        }
    )
    return toolkit.train(_Learner(network, settings, train, valid), settings, training)


def padded(rows: Sequence[Ids], *, left: bool = False) -> Tensor:
    """The padding is below 0. Many tokenisers have no mark for it."""
    width = max(map(len, rows))
    gaps = ([_IGNORED] * (width - len(row)) for row in rows)
    return torch.tensor(
        [gap + row if left else row + gap for gap, row in zip(gaps, rows, strict=True)]
    )


def losses(network: Any, lessons: Sequence[Lesson]) -> Tensor:
    """Nats of each target. Neither prompts nor padding count."""
    if network.config.is_encoder_decoder:
        inputs = [prompt for prompt, _ in lessons]
        labels = [target for _, target in lessons]
    else:
        inputs = [prompt + target[:-1] for prompt, target in lessons]
        labels = [[_IGNORED] * (len(prompt) - 1) + target for prompt, target in lessons]
    ids, labelled = padded(inputs).to(network.device), padded(labels).to(network.device)
    # An encoder-decoder makes its decoder's inputs of the labels.
    given = {"labels": labelled} if network.config.is_encoder_decoder else {}
    output = network(input_ids=ids.clamp(min=0), attention_mask=ids >= 0, use_cache=False, **given)
    each = cross_entropy(output.logits.flatten(0, 1).float(), labelled.flatten(), reduction="none")
    return each.view_as(labelled).sum(dim=1)


class _Learner:
    def __init__(
        self,
        network: Any,
        options: toolkit.TrainingOptions,
        train: Sequence[Lesson],
        valid: Sequence[Lesson],
    ) -> None:
        self.network = network
        self.optimisers = [toolkit.Optimiser(network.parameters(), options)]
        self._size = options.batch_size
        self._train = train
        self._valid = valid

    def train_epoch(self, history: list[dict[str, float]]) -> Iterator[float]:
        batches = self._batches([self._train[i] for i in torch.randperm(len(self._train)).tolist()])
        for done, index in enumerate(torch.randperm(len(batches)).tolist(), 1):
            self.optimisers[0].descend(losses(self.network, batches[index]).sum())
            yield done / len(batches)

    @torch.no_grad()
    def validate(self, history: list[dict[str, float]]) -> dict[str, float]:
        total = sum(float(losses(self.network, each).sum()) for each in self._batches(self._valid))
        return {"loss": total / len(self._valid)}

    def _batches(self, lessons: Sequence[Lesson]) -> list[list[Lesson]]:
        """Of like lengths, so that little time goes on padding."""
        batches, span = [], self._size * _BATCHES_SORTED_TOGETHER
        for first in range(0, len(lessons), span):
            pool = sorted(lessons[first : first + span], key=lambda each: sum(map(len, each)))
            batches += [pool[i : i + self._size] for i in range(0, len(pool), self._size)]
        return batches
