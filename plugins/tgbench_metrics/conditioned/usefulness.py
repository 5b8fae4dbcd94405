"""`usefulness`: train a classifier on the samples, and test it on real text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from textgen_bench import (
    Evaluation,
    Floats,
    Measurement,
    Metric,
    NotApplicableError,
    Options,
    Sentence,
    fixed_order,
)
from textgen_bench.stats import mean_interval, percentile_interval, resample_counts
from textgen_bench.text import Classifier, Ints
from tgbench_metrics.describing import known
from tgbench_metrics.realism.borrowing import borrowing_of
from tgbench_metrics.sides import LEAST_SENTENCES, of_samples

Rows = Sequence[tuple[Sentence, str]]

# On each side, and in the test. It bounds the time.
_MOST_ROWS = 20_000
# Real text's F1 is the mean over this many separate draws, if it has the rows for them.
_DRAWS = 3


class Usefulness(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        real = evaluation.prepared(Usefulness, lambda: _RealText(evaluation))
        given = list(zip(evaluation.samples, evaluation.conditions, strict=False))
        rows = _shuffled([row for row in given if row[1] in real.classes])[:_MOST_ROWS]
        if len(rows) < LEAST_SENTENCES:
            raise NotApplicableError(
                f"it needs {LEAST_SENTENCES} samples whose labels the real text has too, and found "
                f"{len(rows)}. Spell the labels as the real text does."
            )
        count = min(len(rows), len(real.train))
        own = real.guesses(rows[:count])
        theirs = evaluation.cached(f"guesses from {count} rows", lambda: real.own_guesses(count))
        guesses = np.reshape([*own, *theirs], (-1, len(own))).astype(np.int64)
        gains = np.array([real.gains(guesses, times) for times in resample_counts(len(own))])
        if percentile_interval(1, gains[:, 1])[0] <= 0:
            raise NotApplicableError(
                f"a classifier learns nothing from {count:,} real texts either. Give more of them, "
                "or labels that the words tell."
            )
        value = float(_ratio(real.gains(guesses, np.ones(len(own)))))
        resamples = _ratio(gains.T).round(4).tolist()
        # The judge has seen the real-text row's samples, so the test texts stand in for them.
        agreed = real.agreement(real.test if evaluation.is_real_text else rows)
        by_class = dict(zip(real.tested, real.f1(guesses[0], np.ones(len(own))), strict=True))
        is_copy = (
            not evaluation.is_real_text and of_samples(evaluation, borrowing_of).is_memorised()
        )
        return Measurement(
            {
                "usefulness": value,
                "label-accuracy": float(agreed.mean()),
                "macro-f1": float(np.mean(list(by_class.values()))),
                **{f"class-f1/{label}": float(f1) for label, f1 in by_class.items()},
            },
            {"classifier": Classifier.NAME, "rows": count, "tested": len(own)},
            ["memorised"] if is_copy else [],
            headline=["usefulness", "label-accuracy"],
            notes=[] if evaluation.is_real_text else list(_notes(given, real)),
            intervals={"usefulness": percentile_interval(value, resamples)}
            | known({"label-accuracy": mean_interval(agreed, limits=(0, 1))}),
            resamples={"usefulness": resamples},
        )


class _RealText:
    def __init__(self, evaluation: Evaluation) -> None:
        if (corpus := evaluation.corpus) is None:
            raise NotApplicableError("it needs real texts to test on. Give them as --dataset.")
        train, test = (
            _shuffled(list(zip(split.sentences, split.labels or (), strict=False)))
            for split in (corpus.train, corpus.test)
        )
        self.classes = Counter(label for _, label in train)
        self.train = _in_real_shares(train)[:_MOST_ROWS]
        self.test = [row for row in test if row[1] in self.classes][:_MOST_ROWS]
        self.tested = sorted({label for _, label in self.test})
        if len(self.tested) < 2:
            raise NotApplicableError("it needs two classes that training and test text both have.")
        self._truth = self._numbers([label for _, label in self.test])

    def guesses(self, rows: Rows) -> Ints:
        """Of the test texts' classes, by a classifier that learnt from `rows`."""
        classifier = self._judge if rows == self.train else self._fitted(rows)
        return self._numbers(classifier.predict([text for text, _ in self.test]))

    def own_guesses(self, count: int) -> list[float]:
        """The same from each of a few draws of real text, joined."""
        rest, guesses = self.train, list[Ints]()
        while len(rest) >= count and len(guesses) < _DRAWS:
            guesses.append(self.guesses(rest[:count]))
            rest = _in_real_shares(rest[count:])
        return list(np.concatenate(guesses).tolist())

    def agreement(self, rows: Rows) -> Floats:
        texts, labels = zip(*rows, strict=True)
        return np.equal(self._judge.predict(texts), labels).astype(np.float64)

    def f1(self, guesses: Ints, times: Floats | Ints) -> Floats:
        """For each class that a test has, in which each text comes so many `times`."""
        truth, size = self._truth, len(self.tested) + 1
        real, guessed = np.bincount(truth, times, size), np.bincount(guesses, times, size)
        right = np.bincount(truth, times * (guesses == truth), size)
        return np.asarray(2 * right[real > 0] / (real + guessed)[real > 0])

    def gains(self, guesses: Ints, times: Floats | Ints) -> Floats:
        """The macro-F1 above chance of the first row of `guesses`, and the mean of the others'."""
        tables = np.array([self.f1(row, times) for row in guesses])
        # No way of guessing blindly does better than one over the number of classes.
        own, *real = tables.mean(axis=1) - 1 / tables.shape[1]
        return np.array([own, np.mean(real)])

    @cached_property
    def _judge(self) -> Classifier:
        return self._fitted(self.train)

    def _fitted(self, rows: Rows) -> Classifier:
        """Anyone can weigh rows to the real class shares, so a skew alone should cost nothing."""
        texts, labels = zip(*rows, strict=True)
        counts = Counter(labels)
        return Classifier(texts, labels, np.array([self.classes[k] / counts[k] for k in labels]))

    def _numbers(self, labels: Sequence[str]) -> Ints:
        numbers = {label: number for number, label in enumerate(self.tested)}
        return np.array([numbers.get(label, len(numbers)) for label in labels])


def _ratio(gains: Floats) -> Floats:
    return np.asarray(np.maximum(gains[0], 0) / np.maximum(gains[1], 1e-3))


def _shuffled(rows: Rows) -> Rows:
    """The order of a file's lines does not change it."""
    rows = sorted(rows)
    return [rows[place] for place in fixed_order(len(rows))]


def _in_real_shares(rows: Rows) -> Rows:
    """In an order whose every beginning has the classes in their shares, and each class early."""
    sizes, seen, turns = Counter(label for _, label in rows), Counter[str](), []
    for _, label in rows:
        turns.append(seen[label] / sizes[label])
        seen[label] += 1
    return [rows[place] for place in np.argsort(turns, kind="stable")]


def _notes(given: Rows, real: _RealText) -> Iterator[str]:
    counts = Counter(label for _, label in given)
    if unknown := sum(count for label, count in counts.items() if label not in real.classes):
        yield f"usefulness leaves out {unknown:,} samples, whose labels the real text lacks"
    if missing := len(real.classes.keys() - counts.keys()):
        yield f"no sample is of {missing} of the {len(real.classes)} classes"
    if len(given) - unknown > 1.25 * len(real.train):
        yield f"usefulness is of {len(real.train):,} samples, to match the real texts"
