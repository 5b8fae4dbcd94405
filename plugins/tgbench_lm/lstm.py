"""A plain LSTM language model."""

from textgen_bench.toolkit import Completing, LanguageModel, LanguageOptions, LstmDecoder


class LstmModel(LanguageModel[LanguageOptions, LstmDecoder], Completing):
    def build_network(self) -> LstmDecoder:
        return LstmDecoder(self.options, len(self.vocabulary))
