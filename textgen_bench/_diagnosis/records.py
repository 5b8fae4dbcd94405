"""The real side of a diagnosis, which is indexed once for any number of sets of samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from textgen_bench._core.dataset import Sentence
from textgen_bench._core.metric import fixed_order
from textgen_bench._core.posterior import Floats
from textgen_bench._diagnosis.lines import Line
from textgen_bench.text import NearestTexts, Numbering
from textgen_bench.text._identifiers import Identifiers

# So many real texts tell their own rates to within a point and a half.
_MOST_DRAWN = 5000


@dataclass(frozen=True)
class Records:
    real: Sequence[Line]
    """What the samples should be like."""
    others: Sequence[Line] = ()
    """More that must not leak: the sources of pairs, and a benchmark's test split."""
    training: Sequence[Sentence] = ()
    """What the samples' model learnt from, if they are written freely."""
    blank_lines: int = 0
    """Those that were left out of `real`."""

    @cached_property
    def lines(self) -> list[Line]:
        return [*self.real, *self.others]

    @cached_property
    def drawn(self) -> list[int]:
        """The real texts that stand in for samples."""
        return list(fixed_order(len(self.real))[:_MOST_DRAWN])

    @cached_property
    def nearest(self) -> NearestTexts:
        return NearestTexts([line.sentence for line in self.real])

    @cached_property
    def nearness(self) -> Floats:
        """Of each drawn text, to the other real texts."""
        drawn = [self.real[place].sentence for place in self.drawn]
        return self.nearest.find(drawn, leave_out=True).similarity

    @cached_property
    def numbering(self) -> Numbering:
        return Numbering(self.training)

    @cached_property
    def identifiers(self) -> Identifiers:
        return Identifiers([line.text for line in self.lines])
