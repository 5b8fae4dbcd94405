"""Texygen's split of the COCO captions."""

from textgen_bench import Dataset, Options, Texts, read_lines
from tgbench_datasets.files import COCO_TEST, COCO_TRAIN


class Coco(Dataset[Options]):
    def load(self) -> Texts:
        # The test file has other topics, so validation takes 1,000 of the training captions.
        return Texts(
            train=read_lines(COCO_TRAIN.fetch()), valid=0.1, test=read_lines(COCO_TEST.fetch())
        )
