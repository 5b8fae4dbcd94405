"""Find the records on users' own corpora, and make copies of them that leak nothing."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from textgen_bench._core.dataset import Corpus
from textgen_bench._core.errors import InputError
from textgen_bench._data.tokeniser import TEXYGEN
from textgen_bench._diagnosis.withholding import withheld
from textgen_bench._plugins.registry import installed
from textgen_bench._plugins.spelling import split_variant
from textgen_bench._publishing.verify.sources import Corpora, UnverifiableError
from textgen_bench._store.corpora import corpus_checksum, read_corpus
from textgen_bench._store.disk import Reader, pack_lines, write_bytes, write_document
from textgen_bench._store.documents import Record
from textgen_bench._store.records import RECORD, SAMPLES
from textgen_bench._store.samples import Pieced, Sample, Written, read_samples

logger = logging.getLogger(__name__)

_NAMED_ROWS = 10


class Screen:
    """Takes corpora from the run folder that `source` is or lies in, and from `datasets`."""

    def __init__(self, source: Path, datasets: Sequence[str], encoding: str | None) -> None:
        self._source = source.resolve()
        self._given = Corpora(installed(), datasets, encoding) if datasets else None
        self.unchecked: dict[Path, Record] = {}
        """The records whose corpus was not found."""

    def copies(
        self, records: Mapping[Path, Record], scratch: Path
    ) -> dict[Path, tuple[Path, Record]]:
        """For each record that leaks, a folder in `scratch` with one that does not."""
        by_corpus: dict[str, dict[Path, list[Sample]]] = defaultdict(dict)
        for path, record in records.items():
            if not _is_on_bundled_dataset(record):
                samples = read_samples(path) if record.samples_sha256 else []
                if any(_texts(record, samples)):
                    by_corpus[record.data][path] = samples
        made: dict[Path, tuple[Path, Record]] = {}
        for group in by_corpus.values():
            if (corpus := self._corpus(records[next(iter(group))])) is None:
                self.unchecked |= {path: records[path] for path in group}
                continue
            texts = {path: list(_texts(records[path], samples)) for path, samples in group.items()}
            leaks = withheld((text for own in texts.values() for text in own), corpus)
            for path, samples in group.items():
                if count := sum(text in leaks for text in texts[path]):
                    folder = scratch / str(len(made))
                    made[path] = folder, _write_copy(folder, records[path], samples, leaks)
                    seed = "" if records[path].seed is None else f", seed {records[path].seed}"
                    logger.info(
                        "%s%s: withheld what %d of its texts share with the corpus.",
                        *(rows_named([records[path]]), seed, count),
                    )
        return made

    def _corpus(self, record: Record) -> Corpus | None:
        if self._given:
            with suppress(UnverifiableError):
                return self._given.of(record).corpus
        return self._stored.get(record.data)

    @cached_property
    def _stored(self) -> dict[str, Corpus]:
        folders = (each / "corpora" for each in (self._source, *self._source.parents))
        files = next((found for f in folders if (found := sorted(f.glob("tokens-*.json")))), [])
        corpora = (Reader().attempt(partial(read_corpus, file, None)) for file in files)
        return {corpus_checksum(corpus): corpus for corpus in corpora if corpus}


def rows_named(records: Iterable[Record], with_board: bool = False) -> str:
    names = sorted(
        {f"{r.model} on {r.dataset}" + f" ({r.task}, {r.protocol})" * with_board for r in records}
    )
    more = len(names) - _NAMED_ROWS
    return ", ".join(names[:_NAMED_ROWS]) + f" and {more} more" * (more > 0)


def _is_on_bundled_dataset(record: Record) -> bool:
    """A user's folder may be named like one, but it gets another tokeniser."""
    registry = installed()
    spec = registry.datasets.get(split_variant(record.dataset)[0])
    is_bundled = spec is not None and spec not in registry.third_party
    return bool(spec and is_bundled and spec.tokeniser == (record.tokeniser or TEXYGEN))


def _texts(record: Record, samples: list[Sample]) -> Iterator[str]:
    yield from (sample.text for sample in samples if isinstance(sample, Written))
    yield from (text for example in record.showing.examples for text in example.texts if text)


def _write_copy(
    folder: Path, record: Record, samples: list[Sample], leaks: Mapping[str, Pieced]
) -> Record:
    examples = [
        example.model_copy(update={"texts": [None if t in leaks else t for t in example.texts]})
        for example in record.showing.examples
    ]
    changes: dict[str, object] = {
        "showing": record.showing.model_copy(update={"examples": examples})
    }
    if samples:
        stored = (leaks.get(s.text, s) if isinstance(s, Written) else s for s in samples)
        packed = pack_lines(sample.model_dump(exclude_defaults=True) for sample in stored)
        write_bytes(folder / SAMPLES, packed)
        changes["samples_sha256"] = hashlib.sha256(packed).hexdigest()
        try:
            read_samples(folder)
        except InputError:
            raise InputError(
                f"{rows_named([record])} leaks too much of its corpus to withhold within the "
                "limits of a samples file. Remove the row, or give --allow-leaks."
            ) from None
    write_document(folder / RECORD, record := record.model_copy(update=changes))
    return record
