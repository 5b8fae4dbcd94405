"""Whether samples lean on the training text, though they copy none of it."""

from collections.abc import Iterator, Sequence

import numpy as np

from textgen_bench._core.dataset import Sentence
from textgen_bench._diagnosis.faults import Example, Fault, most
from textgen_bench._diagnosis.records import Records
from textgen_bench.text import RarePhrases
from textgen_bench.text._rare_phrases import Uses

# The least share of the samples' rare phrases that is in excess, and in its allowances for chance.
# Each of those is two standard errors.
_LEAST_EXCESS, _ALLOWANCES = 0.1, 1.75
# A sample is listed if fewer than this share of the training texts have as high a rate.
_UNUSUAL = 0.1
# With fewer on a side, the standard error is no guide.
_LEAST_TEXTS = 100
_AT_ONCE = 50_000


def overfitting(
    samples: Sequence[Sentence], records: Records, copying: Sequence[Fault]
) -> Iterator[Fault]:
    """The samples of a finding of `copying` do not count. It can cause this one, so it leads."""
    is_copy = np.any([np.zeros(len(samples), bool), *(each.samples for each in copying)], axis=0)
    if min(int(np.sum(~is_copy)), len(records.training)) < _LEAST_TEXTS:
        return
    phrases = RarePhrases(records.numbering.real(records.training))
    parts = (samples[first : first + _AT_ONCE] for first in range(0, len(samples), _AT_ONCE))
    uses = np.hstack([phrases.uses(records.numbering.samples(part)) for part in parts])
    own, real = Uses(*uses * ~is_copy), phrases.uses()
    excess = own.overuse(real)
    if real.rate and excess.value > max(_LEAST_EXCESS, _ALLOWANCES * excess.allowance):
        rates, usual = (side.rare / side.phrases.clip(min=1) for side in (own, real))
        bar = np.quantile(usual, 1 - _UNUSUAL)
        yield Fault(
            kind="overfitting",
            summary=f"The samples use phrases that only one training text has "
            f"{own.rate / real.rate:.1f} times as often as new real text would. The model leans on "
            "its training texts, which a higher temperature only hides. Stop training earlier, or "
            "regularise.",
            samples=rates > bar,
            real_share=np.mean(usual > bar),
            examples=[
                Example(text, note=f"{own.rare[text]:.0f} such phrases")
                for text in most(own.rare, rates > bar, samples)
            ],
            gap=min([excess.value, *(each.gravity / 2 for each in copying)]),
        )
