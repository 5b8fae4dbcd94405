"""Customers' queries to a bank, each with one of 77 intents (Casanueva et al. 2020)."""

from textgen_bench import Dataset, Download, Labelled, Options, Texts, read_lines
from tgbench_datasets.files import BANKING_TEST, BANKING_TRAIN


class Banking(Dataset[Options]):
    def load(self) -> Texts:
        return Texts(train=_queries(BANKING_TRAIN), test=_queries(BANKING_TEST))


def _queries(download: Download) -> list[Labelled]:
    columns = (read_lines(download.fetch(), column) for column in ("text", "category"))
    return list(map(Labelled, *columns))
