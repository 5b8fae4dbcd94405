"""The encoder-decoders as the harness sees them."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice, pairwise
from statistics import fmean
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from textgen_bench import Decoding, Floats, Sentence, Split, Training, TrainingData
from textgen_bench.toolkit import Batcher, History, TorchModel, Vocabulary, seed_torch, train
from tgbench_seq2seq.encoder import padded
from tgbench_seq2seq.learner import Pairs, VedLearner
from tgbench_seq2seq.network import VedNetwork
from tgbench_seq2seq.options import AttentionOptions, VedOptions

OptionsT = TypeVar("OptionsT", bound=VedOptions)

_SOURCES_AT_ONCE = 512
# What a learning curve looks at after each epoch.
_CURVE_PAIRS, _CURVE_SOURCES, _CURVE_DRAWS = 1000, 100, 10


class Ved(TorchModel[OptionsT, VedNetwork]):
    def count(self, data: TrainingData) -> dict[str, dict[str, int]]:
        def commonest(counts: Mapping[str, int]) -> dict[str, int]:
            return dict(islice(counts.items(), self.options.most_words))

        read = (source[: self.options.source_tokens] for source in data.train.sources or ())
        sides = {"words": data.word_counts, "source_words": Vocabulary.of(read).counts}
        return super().count(data) | {side: commonest(words) for side, words in sides.items()}

    def build_network(self) -> VedNetwork:
        shared = self.vocabulary if self.options.tied else Vocabulary({})
        self.source_vocabulary = shared.extended(self.counts["source_words"])
        return VedNetwork(self.options, len(self.source_vocabulary), len(self.vocabulary))

    def learner(self, data: TrainingData, earlier_epochs: int = 0) -> VedLearner:
        train, valid = (
            Pairs(
                Batcher(self._targets(split), self.vocabulary, self.device),
                self.source_ids(split.sources or ()),
                self.source_vocabulary,
            )
            for split in (data.train, data.valid)
        )
        scores = partial(self._curve_scores, data.valid)
        return VedLearner(self.network, self.options, train, valid, scores, earlier_epochs)

    @torch.no_grad()
    def respond(self, sources: Sequence[Sentence], seed: int | None) -> list[str]:
        """Words are always greedy, so outputs differ only through the latent and the context."""
        network, greedy, limit = self.network, Decoding(greedy=True), self.options.target_tokens
        outputs = []
        seed_torch(seed or 0, "responses")
        for start in range(0, len(sources), _SOURCES_AT_ONCE):
            ids = self.source_ids(sources[start : start + _SOURCES_AT_ONCE])
            given, _ = network.read(ids, sampled=seed is not None)
            outputs += network.decoder.sample(
                given, self.vocabulary, greedy, torch.Generator(), limit
            )
        return outputs

    def source_ids(self, sources: Sequence[Sentence]) -> Tensor:
        return padded(sources, self.source_vocabulary, self.options.source_tokens, self.device)

    def _targets(self, split: Split) -> list[Sentence]:
        return [sentence[: self.options.target_tokens] for sentence in split.sentences]

    def _curve_scores(self, valid: Split) -> dict[str, float]:
        # Slow to import, and only training needs it.
        from nltk.translate.bleu_score import SmoothingFunction, corpus_bleu

        sources = (valid.sources or ())[:: -(-len(valid) // _CURVE_PAIRS)]
        targets = valid.sentences[:: -(-len(valid) // _CURVE_PAIRS)]
        repeated = [source for source in sources[:_CURVE_SOURCES] for _ in range(_CURVE_DRAWS)]
        outputs = [tuple(text.split()) for text in self.respond([*repeated, *sources], 0)]
        groups = (outputs[i : i + _CURVE_DRAWS] for i in range(0, len(repeated), _CURVE_DRAWS))
        bigrams = ([pair for output in group for pair in pairwise(output)] for group in groups)
        references, smoothing = [[target] for target in targets], SmoothingFunction().method1
        bleu = corpus_bleu(references, outputs[len(repeated) :], (0.5, 0.5), smoothing)
        return {
            "corpus-bleu-2": float(bleu),
            "distinct-2": fmean(len(set(pairs)) / max(1, len(pairs)) for pairs in bigrams),
        }


class AttendingVed(Ved[AttentionOptions]):
    def train_network(self, data: TrainingData, training: Training) -> History:
        options, attention = self.options, self.network.decoder.attention
        assert attention is not None
        if not options.two_stage:
            return super().train_network(data, training)
        epochs = min(options.first_stage_epochs, options.max_epochs)
        first = options.model_copy(update={"max_epochs": epochs})
        share = epochs / (epochs + options.max_epochs)
        attention.is_on = False
        history = train(self.learner(data), first, training, "without attention", (0, share))
        attention.is_on = True
        return history + train(self.learner(data, len(history)), options, training, span=(share, 1))

    def attention(self, source: Sentence, output: Sentence) -> Floats:
        inputs = torch.tensor([self.vocabulary.encode(output)[:-1]], device=self.device).T
        read = self.network.attention_weights(self.source_ids([source]), inputs)[:-1]
        unread = len(source) - read.shape[1]
        return np.pad(read.cpu().numpy().astype(np.float64), [(0, 0), (0, unread)])
