"""The premises and hypotheses of SNLI, as plain sentences."""

from collections.abc import Iterable

from textgen_bench import Dataset, Download, Options, Texts, read_lines
from tgbench_datasets import files


class Snli(Dataset[Options]):
    def load(self) -> Texts:
        return Texts(train=_distinct([files.SNLI_ALL]), valid=0.02, test=0.02)


class SmallSnli(Dataset[Options]):
    def load(self) -> Texts:
        return Texts(train=_distinct(files.SNLI_PARTS), valid=0.05, test=0.05)


def _distinct(downloads: Iterable[Download]) -> list[str]:
    """The files repeat sentences, with and without capitals, spaces and the last full stop."""
    lines = (line for download in downloads for line in read_lines(download.fetch()))
    return list({"".join(line.lower().split()).rstrip("."): line for line in lines}.values())
