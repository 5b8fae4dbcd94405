"""What models in torch do alike: a vocabulary, training, saving and loading."""

import json
import os
from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import safetensors.torch
import torch
from torch import Tensor, nn

from textgen_bench import (
    FitReport,
    LabelSampler,
    Model,
    Split,
    TgbenchError,
    Training,
    TrainingData,
)
from textgen_bench.toolkit._batching import Batch, Batcher
from textgen_bench.toolkit._decoder_options import DecoderOptions
from textgen_bench.toolkit._likelihood import LikelihoodLearner
from textgen_bench.toolkit._loop import History, Learner, copy_weights, seed_torch, train
from textgen_bench.toolkit._options import TrainingOptions
from textgen_bench.toolkit._spelling import Characters
from textgen_bench.toolkit._vocabulary import Vocabulary

OptionsT = TypeVar("OptionsT", bound=TrainingOptions)
NetworkT = TypeVar("NetworkT", bound=nn.Module)

_EMBEDDING_RANGE = 0.1


class TorchModel(Model[OptionsT], Generic[OptionsT, NetworkT]):
    """Write `build_network` and `loss`, and get `fit`, `save` and `load`.

    Add the methods of each capability that the model has, such as `sample`.
    """

    vocabulary_type: ClassVar[type[Vocabulary]] = Vocabulary
    """With `Characters` or `Subwords`, the model `spells_every_word`."""
    counts: dict[str, dict[str, int]]
    """What `count` found in the training data. It is saved with the weights."""
    vocabulary: Vocabulary
    network: NetworkT
    """On the model's device, and in evaluation mode except while it trains."""

    def __init_subclass__(cls, **arguments: Any) -> None:
        super().__init_subclass__(**arguments)
        if issubclass(cls.vocabulary_type, Characters):
            cls.spells_every_word = True
            # Beam search takes one id for each word, so such a model is no `Completer`.
            cls.complete = None  # type: ignore[attr-defined]

    @classmethod
    def can_use_gpu(cls) -> bool:
        return torch.cuda.is_available()

    @abstractmethod
    def build_network(self) -> NetworkT:
        """An untrained network, sized by `options`, `vocabulary` and `counts`."""

    def loss(self, batch: Batch) -> Tensor:
        """Nats for each sentence. Training lowers it, and validation keeps its best epoch."""
        raise NotImplementedError(f"{type(self).__name__} must define `loss`, or else `learner`.")

    def learner(self, data: TrainingData) -> Learner:
        """Override it where an epoch is more than steps down `loss`."""
        batchers = self.batcher(data.train), self.batcher(data.valid)
        return LikelihoodLearner(self.network, self.loss, self.options, *batchers)

    def count(self, data: TrainingData) -> dict[str, dict[str, int]]:
        """How often each word and each length occurs. Add what else fixes the network's shape."""
        words = self.vocabulary_type.learn(data.word_counts)
        encode = self.vocabulary_type(words).encode
        lengths = Counter(str(len(encode(sentence)) - 2) for sentence in data.train.sentences)
        counts = {"words": words, "lengths": dict(lengths)}
        if data.train.labels and isinstance(self, LabelSampler):
            counts["labels"] = dict(Counter(data.train.labels))
        return counts

    @property
    def lengths(self) -> dict[int, int]:
        """How many training sentences have each length, in ids."""
        return {int(length): count for length, count in self.counts["lengths"].items()}

    @property
    def longest(self) -> int:
        return max(self.lengths)

    @property
    def parameter_count(self) -> int:
        return sum(parameter.numel() for parameter in self.network.parameters())

    def batcher(self, split: Split) -> Batcher:
        return Batcher(split.sentences, self.vocabulary, self.device, split.labels)

    def start(self, data: TrainingData, seed: int) -> None:
        """Build an untrained network for `data`. A `fit` of your own begins with this."""
        if not isinstance(self.options, TrainingOptions):
            raise TgbenchError(
                f"{type(self).__name__} has no options for training. "
                "Give its ModelSpec `options=toolkit.TrainingOptions`, or a subclass of that."
            )
        seed_torch(seed, "weights")
        self._build(self.count(data))
        if isinstance(self.options, DecoderOptions):
            _initialise(self.network, self.options)

    def train_network(self, data: TrainingData, training: Training) -> History:
        """Override it to call `train` once for each of several stages."""
        return train(self.learner(data), self.options, training)

    def fit(self, data: TrainingData, training: Training) -> FitReport:
        self.start(data, training.seed)
        history = self.train_network(data, training)
        return FitReport(parameters=self.parameter_count, history=history)

    def weights(self) -> bytes:
        """The network as it stands, in the safetensors format."""
        # Copies, because cuDNN keeps an LSTM's weights in one buffer, which safetensors refuses.
        return safetensors.torch.save(copy_weights(self.network))

    def save(self, folder: Path) -> None:
        (folder / "counts.json").write_text(json.dumps(self.counts), "utf-8")
        (folder / "weights.safetensors").write_bytes(self.weights())

    def load(self, folder: Path) -> None:
        self._build(json.loads((folder / "counts.json").read_bytes()))
        self.network.load_state_dict(safetensors.torch.load_file(folder / "weights.safetensors"))

    def _label_ids(self, labels: Sequence[str]) -> Tensor:
        return torch.tensor(self.vocabulary.label_ids(labels), device=self.device)

    def _build(self, counts: dict[str, dict[str, int]]) -> None:
        if self.device == "cuda":
            _make_gpu_repeatable()
        self.counts = counts
        self.vocabulary = self.vocabulary_type(counts["words"], counts.get("labels", ()))
        self.network = self.build_network().to(self.device).eval()


def _make_gpu_repeatable() -> None:
    """What torch's notes on reproducibility ask for, before the process first uses cuBLAS."""
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.backends.cudnn.benchmark = False
    # By default cuDNN's recurrent layers round their inputs to 10 bits of mantissa.
    torch.backends.cudnn.allow_tf32 = False
    # A plugin's own network may need an operation that has no repeatable form.
    torch.use_deterministic_algorithms(True, warn_only=True)


@torch.no_grad()
def _initialise(network: nn.Module, options: DecoderOptions) -> None:
    for module in network.modules():
        for name, parameter in module.named_parameters(recurse=False):
            if options.init_range is not None:
                limit = _EMBEDDING_RANGE if isinstance(module, nn.Embedding) else options.init_range
                nn.init.uniform_(parameter, -limit, limit)
            if isinstance(module, nn.LSTM) and name.startswith("bias_ih"):
                _input, forget, _cell, _output = parameter.chunk(4)
                forget += options.forget_bias
