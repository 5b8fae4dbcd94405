"""N-grams as dense integer ids, and the measures that only count them."""

from collections.abc import Iterator, Sequence

import numpy as np

from textgen_bench import Floats, Sentence
from tgbench_metrics.counting import Ints, dense_ids, word_ids

MAX_ORDER = 4
ORDERS = range(1, MAX_ORDER + 1)


def pair_ids(first: Ints, second: Ints) -> Ints:
    """One dense id for each distinct pair."""
    return dense_ids(first * (second.max(initial=0) + 1) + second)


def ngram_counts(
    samples: Sequence[Sentence], real: Sequence[Sentence] = ()
) -> Iterator[tuple[Ints, Ints]]:
    """Per order, each n-gram's count in the samples and in the real text. None spans sentences."""
    words, sentences = word_ids([*samples, *real])
    following = np.append(sentences[1:], -1)
    ids, ends = words, np.arange(len(words))
    for _ in ORDERS:
        in_samples, size = sentences[ends] < len(samples), ids.max(initial=0) + 1
        yield np.bincount(ids[in_samples], None, size), np.bincount(ids[~in_samples], None, size)
        extends = following[ends] == sentences[ends]
        ends = ends[extends] + 1
        ids = pair_ids(ids[extends], words[ends])


def distinct(samples: Sequence[Sentence]) -> list[float]:
    return [share((own > 0).sum(), own.sum()) for own, _ in ngram_counts(samples)]


def entropy(samples: Sequence[Sentence]) -> float:
    counts = np.bincount(word_ids(samples)[0])
    shares = counts / max(counts.sum(), 1)
    return float((shares * np.log(1 / shares)).sum())


def novelty(samples: Sequence[Sentence], real: Sequence[Sentence]) -> list[float]:
    return [share(own[other == 0].sum(), own.sum()) for own, other in ngram_counts(samples, real)]


def ms_jaccard(samples: Sequence[Sentence], real: Sequence[Sentence]) -> Floats:
    """Montahaei et al. 2019, for each highest order."""
    overlaps = []
    for own, other in ngram_counts(samples, real):
        rates = np.stack([own / len(samples), other / len(real)])
        overlaps.append(share(rates.min(axis=0).sum(), rates.max(axis=0).sum()))
    return np.asarray(np.cumprod(overlaps) ** (1 / np.array(ORDERS)))


def share(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0
