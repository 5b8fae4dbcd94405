"""Find the corpora and sample files that records name. No name in a record is used as a path."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_origin

from textgen_bench._core.dataset import Texts
from textgen_bench._core.digests import file_sha256
from textgen_bench._core.download import cache_folder, data_folder, download_to
from textgen_bench._core.errors import InputError, TgbenchError
from textgen_bench._core.names import REAL_TEXT
from textgen_bench._core.specs import DatasetSpec, Spec, TaskSpec
from textgen_bench._data.files import MAX_FILE_BYTES, ending, read_lines
from textgen_bench._data.opening import Encodings
from textgen_bench._data.raw_outputs import clean_samples
from textgen_bench._data.splitting import split_corpus
from textgen_bench._plugins.choices import Choice, choose, choose_dataset
from textgen_bench._plugins.registry import Registry
from textgen_bench._scoring.real_text import RealText
from textgen_bench._store.documents import Origin, Record
from textgen_bench._store.records import MAX_SAMPLES_BYTES
from textgen_bench._store.samples import MAX_SAMPLES, Sample, Written, read_samples
from textgen_bench._store.upgrade import tokeniser_behind


class UnverifiableError(TgbenchError):
    """Something that a record relies on is not here, or is not to be trusted."""


def refuse_text_options(owner: Spec, options: Mapping[str, Any]) -> None:
    """Text is safe only where the plugin lists it, as a choice or among the option's examples."""
    for name, value in options.items():
        field = owner.options.model_fields.get(name)
        listed = field and (
            get_origin(field.annotation) is Literal or value in (field.examples or ())
        )
        if not (listed or isinstance(value, int | float | None)):
            raise UnverifiableError(
                f"{owner.name}.{name} is no number, so it could name a file or an address"
            )


class Corpora:
    """The registered datasets, and those that the one who verifies has `given`."""

    def __init__(
        self,
        registry: Registry,
        given: Iterable[str],
        encoding: Encodings,
        labels: str | None = None,
    ) -> None:
        self._registry = registry
        chosen = (choose_dataset(registry, d, "cpu", {}, None, encoding, labels) for d in given)
        self._given = [(choice, choice.build().load()) for choice in chosen]
        self._loaded: dict[tuple[str, str, str], RealText] = {}
        self._tried: set[tuple[str, str, str]] = set()

    def of(self, record: Record) -> RealText:
        tokeniser = tokeniser_behind(record)
        key = (record.dataset, record.data, tokeniser)
        attempt = (record.dataset, record.preset, tokeniser)
        if key not in self._loaded and attempt not in self._tried:
            for choice, texts in self._candidates(record):
                try:
                    corpus = split_corpus(choice.label, texts, tokeniser)
                except InputError as error:
                    raise UnverifiableError(str(error).rstrip(".")) from None
                real = RealText.of_dataset(choice.spec, corpus)
                self._loaded[choice.label, real.data, tokeniser] = real
            self._tried.add(attempt)
        if key not in self._loaded:
            raise UnverifiableError(
                f"no dataset {record.dataset} with the checksum {record.data} is here. "
                "Give it with --dataset"
            )
        return self._loaded[key]

    def _candidates(self, record: Record) -> list[tuple[Choice[DatasetSpec], Texts]]:
        name, options = record.dataset_variant.name, record.dataset_variant.changed
        given = [each for each in self._given if each[0].label == record.dataset]
        if given or name not in self._registry.datasets:
            return given
        refuse_text_options(self._registry.datasets[name], options)
        choice = choose(self._registry.datasets[name], record.preset, options)
        return [(choice, choice.build().load())]


def cited_lines(origin: Origin, fetch: bool, keep_trailing: bool) -> list[str]:
    """The lines of a file of samples that a record cites in place of holding them."""
    cached = cache_folder() / "cited" / f"{origin.sha256}{ending(Path(origin.name))}"
    path = next((p for p in (cached, *_named(origin.name)) if _matches(p, origin.sha256)), None)
    if path is None:
        if not fetch:
            raise UnverifiableError(
                f"its samples are at {origin.url}. Give --fetch to download them, "
                f"or put {origin.name} anywhere in $TGBENCH_DATA_DIR"
            )
        path, is_sound = cached, partial(_matches, sha256=origin.sha256)
        if cause := download_to(path, str(origin.url), is_sound, MAX_SAMPLES_BYTES):
            raise UnverifiableError(f"{origin.url} cannot be downloaded, because {cause}")
    if (
        len(
            lines := read_lines(
                path, origin.column, encoding=origin.encoding, keep_trailing=keep_trailing
            )
        )
        > MAX_SAMPLES
    ):
        raise InputError(f"{origin.url} has more than the limit of {MAX_SAMPLES:,} samples.")
    return clean_samples(lines, origin.name) if origin.cleaned else lines


def _named(name: str) -> list[Path]:
    folder = data_folder()
    walk = os.walk(folder) if folder else ()
    return [Path(parent, name) for parent, _, names in walk if name in names]


def _matches(path: Path, sha256: str) -> bool:
    return path.is_file() and path.stat().st_size <= MAX_FILE_BYTES and file_sha256(path) == sha256


def samples_of(path: Path, record: Record, task: TaskSpec, fetch: bool) -> Sequence[Sample]:
    if record.samples_sha256:
        return read_samples(path)
    if record.origin and record.origin.url:
        return [
            Written(text=line)
            for line in cited_lines(record.origin, fetch, task.is_answered_by_line)
        ]
    if task.has_outputs and record.model != REAL_TEXT:
        raise UnverifiableError("it neither holds its samples nor cites them")
    return []
