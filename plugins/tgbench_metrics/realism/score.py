"""From the samples' borrowing and distances to the six parts, and from those to the score."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from textgen_bench import Evaluation, Flag, Floats, Measurement, Metric, Options, Sentence
from textgen_bench.stats import Statistic, percentile_interval, redraw
from textgen_bench.text import Ints, Mask, Numbered
from tgbench_metrics.bleu.collapse import collapse_flags
from tgbench_metrics.realism import distances
from tgbench_metrics.realism.borrowing import Borrowing, Records, Traced, borrowing_of
from tgbench_metrics.realism.features import Describer, Description, within_budget
from tgbench_metrics.realism.overfitting import overuse
from tgbench_metrics.realism.variety import shortfall
from tgbench_metrics.sides import LEAST_SENTENCES, of_samples, require_enough

_ENOUGH_REAL = 100


class Realism(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        borrowing = of_samples(evaluation, borrowing_of)
        require_enough(sides := borrowing.sides)
        draws = _scores(redraw(_faults(evaluation, borrowing)))
        flags: list[Flag] = []
        if not evaluation.is_real_text:
            # The rule draws by position from samples that outnumber the real texts.
            if len(sides.samples) > len(evaluation.real):
                evaluation = replace(evaluation, samples=sides.samples)
            flags += ["memorised"] if borrowing.is_memorised() else []
            flags += collapse_flags(evaluation)
        return Measurement(
            {name: float(values[0]) for name, values in draws.items()},
            flags=flags,
            headline=["realism"],
            notes=list(_notes(borrowing)),
            intervals={name: percentile_interval(each[0], each) for name, each in draws.items()},
        )


class _Wording(NamedTuple):
    terms: Ints
    """The words and pairs of words that each text has."""
    holders: Ints
    phrases: Ints
    """The 4-gram that ends at each token."""
    texts: Ints

    @classmethod
    def of(cls, texts: Numbered) -> "_Wording":
        words, pairs, phrases = (texts.ngrams(order, padded=True) for order in (1, 2, 4))
        firsts = np.flatnonzero(np.append(words.earlier, pairs.earlier) == 0)
        terms = np.append(2 * words.words, 2 * pairs.words + 1)
        return cls(terms[firsts], np.tile(words.texts, 2)[firsts], phrases.words, words.texts)


class _RealSide:
    """Borrowed texts would pass every other check, so both sides lose theirs: they only cost."""

    def __init__(self, real: Sequence[Sentence], records: Records) -> None:
        counted = np.arange(len(real))[: within_budget(records.own.texts.lengths[records.training])]
        kept = np.flatnonzero(~_is_aside(records, records.own)[counted])
        self.describer = Describer(real[: len(counted)])
        whole = self.describer.describe(None, records.own.quoted_in(counted))
        self.description = Description(*(values[kept] for values in whole))
        self.wording = _Wording.of(texts := records.own.texts.select(kept))
        self.identities = texts.identities


def _is_aside(records: Records, texts: Traced) -> Mask:
    return texts.levels[0] & (not records.is_repetitive)


def _faults(evaluation: Evaluation, borrowing: Borrowing) -> dict[str, Statistic]:
    samples, real = borrowing.samples, borrowing.sides.prepared(_RealSide, borrowing.records)
    is_aside, count = _is_aside(borrowing.records, samples), len(real.identities)
    # A file of copies still needs something for the other parts to describe.
    own = np.argsort(is_aside, kind="stable")[: max(LEAST_SENTENCES, np.count_nonzero(~is_aside))]
    own = own[: within_budget(samples.texts.lengths[own])]
    texts = [borrowing.sides.samples[place] for place in own.tolist()]
    descriptions = real.description, real.describer.describe(texts, samples.quoted_in(own))
    both = Description(*map(np.concatenate, zip(*descriptions, strict=True)))
    wording = _Wording.of(samples.texts.select(own))
    of_own = {
        "overuse": overuse(evaluation, borrowing, own),
        "sameness": max(
            shortfall(real.wording.phrases, wording.phrases, wording.texts),
            shortfall(real.identities, samples.texts.identities[own], np.arange(len(own))),
            key=lambda share: share.value,
        ),
        "wording": distances.wording_margin(
            np.append(real.wording.terms, wording.terms),
            np.append(real.wording.holders, wording.holders + count),
            count,
        ),
        "loss": distances.earth_movers(both.loss, count),
        "unknown": distances.surplus(both.unknown, count),
        "misspelling": distances.surplus(both.misspelling, count),
        "length": distances.earth_movers(both.length, count),
        "detector": distances.squared_margin(both.features, count),
    }
    return {
        "borrowed": borrowing.borrowed_share(),
        "quoted": borrowing.quoted_share(),
        **{name: found.among(own, len(is_aside)) for name, found in of_own.items()},
    }


def _scores(draws: Mapping[str, Floats]) -> dict[str, Floats]:
    fault = {name: np.maximum(values, 0) for name, values in draws.items()}
    rest = {name: np.maximum(1 - values, 0) for name, values in fault.items()}
    originality = rest["borrowed"] * rest["quoted"] * rest["overuse"]
    shares = {"originality": originality, "variety": rest["sameness"]}
    squares = {
        "coverage": fault["wording"] ** 2,
        "fluency": fault["loss"] ** 2 + fault["unknown"] ** 2 + fault["misspelling"] ** 2,
        "length": fault["length"] ** 2,
        "disguise": fault["detector"],
    }
    parts = shares | {name: _likeness(square) for name, square in squares.items()}
    likeness = _likeness(np.sum(list(squares.values()), axis=0))
    return {
        "realism": shares["originality"] * shares["variety"] * likeness,
        **{f"realism/{name}": values for name, values in parts.items()},
    }


def _likeness(squared_distance: Floats) -> Floats:
    """It falls as one over the distance and never reaches 0, so bad and worse stay apart."""
    return np.asarray(1 / np.sqrt(1 + 2 * squared_distance))


def _notes(borrowing: Borrowing) -> Iterator[str]:
    samples, real = len(borrowing.sides.samples), len(borrowing.sides.real)
    sides = [("samples", samples, distances.ENOUGH), ("real texts", real, _ENOUGH_REAL)]
    for what, count, least in sides:
        if count < least:
            yield f"too few {what} for realism to mean much ({count}; give {least} or more)"
    if borrowing.records.is_repetitive:
        yield (
            "most real texts repeat another, so realism cannot see copying; "
            "remove the repeats if they are an accident"
        )
