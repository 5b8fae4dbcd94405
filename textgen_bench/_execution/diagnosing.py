"""Which records get a diagnosis."""

import logging
from collections.abc import Sequence

from textgen_bench._core.dataset import Sentence
from textgen_bench._core.errors import describe
from textgen_bench._core.names import REAL_TEXT
from textgen_bench._scoring.scorer import TaskScorer
from textgen_bench._store.documents import Record, StoredFinding

logger = logging.getLogger(__name__)


def diagnosis_of(
    record: Record, samples: Sequence[Sentence], scorer: TaskScorer
) -> list[StoredFinding] | None:
    """Real text gets none, since it would only be found to copy itself."""
    if record.model == REAL_TEXT or not scorer.spec.writes_freely:
        return None
    try:
        # Only here, so that a run with nothing to do does not wait for it.
        from textgen_bench._diagnosis.stored import records_of, stored_findings

        return stored_findings(samples, scorer.real.kept(records_of), scorer.corpus.tokeniser)
    except Exception as error:  # No score depends on it.
        logger.warning(
            "%s on %s gets no diagnosis: %s", record.model, record.dataset, describe(error)
        )
        return None
