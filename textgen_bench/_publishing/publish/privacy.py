"""Make of each result on a private corpus one that may be published."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from textgen_bench._core.dataset import Corpus
from textgen_bench._core.errors import InputError
from textgen_bench._core.names import REAL_TEXT
from textgen_bench._publishing.publish.merging import BY_SCORE
from textgen_bench._publishing.publish.public import is_public
from textgen_bench._publishing.publish.results import Result, rows_named
from textgen_bench._publishing.publish.screen import Screen, typed_texts, without_settings
from textgen_bench._publishing.verify.sources import Corpora, UnverifiableError
from textgen_bench._store.corpora import corpus_checksum, read_corpus
from textgen_bench._store.disk import LenientReader, pack_lines, write_bytes
from textgen_bench._store.documents import Record
from textgen_bench._store.records import SAMPLES
from textgen_bench._store.samples import read_samples

logger = logging.getLogger(__name__)


class Privacy:
    """Takes corpora from the run folder that `source` is or lies in, and from those `given`."""

    def __init__(
        self,
        source: Path,
        given: Corpora | None,
        scratch: Path,
        with_samples: bool,
        allow_leaks: bool,
    ) -> None:
        self._source, self._given, self._scratch = source, given, scratch
        self._with_samples, self._allow_leaks = with_samples, allow_leaks
        self._screens: dict[str, Screen | None] = {}

    def renamed(self, result: Result) -> Result:
        """A row's name spells its options, and decides its place."""
        record = result.record
        if not any(typed_texts(record)) or not self._guards(record):
            return result
        if screen := self._screen(record):
            return result.with_record(screen.settings(record))
        unchecked = () if record.text_withheld else typed_texts(record)
        return result.with_record(without_settings(record, unchecked))

    def publishable(self, result: Result) -> Result:
        if not self._guards(record := result.record):
            return result
        if record.text_withheld:
            return self._without_text(result) if result.is_changed else result
        if not self._with_samples:
            return self._without_text(result)
        if screen := self._screen(record):
            return self._screened(result, screen)
        raise InputError(
            f"Leaks cannot be looked for in {rows_named([record])}, as {self._source} lacks the "
            "corpus. Give it with --dataset, or give --allow-leaks."
        )

    def mended(self, result: Result) -> Result:
        """One that was published before keeps its samples, but for any leak that can be found."""
        screen = self._guards(result.record) and self._screen(result.record)
        return self._screened(self.renamed(result), screen) if screen else result

    def report(self, new: Iterable[Record], others: Iterable[Record]) -> None:
        corpora = ", ".join(sorted({record.dataset for record in new if self._guards(record)}))
        if corpora and self._with_samples:
            logger.warning(
                "Samples on the private corpus %s are published. Screening misses a paraphrase, "
                "and whatever many records share, so read them before you share the folder.",
                corpora,
            )
        elif corpora:
            logger.info(
                "%s is private, so no sample, example or finding is published, and its scores are "
                "marked as self-reported. --with-samples adds the samples, screened.",
                corpora,
            )
        earlier = [record for record in others if _has_text(record) and self._guards(record)]
        if earlier and not self._with_samples:
            logger.warning(
                "These rows keep the text that they were published with, though their corpus is "
                "private: %s. To leave it out, publish the folder to a new one.",
                rows_named(earlier),
            )

    def _guards(self, record: Record) -> bool:
        return not (self._allow_leaks or is_public(record))

    def _screen(self, record: Record) -> Screen | None:
        if record.data not in self._screens:
            corpus = self._stored.get(record.data)
            if not corpus and self._given:
                with suppress(UnverifiableError):
                    corpus = self._given.of(record).corpus
            self._screens[record.data] = Screen(corpus) if corpus else None
        return self._screens[record.data]

    def _without_text(self, result: Result) -> Result:
        """With no corpus at hand to check them against, its notes go too."""
        record, screen = result.record, self._screen(result.record)
        if record.descriptions.task.condition == "label":
            record = _with_numbered_classes(record, screen.corpus if screen else None)
        has_outputs = bool(record.samples_sha256 or record.origin or record.text_withheld)
        record = record.model_copy(
            update={
                "text_withheld": has_outputs,
                "self_reported": list(record.scores) if has_outputs else record.self_reported,
                "samples_sha256": None,
                "diagnosis": None,
                "showing": record.showing.model_copy(update={"examples": []}),
                "origin": record.origin
                and record.origin.model_copy(update={"url": None, "labels": []}),
            }
        )
        if screen:
            return result.with_record(screen.remarks(record))
        return result.with_record(record).updated(notes=[])

    def _screened(self, result: Result, screen: Screen) -> Result:
        record = screen.remarks(result.record)
        samples = read_samples(result.folder) if record.samples_sha256 else []
        try:
            stored = screen.samples(samples)
        except IndexError:
            raise InputError(f"{result.folder / SAMPLES} points past its corpus's end.") from None
        if not (count := sum(old is not new for old, new in zip(samples, stored, strict=True))):
            return result.with_record(record)
        folder = Path(mkdtemp(dir=self._scratch))
        packed = pack_lines(sample.model_dump(exclude_defaults=True) for sample in stored)
        write_bytes(folder / SAMPLES, packed)
        try:
            read_samples(folder)
        except InputError:
            raise InputError(
                f"{rows_named([record])} leaks too much of its corpus to withhold within the "
                "limits of a samples file. Publish it without its samples."
            ) from None
        seed = "" if record.seed is None else f", seed {record.seed}"
        logger.info(
            "%s%s: withheld what %d of its texts share with the corpus.",
            *(rows_named([record]), seed, count),
        )
        return Result(record, folder).updated(samples_sha256=hashlib.sha256(packed).hexdigest())

    @cached_property
    def _stored(self) -> dict[str, Corpus]:
        source = self._source.resolve()
        folders = (each / "corpora" for each in (source, *source.parents))
        files = next((found for f in folders if (found := sorted(f.glob("tokens-*.json")))), [])
        corpora = (LenientReader().attempt(partial(read_corpus, file, None)) for file in files)
        return {corpus_checksum(corpus): corpus for corpus in corpora if corpus}


