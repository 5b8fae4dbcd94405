"""How much of real text's variety the samples lack."""

import numpy as np

from textgen_bench.stats import Statistic
from textgen_bench.text import Ints


def shortfall(theirs: Ints, own: Ints, texts: Ints) -> Statistic:
    """In the distinct items that equally large draws can expect. `texts` hold the `own` items."""
    size = min(len(theirs), len(own))

    def distinct(side: Ints) -> float:
        return float((1 - (1 - size / len(side)) ** np.unique_counts(side).counts).sum())

    # An item adds to the count if the draw holds none of its repeats.
    alone = (1 - size / len(own)) ** (np.bincount(own)[own] - 1)
    influences, real = np.bincount(texts, alone.mean() - alone) * size / len(own), distinct(theirs)
    return Statistic(1 - distinct(own) / real, influences / real)
