"""Whether texts lean on a training set, by how often they use phrases that one record alone has."""

from typing import NamedTuple

import numpy as np

from textgen_bench.stats import Statistic
from textgen_bench.text._arrays import Floats, Mask
from textgen_bench.text._numbering import Numbered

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

    >>> from textgen_bench.text import Numbering, RarePhrases
    >>> texts = [("a", "cat", "sat"), ("a", "cat", "ran"), ("a", "dog", "ran")]
    >>> numbering = Numbering(texts)
    >>> phrases, new = RarePhrases(numbering.real(texts)), numbering.samples(texts[2:])
    >>> phrases.uses().rare.tolist(), phrases.uses(new).rare.tolist()
    ([1.0, 1.0, 0.0], [3.0])
    """

    def __init__(self, training: Numbered) -> None:
        self._training, self._holders = training, training.ngrams(_ORDER, padded=True).holders()

    def uses(self, texts: Numbered | None = None, counted: Mask | None = None) -> Uses:
        """By new texts, or else by each training text of the others'.

        `counted` has a value for each token, and a text's end goes with its last.
        """
        phrases = (texts or self._training).ngrams(_ORDER, padded=True)
        others = self._holders.take(phrases.words, mode="clip") - (texts is None)
        kept = np.ones(len(others), bool)
        if counted is not None:
            kept[~phrases.is_last] = counted
            kept[phrases.is_last] = phrases.previous(kept, True)[phrases.is_last]
        return Uses(phrases.sum(kept & (others == 1)), phrases.sum(kept))
