"""The responses of a run folder that can be rated, each under an id that gives nothing away."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from textgen_bench._core.dataset import as_written, with_text
from textgen_bench._core.digests import digest
from textgen_bench._core.errors import InputError
from textgen_bench._leaderboard.boards import read_records
from textgen_bench._plan.cell import CELL, Cell
from textgen_bench._plugins.registry import discover
from textgen_bench._scoring.real_text import RealText
from textgen_bench._scoring.scorer import TaskScorer
from textgen_bench._store.corpora import read_corpus
from textgen_bench._store.disk import read_document
from textgen_bench._store.documents import Record
from textgen_bench._store.samples import Written, read_samples

MOST_RATED = 1000


@dataclass(frozen=True)
class Rateable:
    """One record of the task `conditional`. What is rated is the first draw of each response."""

    out: Path
    folder: Path
    record: Record

    def id_of(self, response: int) -> str:
        """It changes with the outputs, so no rating can pass to a text that was not read."""
        record = self.record
        # The letter keeps a spreadsheet from taking it for a number.
        return "r" + digest(
            record.model, record.preset, record.cell, record.samples_sha256, response
        )

    def texts(self, count: int) -> Iterator[tuple[str, str, str]]:
        """Id, source and output, for the first `count` responses."""
        cell = read_document(self.folder / CELL, Cell)
        corpus = read_corpus(self.out / cell.tokens_file, None)
        real = RealText(data=cell.data, tokeniser=corpus.tokeniser, corpus=corpus)
        scorer = TaskScorer.of_record(self.record, discover().tasks[self.record.task], real)
        outputs = [
            with_text((), each.text) if isinstance(each, Written) else each.sentence(corpus)
            for each in read_samples(self.folder)
        ]
        for place, response in enumerate(scorer.evaluation(outputs).responses[:count]):
            yield self.id_of(place), " ".join(response.source), as_written(response.draws[0])


def rateable(out: Path) -> list[Rateable]:
    found = [
        Rateable(out, folder, record)
        for folder, record in read_records(out).items()
        if record.descriptions.task.condition == "source" and (folder / CELL).exists()
    ]
    if not found:
        raise InputError(f"{out} holds no responses. Give the --out folder of a run on pairs.")
    return found
