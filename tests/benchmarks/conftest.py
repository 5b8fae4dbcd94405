import pytest

from textgen_bench import read_lines, tokenise
from tgbench_datasets.files import COCO_TEST, COCO_TRAIN


@pytest.fixture(scope="session")
def files(real_data):
    """10,000 captions to stand as samples, and 10,000 as references."""
    return COCO_TEST.fetch(), COCO_TRAIN.fetch()


@pytest.fixture(scope="session")
def tokenised(files):
    return [[tokenise(line) for line in read_lines(file)] for file in files]
