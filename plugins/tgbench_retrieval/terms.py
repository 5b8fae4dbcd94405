"""What rankers match on: runs of letters and digits, so that `two-dimensional` is two terms."""

import re
from collections.abc import Callable
from functools import cache

from textgen_bench import Split

Terms = list[list[str]]


def terms_of(split: Split, stem: bool) -> Terms:
    texts = [re.findall(r"[^\W_]+", " ".join(sentence)) for sentence in split.sentences]
    return [list(map(_stemmer(), text)) for text in texts] if stem else texts


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem import PorterStemmer  # Every run of `all` imports this module to plan.

    return cache(PorterStemmer().stem)
