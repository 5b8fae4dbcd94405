"""Which records get a diagnosis."""

import logging
from collections.abc import Sequence

from textgen_bench._core.dataset import Corpus, Sentence
from textgen_bench._core.errors import describe
from textgen_bench._core.names import REAL_TEXT
from textgen_bench._store.documents import Record, StoredFinding
from textgen_bench._tasks import TASKS

logger = logging.getLogger(__name__)


def diagnosis_of(
    record: Record, samples: Sequence[Sentence], corpus: Corpus
) -> list[StoredFinding] | None:
    """Real text gets none, since it would only be found to copy itself."""
    if record.model == REAL_TEXT or not TASKS[record.task].has_protocols:
        return None
    try:
        # It brings in scipy.stats, for which a run with nothing to do should not wait.
        from textgen_bench._diagnosis.stored import stored_findings

        return stored_findings(samples, corpus)
    except Exception as error:  # No score depends on it.
        logger.warning(
            "%s on %s gets no diagnosis: %s", record.model, record.dataset, describe(error)
        )
        return None
