"""An n-gram language model. It imports no torch."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from textgen_bench import (
    Decoding,
    FitReport,
    Floats,
    Model,
    Prefixes,
    Split,
    Training,
    TrainingData,
)
from textgen_bench.toolkit import (
    BOUNDARY,
    UNKNOWN,
    Completing,
    Cursor,
    Vocabulary,
    require_length,
    truncated,
)
from tgbench_lm import NgramOptions
from tgbench_lm.kneser_ney import KneserNey, Ngram


class _Cursor(NamedTuple):
    distribution: Callable[[list[int]], Floats]
    sentences: list[list[int]]

    def log_probabilities(self) -> Floats:
        with np.errstate(divide="ignore"):  # The end mark has no chance at a fixed length.
            return np.log([self.distribution(ids) for ids in self.sentences])

    def after(self, rows: NDArray[np.int64], words: NDArray[np.int64]) -> "_Cursor":
        pairs = zip(rows.tolist(), words.tolist(), strict=True)
        return self._replace(sentences=[[*self.sentences[row], word] for row, word in pairs])


class NgramModel(Model[NgramOptions], Completing):
    def fit(self, data: TrainingData, training: Training) -> FitReport:
        self.vocabulary = vocabulary = Vocabulary(data.word_counts)
        self._longest = max(map(len, data.train.sentences))
        if self.options.fixed_length:
            require_length(data.train, self._longest)
        rng = np.random.default_rng(training.seed)
        self._counts: Counter[Ngram] = Counter()
        for sentence in data.train.sentences:
            ids = np.array(vocabulary.encode(sentence))
            replaced = rng.random(len(ids)) < self.options.unknown_rate
            ids[replaced & (ids >= vocabulary.first_once_seen)] = UNKNOWN
            self._counts.update(self._ngrams(ids.tolist()))
        self._smooth()
        return FitReport(parameters=len(self._counts))

    def save(self, folder: Path) -> None:
        stored = {
            "words": self.vocabulary.counts,
            "longest": self._longest,
            "ngrams": list(self._counts.items()),
        }
        (folder / "ngrams.json").write_text(json.dumps(stored), "utf-8")

    def load(self, folder: Path) -> None:
        stored = json.loads((folder / "ngrams.json").read_bytes())
        self.vocabulary, self._longest = Vocabulary(stored["words"]), stored["longest"]
        self._counts = Counter({tuple(ngram): count for ngram, count in stored["ngrams"]})
        self._smooth()

    def negative_log_likelihood(self, split: Split) -> Floats:
        if self.options.fixed_length:
            require_length(split, self._longest)
        return np.array(
            [
                -sum(np.log(self._smoothed.probability(g[:-1], g[-1])) for g in self._ngrams(ids))
                for ids in map(self.vocabulary.encode, split.sentences)
            ]
        )

    def sample(self, count: int, seed: int, decoding: Decoding) -> list[str]:
        rng = np.random.default_rng(seed)
        return [self.vocabulary.text(self._write(rng, decoding)) for _ in range(count)]

    def start_cursors(self, prefixes: Prefixes, groups: Sequence[list[int]]) -> Iterator[Cursor]:
        return (_Cursor(self._following, [[]] * len(rows)) for rows in groups)

    def _following(self, ids: list[int]) -> Floats:
        return self._smoothed.distribution(self._context([BOUNDARY, *ids]))

    def _write(self, rng: np.random.Generator, decoding: Decoding) -> list[int]:
        ids, plain = [BOUNDARY], decoding == Decoding()
        for _ in range(self._longest if self.options.fixed_length else 2 * self._longest):
            context, share = self._context(ids), 1 - rng.random()
            ids.append(
                self._smoothed.quantile(context, share)
                if plain
                else _choose(self._smoothed.distribution(context), decoding, share)
            )
            if ids[-1] == BOUNDARY:
                break
        return ids[1:]

    def _context(self, ids: list[int]) -> Ngram:
        return tuple(ids[max(0, len(ids) - self.options.order + 1) :])

    def _ngrams(self, ids: list[int]) -> list[Ngram]:
        """One for each word and the end mark, if that is written. The first few are shorter."""
        order, last = self.options.order, len(ids) - self.options.fixed_length
        return [tuple(ids[max(0, end - order) : end]) for end in range(2, last + 1)]

    def _smooth(self) -> None:
        options, words = self.options, len(self.vocabulary)
        self._smoothed = KneserNey(
            self._counts, words, options.order, options.discount, options.fixed_length
        )


def _choose(weights: Floats, decoding: Decoding, share: float) -> int:
    weights[UNKNOWN] = 0
    if decoding.greedy:
        return int(weights.argmax())
    if decoding.temperature != 1:
        weights = (weights / weights.max()) ** (1 / decoding.temperature)
    if decoding.top_k or decoding.top_p:
        weights = truncated(weights, decoding)
    cumulative = weights.cumsum()
    return int(cumulative.searchsorted(share * cumulative[-1]))
