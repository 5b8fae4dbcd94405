"""What every neural model does alike: its vocabulary, its lengths, and saving and loading."""

import json
from abc import abstractmethod
from collections import Counter
from pathlib import Path
from typing import Generic, TypeVar

import safetensors.torch
import torch
from pydantic import BaseModel
from torch import nn

from textgen_bench import Model, Split, TrainingData
from tgbench_neural.batching import Batcher
from tgbench_neural.loop import copy_weights, seed_torch
from tgbench_neural.optimiser import initialise
from tgbench_neural.options import NeuralOptions
from tgbench_neural.vocabulary import Vocabulary

OptionsT = TypeVar("OptionsT", bound=NeuralOptions)
NetworkT = TypeVar("NetworkT", bound=nn.Module)


class Counts(BaseModel):
    """The facts about the training data that fix a network's shape."""

    words: dict[str, int]
    tags: dict[str, int]
    lengths: dict[int, int]
    source_words: dict[str, int] = {}


class NeuralModel(Model[OptionsT], Generic[OptionsT, NetworkT]):
    counts: Counts
    vocabulary: Vocabulary
    network: NetworkT

    @classmethod
    def can_use_gpu(cls) -> bool:
        return torch.cuda.is_available()

    @abstractmethod
    def build_network(self) -> NetworkT: ...

    @property
    def longest(self) -> int:
        return max(self.counts.lengths)

    @property
    def parameter_count(self) -> int:
        return sum(parameter.numel() for parameter in self.network.parameters())

    def start(self, data: TrainingData, seed: int) -> None:
        """Build an untrained network for `data`."""
        seed_torch(seed, "weights")
        self._build(self.count(data))
        initialise(self.network, self.options)

    def count(self, data: TrainingData) -> Counts:
        return Counts(
            words=dict(data.word_counts),
            tags=Vocabulary.of(data.train.tags or ()).counts,
            lengths=Counter(map(len, data.train.sentences)),
        )

    def batcher(self, split: Split) -> Batcher:
        return Batcher(split.sentences, self.vocabulary, self.device)

    def save(self, folder: Path) -> None:
        (folder / "counts.json").write_text(json.dumps(self.counts.model_dump()), "utf-8")
        # Copies, because cuDNN keeps an LSTM's weights in one buffer, which safetensors refuses.
        weights = copy_weights(self.network)
        (folder / "weights.safetensors").write_bytes(safetensors.torch.save(weights))

    def load(self, folder: Path) -> None:
        self._build(Counts.model_validate_json((folder / "counts.json").read_bytes()))
        self.network.load_state_dict(safetensors.torch.load_file(folder / "weights.safetensors"))

    def _build(self, counts: Counts) -> None:
        self.counts = counts
        self.vocabulary = Vocabulary(counts.words)
        self.network = self.build_network().to(self.device).eval()
