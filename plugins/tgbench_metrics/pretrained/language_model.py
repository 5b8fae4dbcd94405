"""A left-to-right language model that gives the loss of each token, in a text of any length."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch

from textgen_bench import Floats, toolkit
from tgbench_metrics.pretrained.reader import Reader

# The most tokens in one pass, each of which has a logit for the whole vocabulary.
_MOST_TOKENS = 1024


class Predicted(NamedTuple):
    tokens: list[int]
    losses: Floats
    """In nats, one for each token."""
    pieces: list[str]
    """Each token's part of the text, with any space before it."""


class _Window(NamedTuple):
    tokens: list[int]
    losses: Floats
    """Where the losses of its last tokens go. The tokens before those are only context."""


class LanguageModel(Reader[Predicted]):
    option = "model"

    def _load(self, source: "toolkit.Pretrained", device: str) -> None:
        from transformers import AutoModelForCausalLM

        config = source.config()
        if not config.is_encoder_decoder:
            self._model = source.network(AutoModelForCausalLM).to(device)
        if config.is_encoder_decoder or self._sees_ahead():
            raise ValueError("it does not predict text from left to right, as GPT-2 does")
        self._tokeniser = source.tokeniser()
        if not self._tokeniser.is_fast:
            raise ValueError("its tokeniser cannot say where in a text each token lies")
        self._start = _start_mark(self._tokeniser)
        self._width = min(_MOST_TOKENS, getattr(config, "max_position_embeddings", _MOST_TOKENS))
        self.guess = math.log(len(self._tokeniser))
        """The loss of a uniform guess at a token."""

    def _read_batch(self, texts: list[str]) -> list[Predicted]:
        results = list(map(self._split, texts))
        windows = [window for result in results for window in self._windows(result)]
        windows.sort(key=lambda window: len(window.tokens), reverse=True)
        while windows:
            rows = _MOST_TOKENS // len(windows[0].tokens)
            self._predict(windows[:rows])
            del windows[:rows]
        return results

    def _split(self, text: str) -> Predicted:
        """With its losses yet to be filled in."""
        split = self._tokeniser(
            text,
            add_special_tokens=False,
            split_special_tokens=True,
            return_offsets_mapping=True,
            verbose=False,
        )
        ends = [0, *(end for _, end in split["offset_mapping"])]
        pieces = [text[start:end] for start, end in pairwise(ends)]
        return Predicted(split["input_ids"], np.zeros(len(pieces)), pieces)

    def _windows(self, text: Predicted) -> Iterator[_Window]:
        """After the first window, each token has at least half a window of context."""
        tokens, done = [self._start, *text.tokens], 1
        while done < len(tokens):
            start = max(0, done - self._width // 2)
            end = min(len(tokens), start + self._width)
            yield _Window(tokens[start:end], text.losses[done - 1 : end - 1])
            done = end

    def _predict(self, windows: list[_Window]) -> None:
        # Padding follows the text, where no token can see it.
        width = len(windows[0].tokens)
        batch = torch.tensor([w.tokens + [self._start] * (width - len(w.tokens)) for w in windows])
        for window, logits, row in zip(windows, self._logits(batch[:, :-1]), batch, strict=True):
            end = len(window.tokens) - 1
            start = end - len(window.losses)
            window.losses[:] = (
                torch.nn.functional.cross_entropy(
                    logits[start:end], row[start + 1 : end + 1].to(logits.device), reduction="none"
                )
                .cpu()
                .numpy()
            )

    @torch.inference_mode()
    def _logits(self, batch: torch.Tensor) -> torch.Tensor:
        batch = batch.to(self._model.device)
        output = self._model(batch, attention_mask=torch.ones_like(batch), use_cache=False)
        logits: torch.Tensor = output.logits
        return logits

    def _sees_ahead(self) -> bool:
        """The library also loads BERT and its kin as causal models, whose losses mean nothing."""
        one, other = self._logits(torch.tensor([[1, 2], [1, 3]]))[:, 0]
        return not torch.allclose(one, other, atol=1e-3)


def _start_mark(tokeniser: Any) -> int:
    for mark in (tokeniser.bos_token_id, tokeniser.cls_token_id, tokeniser.eos_token_id):
        if mark is not None:
            return int(mark)
    raise ValueError("it has no mark for the start of a text")


language_model = cache(LanguageModel)
