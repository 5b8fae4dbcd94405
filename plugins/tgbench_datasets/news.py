"""Sentences of the WMT 2017 news corpus, as the text GAN papers use them."""

from textgen_bench import Dataset, Options, Texts, read_lines
from tgbench_datasets.files import NEWS_TEST, NEWS_TRAIN, NEWS_VALID


class News(Dataset[Options]):
    def load(self) -> Texts:
        # The validation file is from another release, and may overlap this training file.
        train, test = (read_lines(file.fetch()) for file in (NEWS_TRAIN, NEWS_TEST))
        return Texts(train=train, valid=0.02, test=test)


class SmallNews(Dataset[Options]):
    def load(self) -> Texts:
        return Texts(train=[*read_lines(NEWS_VALID.fetch()), *read_lines(NEWS_TEST.fetch())])
