"""One name for each class, however its labels were typed or saved."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from textgen_bench._data.normal_form import normalise


def class_names(labels: Iterable[object], known: Iterable[str] = ()) -> list[str]:
    """Labels that differ only in case take the spelling in `known`, or else their commonest.

    A missing one is "".
    """
    texts = ["" if label is None or label != label else str(label) for label in labels]
    counts = Counter(texts)
    tidied = {text: _tidied(text) for text in sorted(counts, key=lambda t: (counts[t], t))}
    names = {normalise(name): name for name in (*tidied.values(), *dict.fromkeys(known))}
    chosen = {text: names[normalise(name)] for text, name in tidied.items()}
    return [chosen[text] for text in texts]


def _tidied(label: str) -> str:
    """pandas turns 3 into 3.0 in a column with a gap, and Excel turns `True` into `TRUE`."""
    text = " ".join(unicodedata.normalize("NFC", label).split())
    if text.lower() in ("true", "false"):
        return text.lower()
    return text.removesuffix(".0") if text.removesuffix(".0").lstrip("-").isdecimal() else text
