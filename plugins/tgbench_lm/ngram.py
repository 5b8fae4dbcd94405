"""An n-gram language model. It imports no torch."""

import json
from collections import Counter, defaultdict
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
    Sentence,
    Split,
    TgbenchError,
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
from tgbench_lm.kneser_ney import KneserNey, Ngram, Quantiles

# Colder, and the chances of whole contexts could round to 0.
_LEAST_QUICK_TEMPERATURE = 0.05
_Choose = Callable[[Ngram, float], int]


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
        self._by_class: dict[str, Counter[Ngram]] = defaultdict(Counter)
        for row, sentence in enumerate(data.train.sentences):
            ids = np.array(vocabulary.encode(sentence))
            replaced = rng.random(len(ids)) < self.options.unknown_rate
            ids[replaced & (ids >= vocabulary.first_once_seen)] = UNKNOWN
            self._counts.update(ngrams := self._ngrams(ids.tolist()))
            if data.train.labels:
                self._by_class[data.train.labels[row]].update(ngrams)
        self._smoothed = self._smooth(self._counts)
        return FitReport(parameters=len(self._counts))

    def save(self, folder: Path) -> None:
        stored = {
            "words": self.vocabulary.counts,
            "longest": self._longest,
            "ngrams": list(self._counts.items()),
        }
        if self._by_class:
            stored["classes"] = {name: [*each.items()] for name, each in self._by_class.items()}
        (folder / "ngrams.json").write_text(json.dumps(stored), "utf-8")

    def load(self, folder: Path) -> None:
        stored = json.loads((folder / "ngrams.json").read_bytes())
        self.vocabulary, self._longest = Vocabulary(stored["words"]), stored["longest"]
        self._counts = _counted(stored["ngrams"])
        self._by_class = {name: _counted(each) for name, each in stored.get("classes", {}).items()}
        self._smoothed = self._smooth(self._counts)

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
        return self.continue_prompts([()] * count, seed, decoding)

    def continue_prompts(
        self, prompts: Sequence[Sentence], seed: int, decoding: Decoding
    ) -> list[str]:
        rng, choose = np.random.default_rng(seed), _chooser(self._smoothed, decoding)
        return [self._write(choose, prompt, rng) for prompt in prompts]

    def sample_labelled(self, labels: Sequence[str], seed: int, decoding: Decoding) -> list[str]:
        """Each class has counts of its own, which back off to the words of the whole corpus."""
        if unknown := sorted(set(labels) - set(self._by_class)):
            raise TgbenchError(f"ngram saw no text of the class {unknown[0]!r}. Train it on one.")
        choosers = {
            name: _chooser(self._smooth(self._by_class[name], self._smoothed), decoding)
            for name in set(labels)
        }
        rng = np.random.default_rng(seed)
        return [self._write(choosers[label], (), rng) for label in labels]

    def start_cursors(self, prefixes: Prefixes, groups: Sequence[list[int]]) -> Iterator[Cursor]:
        return (_Cursor(self._following, [[]] * len(rows)) for rows in groups)

    def _following(self, ids: list[int]) -> Floats:
        return self._smoothed.distribution(self._context([BOUNDARY, *ids]))

    def _write(self, choose: _Choose, prompt: Sentence, rng: np.random.Generator) -> str:
        ids, fixed = self.vocabulary.encode(prompt)[:-1], self.options.fixed_length
        for _ in range(self._longest - len(prompt) if fixed else 2 * self._longest):
            ids.append(choose(self._context(ids), 1 - rng.random()))
            if ids[-1] == BOUNDARY:
                break
        return self.vocabulary.text(ids[1 + len(prompt) :])

    def _context(self, ids: list[int]) -> Ngram:
        return tuple(ids[max(0, len(ids) - self.options.order + 1) :])

    def _ngrams(self, ids: list[int]) -> list[Ngram]:
        """One for each word and the end mark, if that is written. The first few are shorter."""
        order, last = self.options.order, len(ids) - self.options.fixed_length
        return [tuple(ids[max(0, end - order) : end]) for end in range(2, last + 1)]

    def _smooth(self, counts: Counter[Ngram], base: KneserNey | None = None) -> KneserNey:
        options, words = self.options, len(self.vocabulary)
        return KneserNey(counts, words, options.order, options.discount, options.fixed_length, base)


def _counted(stored: list[tuple[list[int], int]]) -> Counter[Ngram]:
    return Counter({tuple(ngram): count for ngram, count in stored})


def _chooser(model: KneserNey, decoding: Decoding) -> _Choose:
    """From a context and a random share to a word."""
    is_whole = not (decoding.greedy or decoding.top_k or decoding.top_p)
    if is_whole and decoding.temperature >= _LEAST_QUICK_TEMPERATURE:
        return Quantiles(model, decoding.temperature)
    return lambda context, share: _choose(model.distribution(context), decoding, share)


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
