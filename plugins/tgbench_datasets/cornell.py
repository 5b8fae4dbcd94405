"""Dialogue: a line of a film from the Cornell corpus, and the reply to it."""

import hashlib
from collections import defaultdict

from textgen_bench import Dataset, Download, Options, Pair, Texts, read_lines
from tgbench_datasets import files

Films = dict[str, list[Pair]]

_SMALL_SHARES = {"valid": 0.05, "test": 0.1}


class Cornell(Dataset[Options]):
    def load(self) -> Texts:
        train, valid, test = map(
            _films, (files.CORNELL_TRAIN, files.CORNELL_VALID, files.CORNELL_TEST)
        )
        return Texts(
            train=_pairs(train, but=valid | test), valid=_pairs(valid, but=test), test=_pairs(test)
        )


class SmallCornell(Dataset[Options]):
    def load(self) -> Texts:
        films = _films(files.CORNELL_VALID, files.CORNELL_TEST)
        total = len(_pairs(films))
        # By a hash, which no seed or library version can change.
        left = sorted(films, key=lambda film: hashlib.sha256(film.encode()).digest())
        held: dict[str, list[Pair]] = defaultdict(list)
        for split, share in _SMALL_SHARES.items():
            while len(held[split]) < share * total:
                held[split] += films.pop(left.pop())
        return Texts(train=_pairs(films), valid=held["valid"], test=held["test"])


def _films(*downloads: Download) -> Films:
    films = defaultdict(list)
    for download in downloads:
        columns = (read_lines(download.fetch(), name) for name in ("movie_id", "line", "reply"))
        # A column ends at its last cell with text, and a row without text is no pair.
        for film, line, reply in zip(*columns, strict=False):
            films[film].append(Pair(line, reply))
    return films


def _pairs(films: Films, but: Films | None = None) -> list[Pair]:
    return [pair for film, pairs in films.items() if film not in (but or {}) for pair in pairs]
