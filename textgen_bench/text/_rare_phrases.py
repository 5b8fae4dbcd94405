"""Whether texts lean on a training set, by how often they use phrases that one record alone has."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textgen_bench._core.dataset import Sentence
from textgen_bench.stats import Statistic
from textgen_bench.text._arrays import Floats, Mask, holders
from textgen_bench.text._ngrams import NgramIndex
from textgen_bench.text._tokens import Tokens

_ORDER = 3
# A difference counts only beyond this many standard errors.
_DOUBT = 2


class Uses(NamedTuple):
    """For each text."""

    rare: Floats
    phrases: Floats

    @property
    def rate(self) -> float:
        return float(self.rare.sum() / max(self.phrases.sum(), 1))

    def overuse(self, real: "Uses") -> Statistic:
        """The share of the rare phrases that is beyond real text's rate. It can be negative."""
        own, theirs = self._influences(), real._influences()
        # Few uses show too little spread, so the side that shows more speaks for both.
        spread = max(own @ own * self.phrases.sum(), theirs @ theirs * real.phrases.sum())
        # A real text is on both ends of a use, which doubles its variance.
        error = np.sqrt(spread * (1 / max(self.phrases.sum(), 1) + 2 / max(real.phrases.sum(), 1)))
        most = max(self.rate, real.rate, 1e-9)
        return Statistic(
            (self.rate - real.rate) / most, own * real.rate / most**2, _DOUBT * error / most
        )

    def _influences(self) -> Floats:
        return np.asarray((self.rare - self.rate * self.phrases) / max(self.phrases.sum(), 1))


class RarePhrases:
    """The runs of three words that a single training text has. A text's two ends count as words.

    New real text meets them as often as each training text meets those of the others (Good 1953).
    A model that meets them more often has learnt that text, and not the language.

    >>> from textgen_bench.text import RarePhrases
    >>> phrases = RarePhrases([("a", "cat", "sat"), ("a", "cat", "ran"), ("a", "dog", "ran")])
    >>> phrases.uses().rare.tolist(), phrases.uses([("a", "dog", "ran")]).rare.tolist()
    ([1.0, 1.0, 0.0], [3.0])
    """

    def __init__(self, training: Sequence[Sentence]) -> None:
        self._index = index = NgramIndex(Tokens.of(training).with_end_marks(), padded=True)
        self._holders = np.append(np.bincount(holders(index.ids(_ORDER), index.tokens.texts)[0]), 0)

    def uses(self, texts: Sequence[Sentence] | None = None, counted: Mask | None = None) -> Uses:
        """By new texts, or else by each training text of the others'.

        `counted` has a value for each token, and a text's end goes with its last.
        """
        tokens, ids = self._index.tokens, self._index.ids(_ORDER)
        if texts is not None:
            *_, ids = self._index.find(tokens := self._index.encode(texts).with_end_marks(), _ORDER)
        others = self._holders[np.minimum(ids, len(self._holders) - 1)] - (texts is None)
        kept = np.ones(len(ids), bool)
        if counted is not None:
            kept[~tokens.is_last] = counted
            kept[tokens.is_last] = tokens.previous(kept, True)[tokens.is_last]
        return Uses(tokens.sum(kept & (others == 1)), tokens.sum(kept))
