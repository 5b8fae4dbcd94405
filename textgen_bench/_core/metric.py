"""The metric interface: one call from an `Evaluation` to a `Measurement`."""

from __future__ import annotations

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Generic, Literal, TypeAlias, TypeVar, cast

from textgen_bench._core.capabilities import Decoding
from textgen_bench._core.dataset import Corpus, OptionsT, Oracle, Sentence, Tagger
from textgen_bench._core.model import Model

T = TypeVar("T")
Flag: TypeAlias = Literal["memorised", "mode-collapse", "posterior-collapse", "ignores-prompt"]


Cache: TypeAlias = Callable[[str, Callable[[], list[float]]], list[float]]


def _uncached(name: str, compute: Callable[[], list[float]]) -> list[float]:
    return compute()


def _chosen(values: Sequence[T], places: Sequence[int]) -> list[T]:
    return [values[place] for place in places] if values else []


@lru_cache(maxsize=16)
def fixed_order(size: int) -> tuple[int, ...]:
    """One fixed shuffle of `range(size)`. Only `random()` is stable across Python versions."""
    rng = random.Random(0)
    return tuple(sorted(range(size), key=lambda _: rng.random()))


@dataclass(frozen=True, kw_only=True)
class Response:
    """A test pair, and what a model made of its source."""

    source: Sentence
    target: Sentence
    other_targets: Sequence[Sentence] = ()
    """Any more that the test split has for this same source."""
    likeliest: Sentence
    draws: Sequence[Sentence]
    """Ten for each of the first thousand responses (ten at `quick`), and one for the rest."""


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """All that a metric may look at."""

    samples: Sequence[Sentence] = ()
    references: Mapping[str, Sequence[Sentence]] = field(default_factory=dict)
    """The protocol's references: `train` and `test`, or `""` for a lone references file."""
    real: Sequence[Sentence] = ()
    """The text that samples should resemble: the training file, or the references file."""
    conditions: Sequence[str] = ()
    """What each sample was asked for with, if anything: its source, its label or its prompt."""
    real_conditions: Sequence[str] = ()
    """The same for each of `real`."""
    own_references: Mapping[str, Mapping[int, int]] = field(default_factory=dict)
    """Per reference set, each sample that was itself drawn into the set, and its position there."""
    responses: Sequence[Response] = ()
    """For the task `conditional`, in a fixed shuffle of the test split."""
    corpus: Corpus | None = None
    model: Model[Any] | None = None
    tagger: Tagger | None = None
    """Present if the model reads tags."""
    decoding: Decoding | None = None
    seed: int = 0
    oracle: Oracle | None = None
    tokeniser: str = "texygen"
    """The name of the one that made the tokens, for `tokenise`."""
    device: str = "cpu"
    """Where a metric may run a network of its own."""
    is_real_text: bool = False
    """True for the `real-text` row, whose samples are drawn from `real`."""
    cached: Cache = _uncached
    """`cached(name, compute)` keeps numbers that depend only on the dataset, for later cells."""
    _prepared: dict[Hashable, Any] = field(default_factory=dict, repr=False, compare=False)

    def prepared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Something that depends only on the real text, such as an index of it.

        It is computed once for all the metrics and all the samples that meet that text.
        """
        if key not in self._prepared:
            self._prepared[key] = compute()
        return cast(T, self._prepared[key])

    def subsample(self, count: int) -> Evaluation:
        """The same, with a fixed draw of at most `count` of the samples."""
        size = len(self.samples)
        return self if count >= size else self.part(fixed_order(size)[:count])

    def part(self, kept: Sequence[int]) -> Evaluation:
        """The same, with only the samples at those places."""
        own = {
            name: {new: positions[old] for new, old in enumerate(kept) if old in positions}
            for name, positions in self.own_references.items()
        }
        return replace(
            self,
            samples=[self.samples[i] for i in kept],
            conditions=_chosen(self.conditions, kept),
            own_references=own,
        )

    def real_text(self, count: int) -> Evaluation:
        """The same, with at most `count` real sentences in place of the samples."""
        name = "train" if "train" in self.references else ""
        # References are drawn from the start of the fixed order, so the two meet only if they must.
        order = fixed_order(len(self.real))
        places = range(max(0, len(order) - count), len(order))
        shared = {i: p for i, p in enumerate(places) if p < len(self.references[name])}
        drawn = [order[place] for place in places]
        return replace(
            self,
            samples=_chosen(self.real, drawn),
            conditions=_chosen(self.real_conditions, drawn),
            own_references={name: shared},
            model=None,
            decoding=None,
            is_real_text=True,
        )


@dataclass(frozen=True)
class Measurement:
    scores: Mapping[str, float]
    details: Mapping[str, str | int | float] = field(default_factory=dict)
    """Choices made inside the metric, for the signature of each score."""
    flags: Sequence[Flag] = ()
    headline: Sequence[str] | None = None
    """The scores that a table shows unless asked for more. None means all of them."""
    notes: Sequence[str] = ()
    """Marks for the row that are no fault. `score` shows them as warnings."""
    per_query: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """For a score that is a mean over queries, each one's value. Its interval is then over them."""
    files: Mapping[str, str] = field(default_factory=dict)
    """Texts by file name, to keep beside the record in the run folder. They are not published."""
    intervals: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """For a score, its 95% interval over the samples or test items."""
    resamples: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """A score's values on bootstrap draws of the test items. Every row must get the same draws,
    so that two rows' values can be paired."""


class Metric(ABC, Generic[OptionsT]):
    def __init__(self, options: OptionsT) -> None:
        self.options = options

    @abstractmethod
    def measure(self, evaluation: Evaluation) -> Measurement:
        """Score it, or raise `NotApplicableError`. Keep nothing from one call to the next."""
