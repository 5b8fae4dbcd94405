"""The fixed language model of the metrics: interpolated n-grams with absolute discounting."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, repeat

import numpy as np

from textgen_bench import Floats, Sentence
from tgbench_metrics.counting import Ints, Mask, word_ids
from tgbench_metrics.ngrams import MAX_ORDER, pair_ids

# This bounds the time and memory that a large corpus takes.
MOST_FITTED = 30_000

_DISCOUNT = 0.75
# No token holds a space, so no text can spell either of these.
_END, RARE = "end mark", "rare word"
_LEAST_COUNT = 3


class Lexicon:
    """The words that real text uses at least three times. All others are one rare word.

    Held-out text has words that no model saw. Without the merge, a model could look more real by
    sprinkling made-up words into its samples.
    """

    def __init__(self, real: Sequence[Sentence]) -> None:
        counts = Counter(chain.from_iterable(real))
        # A mapping, so that `merge` is one lookup for each token, with no Python loop.
        self._words = {word: word for word, count in counts.items() if count >= _LEAST_COUNT}
        self.size = len(self._words) + 2

    def merge(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        return [tuple(map(self._words.get, sentence, repeat(RARE))) for sentence in sentences]


class Reading:
    """Every token of `fitted` and then of `others`, as a model counted on `fitted` sees it.

    A fitted sentence is read with its own counts taken out, so it looks as held-out text would.
    """

    def __init__(
        self,
        fitted: Sequence[Sentence],
        others: Sequence[Sentence],
        lexicon: Lexicon,
        highest_order: int = MAX_ORDER,
    ) -> None:
        self._fitted_count = len(fitted)
        marked = [(*sentence, _END) for sentence in lexicon.merge([*fitted, *others])]
        self.words, self.sentences = word_ids(marked)
        self.sizes = np.bincount(self.sentences)
        self.starts = self.sizes.cumsum() - self.sizes
        self.losses: dict[int, Floats] = {}
        """Per order, each token's nats."""
        self.unseen: dict[int, Mask] = {}
        """Per order, whether the n-gram that ends at each token is new to the model."""
        self.repeated: dict[int, Mask] = {}
        """Per order, whether that n-gram is in its own sentence more than once."""

        probabilities = np.full(len(self.words), 1 / lexicon.size)
        contexts = np.zeros(len(self.words), np.int64)
        for order in range(1, highest_order + 1):
            ngrams = pair_ids(contexts, self.words)
            seen, own = self.counts(ngrams, self.sentences)
            total, _ = self.counts(contexts, self.sentences)
            followers = self._followers(contexts, ngrams, seen, own)
            mixed = np.maximum(seen - _DISCOUNT, 0) + _DISCOUNT * followers * probabilities
            probabilities = np.where(total > 0, mixed / np.maximum(total, 1), probabilities)
            self.losses[order] = -np.log(probabilities)
            self.unseen[order], self.repeated[order] = seen == 0, own > 1
            contexts = np.roll(ngrams, 1) + 1
            contexts[self.starts] = 0

    def counts(self, ids: Ints, sentences: Ints) -> tuple[Ints, Ints]:
        """For each item, how often its id is in other fitted sentences, and in its own sentence."""
        is_fitted = sentences < self._fitted_count
        within = pair_ids(ids, sentences)
        own = np.bincount(within)[within]
        return np.bincount(ids[is_fitted], None, ids.max(initial=0) + 1)[ids] - own * is_fitted, own

    def mean(self, values: Floats | Mask) -> Floats:
        """Per sentence."""
        return np.asarray(np.bincount(self.sentences, values) / self.sizes)

    def _followers(self, contexts: Ints, ngrams: Ints, seen: Ints, own: Ints) -> Floats:
        """For each token, the distinct words that follow its context in other fitted sentences."""
        is_fitted = self.sentences < self._fitted_count
        _, firsts = np.unique(ngrams[is_fitted], return_index=True)
        everywhere = np.bincount(contexts[firsts], None, contexts.max() + 1)[contexts]
        within = pair_ids(contexts, self.sentences)
        only_here = np.bincount(within, (is_fitted & (seen == 0)) / own)[within]
        return np.asarray(everywhere - only_here)


def perplexity(fitted: Sequence[Sentence], scored: Sequence[Sentence], lexicon: Lexicon) -> float:
    """Of `scored`, under the trigram model of `fitted`."""
    reading = Reading(fitted, scored, lexicon, highest_order=3)
    return float(np.exp(reading.losses[3][reading.sentences >= len(fitted)].mean()))
