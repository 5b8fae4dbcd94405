"""A plain LSTM language model."""

from tgbench_autoregressive.parts.decoder import Decoder
from tgbench_autoregressive.parts.language_model import DecoderModel
from tgbench_autoregressive.parts.options import LanguageOptions


class LstmModel(DecoderModel[LanguageOptions, Decoder]):
    def build_decoder(self) -> Decoder:
        return Decoder(self.options, len(self.vocabulary))
