"""Texts as arrays, and the searches and counts that metrics share. It needs only NumPy to load.

Each index is built once, of real text, and then asked about any number of samples.
"""

from textgen_bench.text._arrays import (
    Ints,
    Mask,
    changes,
    holders,
    pair_ids,
    ranges,
    run_lengths,
    sort_together,
)
from textgen_bench.text._classifier import Classifier
from textgen_bench.text._count_model import CountModel, Reading
from textgen_bench.text._nearest import NEAR, NearestTexts
from textgen_bench.text._ngrams import NgramIndex
from textgen_bench.text._numbering import Ngrams, Numbered, Numbering
from textgen_bench.text._rare_phrases import RarePhrases
from textgen_bench.text._tokens import Tokens

__all__ = [
    "NEAR",
    "Classifier",
    "CountModel",
    "Ints",
    "Mask",
    "NearestTexts",
    "NgramIndex",
    "Ngrams",
    "Numbered",
    "Numbering",
    "RarePhrases",
    "Reading",
    "Tokens",
    "changes",
    "holders",
    "pair_ids",
    "ranges",
    "run_lengths",
    "sort_together",
]
