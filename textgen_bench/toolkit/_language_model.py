"""A model that is nothing but a network which predicts the next word."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn

from textgen_bench import Decoding, Floats, Prefixes, Sentence, Split, TgbenchError, TrainingData
from textgen_bench.toolkit._batching import Batch
from textgen_bench.toolkit._completing import Cursor
from textgen_bench.toolkit._decoder import ClassShift, Decoder, DecoderCursor, Given, State
from textgen_bench.toolkit._decoder_options import LanguageOptions, require_length
from textgen_bench.toolkit._model import NetworkT, OptionsT, TorchModel
from textgen_bench.toolkit._softmax import WordSoftmax
from textgen_bench.toolkit._vocabulary import rows_by_length


class LanguageModel(TorchModel[OptionsT, NetworkT]):
    """Write `build_network`, and get training, likelihood, and samples of any class or prompt.

    The network is a `Decoder`, or any module for which `network(ids, state)` returns
    `(logits, state)`. `ids` is time by sentence, and `logits` adds an axis that scores each word
    as the next. `state` is None at the start of a sentence. The network hands it on as torch's
    recurrent layers do: a tensor, or a tuple of tensors, with sentences on axis 1. One that returns
    None for it is given all the words so far at each step.
    """

    def start(self, data: TrainingData, seed: int) -> None:
        super().start(data, seed)
        if self._is_fixed:
            require_length(data.train, self.longest)
            require_length(data.valid, self.longest)

    def loss(self, batch: Batch) -> Tensor:
        return self._decoder.loss(batch, Given.of(batch))

    def negative_log_likelihood(self, split: Split) -> Floats:
        if self._is_fixed:
            require_length(split, self.longest)
        return self.batcher(split).per_sentence(self.loss)

    def sample(self, count: int, seed: int, decoding: Decoding) -> list[str]:
        """A sentence that has not ended at twice the longest training length is cut there."""
        return self._write(count, torch.Generator().manual_seed(seed), decoding)

    def sample_labelled(self, labels: Sequence[str], seed: int, decoding: Decoding) -> list[str]:
        generator = torch.Generator().manual_seed(seed)
        return self._write(len(labels), generator, decoding, labels=self._label_ids(labels))

    def continue_prompts(
        self, prompts: Sequence[Sentence], seed: int, decoding: Decoding
    ) -> list[str]:
        generator, texts = torch.Generator().manual_seed(seed), dict[int, str]()
        ids = [self.vocabulary.encode(prompt)[:-1] for prompt in prompts]
        for rows in rows_by_length(ids):
            alike = torch.tensor([ids[row] for row in rows], device=self.device).T
            texts.update(zip(rows, self._write(len(rows), generator, decoding, alike), strict=True))
        return [texts[row] for row in range(len(prompts))]

    def start_cursors(self, prefixes: Prefixes, groups: Sequence[list[int]]) -> Iterator[Cursor]:
        """With this, a subclass can complete sentences by also deriving from `Completing`."""
        lengths = torch.tensor(prefixes.lengths, device=self.device)
        return (DecoderCursor(self._decoder, Given(lengths[rows])) for rows in groups)

    def _write(
        self,
        count: int,
        generator: torch.Generator,
        decoding: Decoding,
        prompts: Tensor | None = None,
        labels: Tensor | None = None,
    ) -> list[str]:
        given = Given(torch.full((count,), self.longest, device=self.device), labels=labels)
        known = 0 if prompts is None else len(prompts) - 1
        limit = max(0, self.longest - known) if self._is_fixed else 2 * self.longest
        return self._decoder.sample(given, self.vocabulary, decoding, generator, limit, prompts)

    @property
    def _is_fixed(self) -> bool:
        return isinstance(self.options, LanguageOptions) and self.options.fixed_length

    @property
    def _decoder(self) -> Decoder:
        if isinstance(self.network, Decoder):
            return self.network
        return _Plain(self.network, len(self.vocabulary), self._is_fixed)

    def _build(self, counts: dict[str, dict[str, int]]) -> None:
        super()._build(counts)
        softmax = self._decoder.softmax
        softmax.is_endless = self._is_fixed
        if self.vocabulary.labels:
            self.network.class_shift = ClassShift(self.vocabulary, softmax).to(self.device)


class _Plain(Decoder):
    """A network that gives logits, as a decoder whose features are those logits."""

    _rows_at_once = 256

    def __init__(self, network: nn.Module, words: int, is_endless: bool) -> None:
        super().__init__()
        self.network, self.softmax = network, WordSoftmax(None, words)
        self.softmax.is_endless = is_endless
        self.class_shift = getattr(network, "class_shift", None)

    def features(
        self, inputs: Tensor, given: Given, start: int, state: State
    ) -> tuple[Tensor, State]:
        earlier, own = state or (inputs[:0], None)
        ids = torch.cat([earlier, inputs]) if own is None else inputs
        result, wanted = self.network(ids, own), (*ids.shape, self.softmax.common)
        if not (isinstance(result, tuple) and len(result) == 2 and result[0].shape == wanted):
            raise TgbenchError(
                "The network must return (logits, state), with logits of the shape (time, "
                f"sentences, words), here {wanted}. A network with no state returns (logits, None)."
            )
        return result[0][-len(inputs) :].flatten(0, 1), (ids, result[1])

    def _logits(self, features: Tensor) -> Tensor:
        return self.softmax.first_level(features)
