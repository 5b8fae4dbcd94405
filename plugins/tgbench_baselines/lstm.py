"""A plain LSTM language model."""

from tgbench_neural.decoder import Decoder
from tgbench_neural.language_model import LanguageModel
from tgbench_neural.options import NeuralOptions


class LstmModel(LanguageModel[NeuralOptions, Decoder]):
    def build_network(self) -> Decoder:
        return Decoder(self.options, len(self.vocabulary))
