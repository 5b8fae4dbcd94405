"""The samples beside a record, in which no sentence of the corpus is spelled out."""

import gzip
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import Field, TypeAdapter

from textgen_bench.data.files import MAX_LINE_CHARACTERS
from textgen_bench.errors import InputError
from textgen_bench.interfaces.dataset import Corpus, Sentence
from textgen_bench.store.disk import DamagedFileError, pack_lines
from textgen_bench.store.documents import Document
from textgen_bench.store.records import MAX_SAMPLES_BYTES, SAMPLES, samples_checksum

MAX_SAMPLES = 100_000


class Written(Document):
    text: str


class Quoted(Document):
    split: Literal["train", "valid", "test"]
    index: int = Field(ge=0)


def pack_samples(samples: Sequence[Sentence], texts: Sequence[str], corpus: Corpus) -> bytes:
    """A sample that equals a corpus sentence becomes its index."""
    places = {
        sentence: {"split": name, "index": index}
        for name, split in (("test", corpus.test), ("valid", corpus.valid), ("train", corpus.train))
        for index, sentence in enumerate(split.sentences)
    }
    pairs = zip(samples, texts, strict=True)
    return pack_lines(places.get(sample) or {"text": text} for sample, text in pairs)


def read_samples(folder: Path) -> list[Written | Quoted]:
    path = folder / SAMPLES
    if samples_checksum(folder) is None:
        raise DamagedFileError(path)
    try:
        with gzip.open(path) as file:
            data = file.read(MAX_SAMPLES_BYTES + 1)
        if len(data) > MAX_SAMPLES_BYTES or data.count(b"\n") > MAX_SAMPLES:
            raise InputError(
                f"{path} unpacks to more than the limit of {MAX_SAMPLES:,} samples "
                f"or {MAX_SAMPLES_BYTES >> 20} MiB."
            )
        read = TypeAdapter[Written | Quoted](Written | Quoted).validate_json
        samples = [read(line) for line in data.removesuffix(b"\n").split(b"\n")]
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error):
        raise DamagedFileError(path) from None
    if any(len(s.text) > MAX_LINE_CHARACTERS for s in samples if isinstance(s, Written)):
        raise InputError(f"{path} has a sample of more than {MAX_LINE_CHARACTERS:,} characters.")
    return samples
