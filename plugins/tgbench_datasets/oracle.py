"""`oracle`: sequences from a fixed random LSTM, which can also score any other (Yu et al. 2017)."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from textgen_bench import Dataset, Floats, Sentence, Texts
from tgbench_datasets import SyntheticOptions

Ids = NDArray[np.int64]

WORDS, LENGTH, WIDTH = 5000, 20, 32
# Few enough that their logits stay in the processor's cache.
_ROWS_AT_ONCE = 50
_IDS = {f"w{index}": index for index in range(WORDS)}


@cache
def weights() -> list[Floats]:
    """All standard normal, from the one generator whose stream numpy never changes."""
    shapes = [(WORDS, WIDTH), (2 * WIDTH, 4 * WIDTH), (4 * WIDTH,), (WIDTH, WORDS), (WORDS,)]
    return list(map(np.random.RandomState(0).standard_normal, shapes))


class OracleLstm(Dataset[SyntheticOptions]):
    def load(self) -> Texts:
        size = self.options.size
        points = np.random.RandomState(1).random_sample((size + size // 10, LENGTH))
        ids = np.concatenate([_draw(rows) for rows in _chunks(points)])
        texts = [" ".join(f"w{index}" for index in row) for row in ids.tolist()]
        return Texts(train=texts[:size], test=texts[size:])


def log_probabilities(sentences: Sequence[Sentence]) -> list[float]:
    possible = [i for i, s in enumerate(sentences) if len(s) == LENGTH and _IDS.keys() >= set(s)]
    found = np.full(len(sentences), -np.inf)
    for rows in _chunks(np.array(possible)):
        found[rows] = _score(np.array([[_IDS[word] for word in sentences[row]] for row in rows]))
    return list(map(float, found))


def _draw(points: Floats) -> Ids:
    def choose(position: int, chances: Floats) -> Ids:
        cumulative = chances.cumsum(1)
        return np.asarray((cumulative < points[:, [position]] * cumulative[:, -1:]).sum(1))

    return _unroll(len(points), choose)[0]


def _score(ids: Ids) -> Floats:
    return _unroll(len(ids), lambda position, _: ids[:, position])[1]


def _unroll(count: int, choose: Callable[[int, Floats], Ids]) -> tuple[Ids, Floats]:
    """`choose` picks from unnormalised chances. Gives its picks, and their log probability."""
    embedding, gates, gate_bias, output, output_bias = weights()
    hidden = cell = np.zeros((count, WIDTH))
    words, total = [np.zeros(count, np.int64)], np.zeros(count)
    for position in range(LENGTH):
        opened = np.hstack([embedding[words[-1]], hidden]) @ gates + gate_bias
        admit, keep, new, show = np.split(opened, 4, axis=1)
        cell = expit(keep) * cell + expit(admit) * np.tanh(new)
        hidden = expit(show) * np.tanh(cell)
        chances = np.exp(hidden @ output + output_bias)
        words.append(choose(position, chances))
        total += np.log(chances[np.arange(count), words[-1]] / chances.sum(1))
    return np.stack(words[1:], axis=1), total


def _chunks(rows: NDArray[Any]) -> list[NDArray[Any]]:
    return [rows[i : i + _ROWS_AT_ONCE] for i in range(0, len(rows), _ROWS_AT_ONCE)]
