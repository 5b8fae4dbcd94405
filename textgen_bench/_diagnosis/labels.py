"""Classes that the samples lack, add or skew, and samples whose label is likely wrong."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import pdtrc

from textgen_bench._core.errors import InputError
from textgen_bench._core.metric import fixed_order
from textgen_bench._diagnosis.faults import (
    EXAMPLES,
    FLAW_GAP,
    Example,
    Fault,
    first_few,
    listed,
    percent,
)
from textgen_bench._diagnosis.lines import Line
from textgen_bench.stats._shares import RISK, Counts, best_cut, strengths
from textgen_bench.text import Ints, Mask
from textgen_bench.text._classifier import held_out_scores

# A label is disputed if it scores under this share of what the best class does.
_DISPUTED = 0.25
# A skew matters if it moves this share of the samples, or one class by this factor.
_SKEWED_SHARE, _SKEWED_RATIO = 0.05, 5
# Of each side at a time, so that time grows in step with the samples.
_MOST_TEXTS = 10_000
_MOST_CLASSES = 1000
_NAMED = 20


@dataclass(frozen=True)
class Labels:
    samples: Sequence[Line]
    real: Sequence[Line]
    quote: Callable[[str], str]

    def faults(self) -> Iterator[Fault]:
        yield from self._missing()
        yield from self._unknown()
        yield from self._skewed()
        yield from self._disputed()

    @cached_property
    def likely(self) -> dict[int, str]:
        """For each sample whose label is disputed, the class that it reads as."""
        found = self._judged[0]
        return {i: self._classes[found[i]] for i in np.flatnonzero(found >= 0).tolist()}

    @cached_property
    def is_unknown(self) -> Mask:
        """Whether a sample's class is none of real text's."""
        return np.logical_and(self._own < 0, [bool(line.scored) for line in self.samples])

    @cached_property
    def _classes(self) -> list[str]:
        classes = sorted({line.label or "" for line in self.real})
        if len(classes) > _MOST_CLASSES:
            raise InputError(
                f"The real text has {len(classes):,} labels, and the limit is {_MOST_CLASSES:,}. "
                "Check that --labels names the column of classes."
            )
        return classes

    def _numbered(self, lines: Sequence[Line]) -> Ints:
        places = {name: place for place, name in enumerate(self._classes)}
        return np.array([places.get(line.label or "", -1) if line.scored else -1 for line in lines])

    @cached_property
    def _own(self) -> Ints:
        return self._numbered(self.samples)

    @cached_property
    def _theirs(self) -> Ints:
        return self._numbered(self.real)

    @cached_property
    def _counts(self) -> list[Ints]:
        sides = (self._own[self._own >= 0], self._theirs)
        return [np.bincount(side, None, len(self._classes)) for side in sides]

    @cached_property
    def _judged(self) -> tuple[Ints, Mask]:
        """Each sample's likelier class or -1, and which of some real texts have one.

        The classifier learns from both sides. Real text alone would dispute every new wording.
        """
        real = list(fixed_order(len(self.real))[:_MOST_TEXTS])
        known, found = np.flatnonzero(self._own >= 0), np.full(len(self.samples), -1)
        parts, of_real = len(known) // (_MOST_TEXTS + 1) + 1, []
        for rows in (known[part::parts] for part in range(parts)):
            lines = [*(self.samples[row] for row in rows), *(self.real[row] for row in real)]
            classes = np.append(self._own[rows], self._theirs[real])
            scores = held_out_scores([line.scored for line in lines], classes)
            given = scores[np.arange(len(lines)), classes]
            is_disputed = given < _DISPUTED * scores.max(axis=1)
            found[rows] = np.where(is_disputed, scores.argmax(axis=1), -1)[: len(rows)]
            of_real.append(is_disputed[len(rows) :])
        return found, of_real[0]

    def _missing(self) -> Iterator[Fault]:
        own, real = self._counts
        # The chance that real text would leave each class out of as many samples.
        luck = (1 + own.sum() / real.sum()) ** -real.astype(float)
        lacking = np.flatnonzero(own == 0)
        if len(lacking) and (
            pdtrc(len(lacking) - 1, luck.sum()) < RISK or luck[lacking].min() < RISK / len(real)
        ):
            share = real[lacking].sum() / real.sum()
            names = [self._name(i) for i in lacking[np.argsort(-real[lacking], kind="stable")]]
            yield self._fault(
                f"The samples lack {len(lacking):,} of the {len(real):,} classes, with "
                f"{percent(share)} of real texts: {_some_of(names)}.",
                gap=share,
            )

    def _unknown(self) -> Iterator[Fault]:
        """New real text would bring new classes too, as often as it has very rare ones."""
        real, rows = self._counts[1], np.flatnonzero(self.is_unknown)
        # A class of one text counts once, as with Good and Turing, and larger ones ever less.
        expected = len(self.samples) * (real @ np.exp(1 - real)) / real.sum()
        if len(rows) and pdtrc(len(rows) - 1, expected) < RISK:
            counts = Counter(self.samples[row].label or "" for row in rows.tolist())
            names = [f"{self.quote(name)} ({count:,})" for name, count in counts.most_common()]
            yield self._fault(
                f"{percent(self.is_unknown.mean())} of samples have an unknown class, which no "
                f"real text has: {_some_of(names)}.",
                self.is_unknown,
                [Example(row) for row in rows[:EXAMPLES]],
            )

    def _skewed(self) -> Iterator[Fault]:
        """Among the classes that both sides have, so that no other finding causes this one."""
        if not len(shared := np.flatnonzero(self._counts[0])):
            return
        own, real = (Counts(side[shared], int(side[shared].sum())) for side in self._counts)
        differs = (strengths(own, real, 0, RISK / 2) + strengths(real, own, 0, RISK / 2)) > 0
        gaps, ratios = (own.shares - real.shares) * differs, own.shares / real.shares
        moved = max(gaps[gaps > 0].sum(), -gaps[gaps < 0].sum())
        if (
            moved >= _SKEWED_SHARE
            or (np.maximum(ratios, 1 / ratios) * differs >= _SKEWED_RATIO).any()
        ):
            shares = [
                f"{self._name(shared[i])} ({percent(own.shares[i])} against "
                f"{percent(real.shares[i])})"
                for i in np.argsort(-abs(gaps), kind="stable")[: differs.sum()]
            ]
            # A skew can be weighed away, and a wrong label cannot.
            yield self._fault(
                f"The classes are skewed, in samples against real texts: {_some_of(shares)}.",
                gap=moved / 4,
            )

    def _disputed(self) -> Iterator[Fault]:
        has, real = self._judged[0] >= 0, self._judged[1]
        if self.likely and best_cut(has[self._own >= 0] * 1, real * 1, np.ones(1), FLAW_GAP, RISK):
            examples = [
                Example(
                    row,
                    note=f"{self._name(self._own[row])}, reads as {self.quote(self.likely[row])}",
                )
                for row in first_few(np.flatnonzero(has), [line.scored for line in self.samples])
            ]
            yield self._fault(
                f"{percent(has.mean())} of samples are likely mislabelled: a classifier that has "
                f"not seen them disputes their labels, as it does for {percent(real.mean())} of "
                "real texts.",
                has,
                examples,
                real_share=real.mean(),
            )

    def _name(self, place: int) -> str:
        return self.quote(self._classes[place])

    def _fault(
        self,
        summary: str,
        samples: Mask | None = None,
        examples: Sequence[Example] = (),
        real_share: float = 0,
        gap: float | None = None,
    ) -> Fault:
        """Without `samples`, the set is at fault and no one row."""
        return Fault(
            kind="labels",
            summary=summary,
            samples=np.zeros(len(self.samples), bool) if samples is None else samples,
            real_share=real_share,
            examples=examples,
            gap=gap,
        )


def _some_of(items: list[str]) -> str:
    more = [f"{len(items) - _NAMED:,} more"] * (len(items) > _NAMED)
    return listed(items[:_NAMED] + more, "and")
