"""The GANs as the harness sees them: a language model, and the one that it started from."""

import copy
import json
import math
from abc import abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Self

import safetensors.torch

from textgen_bench import Training, TrainingData
from textgen_bench.toolkit import (
    Completing,
    History,
    LanguageModel,
    LanguageOptions,
    LstmDecoder,
    seed_torch,
    train,
)
from tgbench_gan.critic import CnnCritic, Critic, LstmCritic
from tgbench_gan.game import ROUNDS_PER_EPOCH, Data, Game, GeneratorT, OptionsT
from tgbench_gan.hierarchy import Hierarchy
from tgbench_gan.leakgan import LeakganGame, LeakganPretraining
from tgbench_gan.memory import RelationalMemory
from tgbench_gan.options import (
    GanOptions,
    GsganOptions,
    LeakganOptions,
    RelganOptions,
)
from tgbench_gan.reinforced import MaliganGame, RankganGame, SeqganGame
from tgbench_gan.relativistic import RelganGame
from tgbench_gan.relaxed import GsganGame, TextganGame
from tgbench_gan.sentences import RealSentences, steps_for

_PRETRAINED = "pretrained.safetensors"


class Gan(LanguageModel[OptionsT, GeneratorT], Completing):
    generator_options: ClassVar[tuple[str, ...]] = ()
    """Those that shape its generator, and that `lstm` lacks."""
    sample_labelled = None  # type: ignore[assignment]
    """Its critic knows no classes, so it is no `LabelSampler`."""
    _pretrained: bytes

    @abstractmethod
    def new_game(self, data: Data) -> Game[Any, GeneratorT]: ...

    def pretrain(
        self, data: TrainingData, training: Training, span: tuple[float, float]
    ) -> History:
        """By maximum likelihood, once for all the GANs that have this generator."""

        def compute() -> bytes:
            history = train(self.learner(data), self.options, training, span=span)
            return json.dumps(history).encode() + b"\n" + self.weights()

        # Stored stages are found by this key, so it keeps its spelling.
        names = {*LanguageOptions.model_fields, *self.generator_options}
        key = f"tgbench_gan {self.options.model_dump_json(include=names)}"
        history, _, weights = training.shared(key, compute).partition(b"\n")
        self.network.load_state_dict(safetensors.torch.load(weights))
        return list(json.loads(history))

    def examples(self, data: TrainingData) -> Data:
        options, vocabulary = self.options, self.vocabulary
        steps = steps_for(data.train, options.fixed_length)
        return Data(
            real=RealSentences(data.train, vocabulary, steps, options.unknown_rate, self.device),
            held_out=RealSentences(data.valid, vocabulary, steps, 0, self.device),
            train=self.batcher(data.train),
            valid=self.batcher(data.valid),
        )

    def train_network(self, data: TrainingData, training: Training) -> History:
        options = self.options
        epochs = math.ceil(options.rounds / ROUNDS_PER_EPOCH)
        share = options.max_epochs / max(1, options.max_epochs + epochs)
        history = self.pretrain(data, training, (0, share))
        self._pretrained = self.weights()

        seed_torch(training.seed, "critic")
        schedule = options.model_copy(update={"max_epochs": epochs, "decay": 1, "averaging": 0})
        game = self.new_game(self.examples(data))
        return history + train(game, schedule, training, "adversarial", (share, 1), keep_last=True)

    def pretrained(self) -> Self:
        earlier = copy.deepcopy(self)
        earlier.network.load_state_dict(safetensors.torch.load(self._pretrained))
        return earlier

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / _PRETRAINED).write_bytes(self._pretrained)

    def load(self, folder: Path) -> None:
        super().load(folder)
        self._pretrained = (folder / _PRETRAINED).read_bytes()


class LstmGan(Gan[OptionsT, LstmDecoder]):
    """Its generator is `lstm`, and is pre-trained just as that is trained."""

    game: ClassVar[type[Game[Any, LstmDecoder]]]

    def build_network(self) -> LstmDecoder:
        return LstmDecoder(self.options, len(self.vocabulary))

    def build_critic(self) -> Critic:
        return CnnCritic(self.options, len(self.vocabulary))

    def new_game(self, data: Data) -> Game[Any, LstmDecoder]:
        return self.game(self.network, self.build_critic().to(self.device), self.options, data)


class Seqgan(LstmGan[GanOptions]):
    game = SeqganGame


class Maligan(LstmGan[GanOptions]):
    game = MaliganGame


class Rankgan(LstmGan[GanOptions]):
    game = RankganGame


class Textgan(LstmGan[GanOptions]):
    game = TextganGame


class Gsgan(LstmGan[GsganOptions]):
    game = GsganGame

    def build_critic(self) -> Critic:
        options, size = self.options, self.options.critic_lstm_size
        critic = LstmCritic(options, len(self.vocabulary), size) if size else super().build_critic()
        critic.reads_filling = options.reads_filling
        return critic


class Leakgan(Gan[LeakganOptions, Hierarchy]):
    def build_network(self) -> Hierarchy:
        return Hierarchy(self.options, len(self.vocabulary))

    def pretrain(
        self, data: TrainingData, training: Training, span: tuple[float, float]
    ) -> History:
        learner = LeakganPretraining(self.new_game(self.examples(data)))
        return train(learner, self.options, training, span=span)

    def new_game(self, data: Data) -> LeakganGame:
        return LeakganGame(self.network, self.network.critic, self.options, data)


class Relgan(Gan[RelganOptions, RelationalMemory]):
    generator_options = ("slots", "heads")

    def build_network(self) -> RelationalMemory:
        return RelationalMemory(self.options, len(self.vocabulary))

    def new_game(self, data: Data) -> RelganGame:
        critic = CnnCritic(self.options, len(self.vocabulary), self.options.representations)
        return RelganGame(self.network, critic.to(self.device), self.options, data)
