"""The thresholds of `score --require`."""

import operator
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import textgen_bench as tgb
from textgen_bench._core.errors import unknown_name

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_FORM = re.compile(r"\s*(.+?)\s*(>=|<=|>|<)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*")


class Requirement(NamedTuple):
    score: str
    comparison: str
    threshold: float

    @classmethod
    def parse(cls, text: str) -> "Requirement":
        if not (match := _FORM.fullmatch(text)):
            raise tgb.InputError(
                f"--require {text} is not of the form 'realism>=0.5'. Keep the quotes, or the "
                "shell takes > for a redirection."
            )
        return cls(match[1], match[2], float(match[3]))

    def unmet(self, results: "Sequence[tgb.FileScores]") -> Iterator[str]:
        """A score that had no value meets nothing, and one that no metric gives is mistyped."""
        known = {name for result in results for name in result.scores}
        if self.score not in known and not any(
            n.startswith("no ") for r in results for n in r.notes
        ):
            raise unknown_name("score", self.score, known)
        for result in results:
            value = result.scores.get(self.score)
            if value is None or not _COMPARISONS[self.comparison](value, self.threshold):
                found = "missing" if value is None else f"{value:.6g}"
                wanted = f"{self.comparison} {self.threshold:g}"
                yield f"{result.file}: {self.score} is {found}, and must be {wanted}."
