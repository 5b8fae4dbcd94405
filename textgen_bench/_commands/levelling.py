"""Rows whose sample counts differ a little are scored again at the smallest, to be compared."""

import logging
from functools import partial
from pathlib import Path

from textgen_bench._core.dataset import Corpus
from textgen_bench._core.errors import TgbenchError
from textgen_bench._plugins.registry import Registry
from textgen_bench._plugins.spelling import split_variant
from textgen_bench._publishing.verify.rescoring import Rescoring
from textgen_bench._publishing.verify.sources import Data, samples_of
from textgen_bench._store.disk import Reader, write_document
from textgen_bench._store.records import RECORD, read_record, record_folders
from textgen_bench._tasks import TASKS

logger = logging.getLogger(__name__)

NEAR = 0.05
# Within this share, a ranking takes the counts as equal.
_EQUAL = 0.01


def level(board: Path, corpus: Corpus, registry: Registry) -> None:
    found = {
        folder: Reader().attempt(partial(read_record, folder)) for folder in record_folders(board)
    }
    records = {
        path: each for path, each in found.items() if each and TASKS[each.task].has_protocols
    }
    counts = {record.sample_count for record in records.values()}
    for folder, record in records.items():
        own = record.sample_count
        smallest = min(count for count in counts if count >= (1 - NEAR) * own)
        if smallest >= (1 - _EQUAL) * own or smallest in record.at_count:
            continue
        logger.info("Scoring %s at %d samples too, for comparison.", record.model, smallest)
        data = Data(record.dataset, split_variant(record.dataset)[0], corpus)
        try:
            scores = Rescoring(record, data, samples_of(folder, record, False), registry).at(
                smallest
            )
        except TgbenchError as error:
            logger.warning("%s is not compared at that count: %s", record.model, error)
            continue
        at_count = record.at_count | {smallest: scores}
        write_document(folder / RECORD, record.model_copy(update={"at_count": at_count}))
