"""Training by maximum likelihood, for any network that gives each sentence's loss."""

from collections.abc import Callable, Iterator

from torch import Tensor, nn

from tgbench_neural.batching import Batch, Batcher
from tgbench_neural.loop import History
from tgbench_neural.optimiser import Optimiser, update
from tgbench_neural.options import NeuralOptions


class LikelihoodLearner:
    def __init__(
        self,
        network: nn.Module,
        loss: Callable[[Batch], Tensor],
        options: NeuralOptions,
        train: Batcher,
        valid: Batcher,
    ) -> None:
        self.network = network
        self.optimisers = [Optimiser(network.parameters(), options)]
        self._loss = loss
        self._options = options
        self._train = train
        self._valid = valid

    def train_epoch(self, history: History) -> Iterator[float]:
        options = self._options
        batches = self._train.for_training(options.batch_size, options.unknown_rate)
        for done, batch in enumerate(batches, 1):
            update(self._loss(batch).sum(), self.optimisers, options)
            yield done / len(batches)

    def validate(self, history: History) -> dict[str, float]:
        return {"loss": float(self._valid.per_sentence(self._loss).mean())}
