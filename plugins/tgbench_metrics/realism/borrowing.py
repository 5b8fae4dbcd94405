"""Which samples are taken from real text, and whether that is more than real text takes itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count, repeat
from typing import NamedTuple

import numpy as np

from textgen_bench import Corpus, Evaluation, Floats, Sentence
from textgen_bench.stats import Statistic
from textgen_bench.text import Ints, Mask, Numbered, Numbering, ranges
from tgbench_metrics.realism.tracing import Tracer, Traces
from tgbench_metrics.sides import Sides, batches, numbering_of, shuffled, shuffled_sides, splits_of

MEMORISED_SHARE = 0.25
# In a corpus where most real sentences have a near twin, the few others are too few to divide by.
LEAST_ROOM = 0.5
# The least overlap and patchwork of a text that is borrowed, and of one that is copied.
_BORROWED, _COPIED = (0.5, 0.7), (0.75, 0.9)
# Where more than these shares of real text reach those by themselves, as short texts on few
# subjects do, the bars rise until only the first share does.
_NATURALLY_BORROWED, _NATURALLY_COPIED = 0.05, 0.25
# A text is a commonplace if a bigram model would write it this often in a corpus of this size.
_COMMONPLACE = 0.01
# Each borrowed text costs this much even within real text's own rate, up to this share of them.
# Otherwise a model that borrows less than real text could top itself up for nothing.
_FEE, _MOST_FEE_SHARE = 0.4, 0.1
# Held-out text was used if this share of the samples, and this many standard errors, say so.
_REPLAYED_SHARE, _REPLAYED_ERRORS = 0.01, 4


class Traced(NamedTuple):
    texts: Numbered
    traces: Traces
    levels: tuple[Mask, Mask, Mask]
    """Whether each text is borrowed, copied, and a record word for word. Each holds the next."""

    def quoted_in(self, texts: Ints) -> Mask:
        """For each token of these texts."""
        lengths = self.texts.lengths
        return self.traces.quoted[ranges((lengths.cumsum() - lengths)[texts], lengths[texts])]


class Records:
    """The training texts and those of each held-out split, each traced to the others."""

    def __init__(
        self, training: Sequence[Sentence], corpus: Corpus | None, numbering: Numbering
    ) -> None:
        held_out = [shuffled(s.sentences) for s in (corpus.valid, corpus.test)] if corpus else []
        texts = list(chain(training, *held_out))
        self.training = slice(len(training))
        self.splits = np.repeat(range(1 + len(held_out)), list(map(len, [training, *held_out])))
        self.numbering, numbered = numbering, numbering.real(texts)
        self._tracer, self._places = Tracer(numbered), dict(zip(texts, count()))
        twins = np.bincount(numbered.identities)[numbered.identities]
        traces = self._tracer.trace()
        self._is_commonplace = _is_commonplace(numbered, twins)
        lone = np.flatnonzero(twins[self.training] == 1)
        self._bars = [
            [
                _raised(overlap, traces.overlap[lone], most),
                _raised(patch, traces.patchwork[lone], most),
            ]
            for (overlap, patch), most in [
                (_BORROWED, _NATURALLY_BORROWED),
                (_COPIED, _NATURALLY_COPIED),
            ]
        ]
        levels = self._levels(traces, np.where(twins > 1, np.arange(len(twins)), -1))
        self.own = Traced(numbered, traces, levels)
        self.is_repetitive = bool(levels[0][self.training].mean() > 1 - LEAST_ROOM)
        """Whether real text repeats itself so much that a copy cannot be told from a good guess."""

    def traced(self, samples: Sequence[Sentence]) -> Traced:
        texts, size = self.numbering.samples(samples), int(self.own.texts.lengths.sum())
        twins = np.fromiter(map(self._places.get, samples, repeat(-1)), np.int64)
        parts = (self._tracer.trace(texts.select(batch)) for batch in batches(samples, size))
        traces = Traces(*map(np.concatenate, zip(*parts, strict=True)))
        return Traced(texts, traces, self._levels(traces, twins))

    def _levels(self, traces: Traces, twins: Ints) -> tuple[Mask, Mask, Mask]:
        """`twins` has for each text a record that equals it, or -1."""
        is_exact = twins >= 0
        telling = ~(is_exact & self._is_commonplace[twins])
        borrowed, copied = (
            telling & (is_exact | (traces.overlap >= overlap) | (traces.patchwork >= patchwork))
            for overlap, patchwork in self._bars
        )
        return borrowed | copied, copied, telling & is_exact


@dataclass(frozen=True)
class Borrowing:
    sides: Sides
    records: Records
    samples: Traced

    def borrowed_share(self) -> Statistic:
        """The least share of the samples that must be borrowed, if the rest are like real text."""
        borrowed = self.samples.levels[0]
        fee = Statistic.of_mean(_FEE * borrowed / max(1, borrowed.mean() / _MOST_FEE_SHARE))
        return max(fee, *self._excess_by_level(), key=lambda share: share.value)

    def quoted_share(self) -> Statistic:
        """The same for the words of the other samples, in long runs or in rare ones."""
        training, shares = self.records.training, []
        kept, real_kept = ~self.samples.levels[0], ~self.records.own.levels[0][training]
        both = (
            (side.traces.quotation, side.traces.patchwork)
            for side in (self.samples, self.records.own)
        )
        for own, real in zip(*both, strict=True):
            natural = real[training][real_kept].sum() / max(real_kept.sum(), 1)
            shares.append(_excess(np.where(kept, own, natural), natural))
        return max(shares, key=lambda share: share.value)

    def is_memorised(self) -> bool:
        copied = max(share.value for share in self._excess_by_level()[1:])
        return copied > MEMORISED_SHARE or any(map(self._replays_held_out, range(3)))

    def _excess_by_level(self) -> list[Statistic]:
        levels = zip(self.samples.levels, self.records.own.levels, strict=True)
        return [_excess(own, real[self.records.training].mean()) for own, real in levels]

    def _replays_held_out(self, level: int) -> bool:
        """A model meets a text that it never saw no more often than one that it was trained on.

        Or than real texts meet it: a split may have its own subjects, or repeat training texts.
        """
        splits = self.records.splits
        sizes, samples = np.bincount(splits), len(self.sides.samples)

        def hits(texts: Traced, among: Mask | bool = True) -> Ints:
            sources = np.unique(texts.traces.source[texts.levels[level] & among])
            return np.bincount(splits[sources], None, len(sizes))

        own = hits(self.samples)
        for split in range(1, len(sizes)):
            natural = max(hits(self.records.own, splits == k)[split] / sizes[k] for k in (0, split))
            expected = max(own[0] / sizes[0] * sizes[split], natural * samples)
            # Both counts vary by chance. The 1 keeps two or three hits from seeming many.
            error = np.sqrt((own[0] + own[split]) * sizes[split] / sizes[0] + 1)
            if own[split] - expected > max(_REPLAYED_ERRORS * error, _REPLAYED_SHARE * samples):
                return True
        return False


def borrowing_of(evaluation: Evaluation) -> Borrowing:
    sides = shuffled_sides(evaluation)
    records = sides.prepared(Records, splits_of(evaluation), numbering_of(evaluation))
    return Borrowing(sides, records, records.traced(sides.samples))


def _raised(bar: float, natural: Floats, most: float) -> float:
    if np.count_nonzero(natural >= bar) <= most * len(natural):
        return bar
    return float(
        np.nextafter(np.quantile(natural, 1 - _NATURALLY_BORROWED, method="higher"), np.inf)
    )


def _excess(values: Floats | Mask, natural: float) -> Statistic:
    return Statistic.of_mean((values - natural) / max(1 - natural, LEAST_ROOM))


def _is_commonplace(records: Numbered, twins: Ints) -> Mask:
    """Whether the other records' bigrams would write each text by chance, as they would `x + y`."""
    tokens, bigrams = (records.ngrams(order, padded=True) for order in (1, 2))
    own, before = twins.repeat(tokens.lengths), np.roll(tokens.words, 1)
    pairs, contexts = bigrams.counts()[bigrams.words] - own, tokens.counts()[before] - own
    chances = np.maximum(pairs, 1e-9) / np.maximum(contexts, 1)
    return np.asarray(tokens.sum(np.log(chances)) > np.log(_COMMONPLACE / len(twins)))
