"""`quality` and `gen-ppl`: what a pretrained language model makes of each sample on its own."""

import math
import re
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from textgen_bench import (
    Evaluation,
    Measurement,
    Metric,
    NotApplicableError,
    as_written,
    tokenise,
)
from textgen_bench.stats import mean_interval
from tgbench_metrics.describing import POSITIVE, known
from tgbench_metrics.judges import LanguageModelOptions
from tgbench_metrics.ngrams.scores import entropy
from tgbench_metrics.pretrained.language_model import Predicted, language_model
from tgbench_metrics.sides import draw

# Names and idioms of two or three words recur in good text. Four is the length at which papers
# count repetition, after Welleck et al. 2020.
_PHRASE_WORDS = 4
# For scripts without spaces, and for a loop inside one word.
_PHRASE_TOKENS = 12
_LEAST_WORDS = 3
# Prose in a model's own language has about four bytes to a token.
_LEAST_BYTES_PER_TOKEN = 3


class _Read(NamedTuple):
    texts: list[str]
    predicted: list[Predicted]
    notes: list[str]
    details: dict[str, str | int]
    guess: float


class Quality(Metric[LanguageModelOptions]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        texts, predicted, notes, details, guess = _read(evaluation, self.options)
        values = np.array(
            [
                quality(read, guess) if _word_count(text) >= _LEAST_WORDS else 0
                for text, read in zip(texts, predicted, strict=True)
            ]
        )
        intervals = known({"quality": mean_interval(values, limits=(0, 1))})
        scores = {"quality": float(values.mean())}
        return Measurement(scores, details, notes=notes, intervals=intervals)


class GenerativePerplexity(Metric[LanguageModelOptions]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        _, predicted, notes, details, _ = _read(evaluation, self.options)
        sizes = np.array([len(text.tokens) for text in predicted], dtype=np.float64)
        if not sizes.any():
            raise NotApplicableError("every sample is empty.")
        losses = np.array([text.losses.sum() for text in predicted])
        entropies = np.array([entropy(np.unique_counts(text.tokens).counts) for text in predicted])
        intervals = known({"entropy/sample": mean_interval(entropies, limits=POSITIVE)})
        if ends := mean_interval(losses, sizes, limits=POSITIVE):
            intervals["gen-ppl"] = (math.exp(ends[0]), math.exp(ends[1]))
        return Measurement(
            {"gen-ppl": math.exp(losses.sum() / sizes.sum()), "entropy/sample": entropies.mean()},
            {**details, "unit": "nats"},
            notes=notes,
            intervals=intervals,
        )


def quality(text: Predicted, guess: float) -> float:
    """The share of a blind guess's loss that the model saves, as a mean over tokens.

    A model predicts a loop best of all, so a repeat saves nothing.
    """
    saved = 1 - text.losses / guess
    saved[list(_repeats(text.pieces))] = 0
    return max(0, float(saved.mean()))


def _repeats(pieces: list[str]) -> set[int]:
    """The last token of a phrase that came before, and the whole of one that came just before."""
    words = list(accumulate(piece.count(" ") for piece in pieces))
    # A loop that counts as it goes is still a loop.
    plain = [re.sub(r"\d+", "0", piece.strip().lower()) for piece in pieces]
    repeats: set[int] = set()
    latest_ends: dict[tuple[str, ...], int] = {}
    for end, word in enumerate(words, 1):
        start = max(bisect_right(words, word - _PHRASE_WORDS), end - _PHRASE_TOKENS)
        phrase = tuple(plain[start:end])
        if phrase in latest_ends:
            repeats.update(range(start, end) if latest_ends[phrase] >= start else [end - 1])
        latest_ends[phrase] = end
    return repeats


def _read(evaluation: Evaluation, options: LanguageModelOptions) -> _Read:
    texts = list(map(as_written, draw(evaluation.samples, options.sentences)))
    judge = language_model(options.model, options.commit, evaluation.device)
    predicted = judge.read(texts)
    tokens = sum(len(text.tokens) for text in predicted)
    note = (
        f"{options.model} reads these texts in fragments, so its scores mean little. If they are "
        "in another language, set the option `model` to a model of it"
    )
    foreign = len("".join(texts).encode()) < _LEAST_BYTES_PER_TOKEN * tokens
    details: dict[str, str | int] = {"read": len(texts), **judge.signature}
    return _Read(texts, predicted, [note] if foreign else [], details, judge.guess)


def _word_count(text: str) -> int:
    """Not by the dataset's tokeniser, under which one word can be many tokens."""
    return sum(any(map(str.isalpha, token)) for token in tokenise(text, "words"))
