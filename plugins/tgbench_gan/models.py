"""The GANs as the harness sees them: a language model, and the one that it started from."""

import copy
import json
import math
from abc import abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Self

import safetensors.torch

from textgen_bench import FitReport, Training, TrainingData
from tgbench_gan.critic import Critic
from tgbench_gan.game import ROUNDS_PER_EPOCH, Data, Game, GeneratorT, OptionsT
from tgbench_gan.hierarchy import Hierarchy
from tgbench_gan.leaking import LeakganGame, LeakganPretraining
from tgbench_gan.options import GanOptions, LeakganOptions
from tgbench_gan.reinforced import MaliganGame, RankganGame, SeqganGame
from tgbench_gan.relaxed import GsganGame, TextganGame
from tgbench_gan.sentences import RealSentences
from tgbench_neural.decoder import Decoder
from tgbench_neural.language_model import LanguageModel
from tgbench_neural.likelihood import LikelihoodLearner
from tgbench_neural.loop import History, copy_weights, seed_torch, train
from tgbench_neural.options import NeuralOptions

_PRETRAINED = "pretrained.safetensors"


class Gan(LanguageModel[OptionsT, GeneratorT]):
    _pretrained: bytes

    @abstractmethod
    def pretrain(self, data: Data, training: Training, span: tuple[float, float]) -> History: ...

    @abstractmethod
    def new_game(self, data: Data) -> Game[Any, GeneratorT]: ...

    def fit(self, data: TrainingData, training: Training) -> FitReport:
        options = self.options
        self.start(data, training.seed)
        real = RealSentences(data.train, self.vocabulary, options.unknown_rate, self.device)
        examples = Data(real, self.batcher(data.train), self.batcher(data.valid))
        epochs = math.ceil(options.rounds / ROUNDS_PER_EPOCH)
        share = options.max_epochs / max(1, options.max_epochs + epochs)
        history = self.pretrain(examples, training, (0, share))
        self._pretrained = safetensors.torch.save(copy_weights(self.network))

        seed_torch(training.seed, "critic")
        schedule = options.model_copy(update={"max_epochs": epochs, "decay": 1})
        game = self.new_game(examples)
        history += train(game, schedule, training, "adversarial", (share, 1), keep_last=True)
        return FitReport(parameters=self.parameter_count, history=history)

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


class LstmGan(Gan[GanOptions, Decoder]):
    """Its generator is `lstm`, and is pre-trained just as that is trained."""

    game: ClassVar[type[Game[Any, Decoder]]]

    def build_network(self) -> Decoder:
        return Decoder(self.options, len(self.vocabulary))

    def pretrain(self, data: Data, training: Training, span: tuple[float, float]) -> History:
        def compute() -> bytes:
            learner = LikelihoodLearner(
                self.network, self._loss, self.options, data.train, data.valid
            )
            history = train(learner, self.options, training, span=span)
            return (
                json.dumps(history).encode()
                + b"\n"
                + safetensors.torch.save(copy_weights(self.network))
            )

        used = self.options.model_dump_json(include=set(NeuralOptions.model_fields))
        history, _, weights = training.shared(f"tgbench_gan {used}", compute).partition(b"\n")
        self.network.load_state_dict(safetensors.torch.load(weights))
        return list(json.loads(history))

    def new_game(self, data: Data) -> Game[Any, Decoder]:
        critic = Critic(self.options, len(self.vocabulary)).to(self.device)
        return self.game(self.network, critic, self.options, data)


class Seqgan(LstmGan):
    game = SeqganGame


class Maligan(LstmGan):
    game = MaliganGame


class Rankgan(LstmGan):
    game = RankganGame


class Textgan(LstmGan):
    game = TextganGame


class Gsgan(LstmGan):
    game = GsganGame


class Leakgan(Gan[LeakganOptions, Hierarchy]):
    def build_network(self) -> Hierarchy:
        return Hierarchy(self.options, len(self.vocabulary))

    def pretrain(self, data: Data, training: Training, span: tuple[float, float]) -> History:
        return train(LeakganPretraining(self.new_game(data)), self.options, training, span=span)

    def new_game(self, data: Data) -> LeakganGame:
        return LeakganGame(self.network, self.network.critic, self.options, data)
