"""What a check reports, and the wording that all checks share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from textgen_bench._core.dataset import Sentence
from textgen_bench._core.drawing import shortened
from textgen_bench._core.posterior import Floats
from textgen_bench.text import Ints, Mask

Kind: TypeAlias = Literal[
    "copying",
    "labels",
    "overfitting",
    "overused",
    "missing",
    "repetition",
    "length",
    "unknown-words",
    "stray-marks",
]

# One fault brings others with it: a loop lengthens a text, and a cut text ends oddly. So a kind
# weighs more than those that it can cause.
WEIGHTS: dict[Kind, float] = {
    "copying": 4,
    "labels": 4,
    "repetition": 3,
    "stray-marks": 3,
    "length": 2,
    "unknown-words": 1.5,
    "overfitting": 1.5,
    "overused": 1,
    "missing": 0.75,
}
FLAW_GAP, STYLE_GAP = 0.01, 0.03
"""The least gaps between two shares that matter: for outright flaws, and for the rest."""
EXAMPLES = 3
WITHHELD = "[withheld]"
_LONGEST_QUOTE = 80


@dataclass(frozen=True)
class Example:
    """`focus` is the tokens of it that matter."""

    text: int
    focus: Sequence[str] = ()
    at_end: bool = False
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Fault:
    """Texts go by their index: the samples, and then the real texts."""

    kind: Kind
    summary: str
    samples: Mask
    real_share: float
    examples: Sequence[Example]
    gap: float | None = None
    """What ranks it, if not the gap between its two shares."""

    @property
    def gravity(self) -> float:
        return WEIGHTS[self.kind] * (self.gap or float(self.samples.mean()) - self.real_share)


def fault(
    kind: Kind, does: str, has: Mask, count: int, examples: Sequence[Example], more: str = ""
) -> Fault:
    """`has` tells which texts do what `does` says, of which the first `count` are samples."""
    samples, real = has[:count], has[count:]
    theirs = how_many(real, "real text")
    if kind in ("copying", "unknown-words"):
        # Each was held against the others.
        theirs = "among the real texts themselves, " + (
            f"{percent(real.mean())} do" if real.any() else "none does"
        )
    summary = f"{percent(samples.mean())} of samples {does}; {theirs}. {more}".rstrip()
    return Fault(
        kind=kind, summary=summary, samples=samples, real_share=real.mean(), examples=examples
    )


def how_many(has: Mask, noun: str) -> str:
    return f"{percent(has.mean())} of {noun}s do" if has.any() else f"no {noun} does"


def percent(share: float) -> str:
    """Never rounded to none or to all."""
    digits = 0
    while 0 < share < 1 and not 10**-digits <= round(100 * share, digits + 1) <= 100 - 10**-digits:
        digits += 1
    return f"{share:.{digits}%}"


def some(count: int, plural: str) -> str:
    return f"{count:,} {plural.removesuffix('s') if count == 1 else plural}"


def quoted(text: str) -> str:
    mark = '"' if "'" in (text[:1], text[-1:]) else "'"
    return mark + shortened(text, _LONGEST_QUOTE) + mark


def listed(items: Sequence[str], joiner: str) -> str:
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else items[0]


def most(values: Floats | Ints, among: Mask, texts: Sequence[Sentence]) -> list[int]:
    """The texts to show: those with the highest values."""
    chosen = np.flatnonzero(among)
    return first_few(chosen[np.argsort(-values[chosen], kind="stable")], texts)


def first_few(indexes: Ints, texts: Sequence[Sentence]) -> list[int]:
    """No text twice."""
    shown: dict[Sentence, int] = {}
    for index in indexes:
        shown.setdefault(texts[index], int(index))
        if len(shown) == EXAMPLES:
            break
    return list(shown.values())