def _has_text(record: Record) -> bool:
    return record.model != REAL_TEXT and bool(record.samples_sha256 or record.showing.examples)


def _with_numbered_classes(record: Record, corpus: Corpus | None) -> Record:
    """The name of a class is a word of the corpus."""
    if corpus is None:
        raise InputError(
            f"The scores of {rows_named([record])} may name its classes, and its corpus is not "
            "here. Give it with --dataset and --labels."
        )
    labels = {each for s in (corpus.train, corpus.valid, corpus.test) for each in s.labels or ()}
    numbers = {label: f"class-{place}" for place, label in enumerate(sorted(labels), 1)}
    qualifiers, described = defaultdict(set), record.descriptions.by_score()
    for qualifier, about in described.values():
        qualifiers[about.stem].add(qualifier)
    # A class may be called `test`, as the references of a BLEU are.
    stems = {stem for stem, own in qualifiers.items() if own - {""} <= labels}
    names = {
        name: f"{about.stem}/{numbers[qualifier]}"
        for name, (qualifier, about) in described.items()
        if qualifier and about.stem in stems
    }
    scores = tuple(
        (about, tuple(numbers.get(each, each) for each in own) if about.stem in stems else own)
        for about, own in record.descriptions.scores
    )
    changes: dict[str, Any] = {
        field: {names.get(name, name): each for name, each in getattr(record, field).items()}
        for field in BY_SCORE
    }
    changes["headline"] = [names.get(name, name) for name in record.headline]
    changes["descriptions"] = record.descriptions.model_copy(update={"scores": scores})
    return record.model_copy(update=changes)
