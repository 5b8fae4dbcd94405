"""A rank needs an interval, so a row of one seed gets one even where its metric gives none."""

import logging
from pathlib import Path

from textgen_bench._core.dataset import Corpus
from textgen_bench._core.errors import describe
from textgen_bench._leaderboard.boards import rows_with_records
from textgen_bench._leaderboard.marks import NO_INTERVAL
from textgen_bench._plugins.registry import Registry
from textgen_bench._plugins.spelling import split_variant
from textgen_bench._publishing.verify.rescoring import Rescoring
from textgen_bench._publishing.verify.sources import Data, samples_of
from textgen_bench._store.disk import write_document
from textgen_bench._store.documents import Record
from textgen_bench._store.records import RECORD, read_record, row_folder

logger = logging.getLogger(__name__)


def made_testable(
    board: Path, records: list[Record], corpus: Corpus, registry: Registry, rank_by: str | None
) -> list[Record]:
    """The board's `records`, after those that lacked an interval were given one and stored."""
    found = {(record.model, record.seed): record for record in records}
    for row, (first, *_) in rows_with_records(records, rank_by):
        score = row.ranked_by
        if NO_INTERVAL in row.marks and score and score not in row.self_reported:
            folder = board / row_folder(first.model, first.seed)
            data = Data(first.dataset, split_variant(first.dataset)[0], corpus)
            try:
                record = read_record(folder)
                stored = Rescoring(record, data, samples_of(folder, record, False), registry)
                record = stored.with_interval(score)
            except Exception as error:  # A plugin's metric may not bear few samples.
                logger.warning("%s gets no interval of %s: %s", row.model, score, describe(error))
                continue
            write_document(folder / RECORD, record)
            found[record.model, record.seed] = record
    return list(found.values())
