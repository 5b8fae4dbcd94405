"""Question generation: a sentence of SQuAD, and a question that it answers (Du et al. 2017)."""

from textgen_bench import Dataset, Download, Options, Pair, Texts, read_lines
from tgbench_datasets import files


class Squad(Dataset[Options]):
    def load(self) -> Texts:
        train, valid, test = map(_pairs, (files.SQUAD_TRAIN, files.SQUAD_VALID, files.SQUAD_TEST))
        valid = _apart_from(test, valid)
        return Texts(train=_apart_from([*valid, *test], train), valid=valid, test=test)


class SmallSquad(Dataset[Options]):
    def load(self) -> Texts:
        # The harness keeps the questions of one sentence together.
        return Texts(train=[*_pairs(files.SQUAD_VALID), *_pairs(files.SQUAD_TEST)], valid=0.05)


def _pairs(download: Download) -> list[Pair]:
    # The column `answer` holds the whole sentence.
    columns = (read_lines(download.fetch(), column) for column in ("answer", "question"))
    return list(map(Pair, *columns))


def _apart_from(held_out: list[Pair], pairs: list[Pair]) -> list[Pair]:
    sources = {pair.source for pair in held_out}
    return [pair for pair in pairs if pair.source not in sources]
