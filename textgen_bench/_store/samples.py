"""The samples beside a record, in which no sentence of the corpus is spelled out."""

import gzip
import sys
import zlib
from collections.abc import Sequence
from itertools import starmap, zip_longest
from pathlib import Path
from typing import Any, Literal, TypeAlias

from pydantic import Field, TypeAdapter

from textgen_bench._core.dataset import Corpus, Sentence, Split, as_written, with_text
from textgen_bench._core.errors import InputError
from textgen_bench._data.files import MAX_LINE_CHARACTERS
from textgen_bench._data.samples import tokenise_sample
from textgen_bench._store.disk import DamagedFileError, long_path, pack_lines
from textgen_bench._store.documents import Document
from textgen_bench._store.records import MAX_SAMPLES_BYTES, SAMPLES, samples_checksum
from textgen_bench._store.spelling import Spelling

MAX_SAMPLES = 100_000
# Spaces between tokens, and quotation marks spelled as two signs, can lengthen a text this much.
_SPACED = 3


class Written(Document):
    text: str


class _Reference(Document):
    split: Literal["train", "valid", "test"]
    index: int = Field(ge=0)
    source: bool = False
    """The pair's source, and not its target."""

    def whole(self, corpus: Corpus) -> Sentence:
        split: Split = getattr(corpus, self.split)
        return ((split.sources or ()) if self.source else split.sentences)[self.index]


class Quoted(_Reference):
    tokens: int | None = Field(default=None, ge=1)
    """If given, the sample is the text that this many tokens make when joined by spaces."""
    spelling: Spelling | None = None
    """If given, it turns that text, or the whole sentence's, into the sample as it was written."""

    def sentence(self, corpus: Corpus) -> Sentence:
        whole = self.whole(corpus)
        joined = " ".join(whole[: self.tokens])
        if self.spelling:
            return tokenise_sample(self.spelling.of(joined), corpus.tokeniser)
        return (
            with_text(whole, joined)
            if self.tokens is None
            else tokenise_sample(joined, corpus.tokeniser)
        )


class Span(_Reference):
    """Characters of a sentence's tokens joined by spaces, which the corpus's checksum covers."""

    start: int = Field(ge=0)
    stop: int = Field(ge=0)
    shift: int = 0
    """Added to each code point, as from a plain digit to a wide one."""

    def text(self, corpus: Corpus) -> str:
        own = " ".join(self.whole(corpus))[self.start : self.stop]
        return "".join(chr((ord(each) + self.shift) % (sys.maxunicode + 1)) for each in own)


class Redacted(Document):
    """A sample in which what it shares with the corpus is a reference."""

    parts: list[str | Span]
    spelling: Spelling
    """It turns the parts, put together, into the sample as it was written."""

    def text(self, corpus: Corpus) -> str:
        parts = (part if isinstance(part, str) else part.text(corpus) for part in self.parts)
        return self.spelling.of("".join(parts))

    def sentence(self, corpus: Corpus) -> Sentence:
        return tokenise_sample(self.text(corpus), corpus.tokeniser)

    @property
    def size(self) -> int:
        """The most characters that its parts can make, known without the corpus."""
        return sum(len(p) if isinstance(p, str) else max(1, p.stop - p.start) for p in self.parts)


Sample: TypeAlias = Written | Quoted | Redacted


def corpus_places(corpus: Corpus) -> dict[Sentence, dict[str, Any]]:
    """Every sentence of the corpus, sources too, each with the fields of its `Quoted`."""
    return {
        sentence: {"split": name, "index": index, **side}
        for name, split in (("test", corpus.test), ("valid", corpus.valid), ("train", corpus.train))
        for side, sentences in (({"source": True}, split.sources or ()), ({}, split.sentences))
        for index, sentence in enumerate(sentences)
    }


def pack_samples(
    samples: Sequence[Sentence], texts: Sequence[str], corpus: Corpus, pairs: Sequence[int] = ()
) -> bytes:
    """A sample that is a corpus sentence, or the start of its own source, becomes an index.

    For responses, `pairs` gives the test pair of each.
    """
    places, sources = corpus_places(corpus), corpus.test.sources or ()

    def line(sample: Sentence, text: str, pair: int | None) -> dict[str, object]:
        if sample in places:
            joined = " ".join(sample)
            if joined == text or joined == (written := as_written(sample)):
                return places[sample]
            return places[sample] | {"spelling": Spelling.between(joined, written).model_dump()}
        # Tokenising tokens can change them, so a copy need not equal its original.
        words = tuple(text.split(" "))
        if words in places:
            return places[words] | {"tokens": len(words)}
        if pair is not None and words == sources[pair][: len(words)]:
            return {"split": "test", "index": pair, "source": True, "tokens": len(words)}
        return {"text": text}

    return pack_lines(starmap(line, zip_longest(samples, texts, pairs)))


def read_samples(folder: Path) -> list[Sample]:
    path = folder / SAMPLES
    if samples_checksum(folder) is None:
        raise DamagedFileError(path)
    try:
        with gzip.open(long_path(path)) as file:
            data = file.read(MAX_SAMPLES_BYTES + 1)
        if len(data) > MAX_SAMPLES_BYTES or data.count(b"\n") > MAX_SAMPLES:
            raise InputError(
                f"{path} unpacks to more than the limit of {MAX_SAMPLES:,} samples "
                f"or {MAX_SAMPLES_BYTES >> 20} MiB."
            )
        read = TypeAdapter[Sample](Sample).validate_json
        samples = [read(line) for line in data.removesuffix(b"\n").split(b"\n")]
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error):
        raise DamagedFileError(path) from None
    if any(len(s.text) > MAX_LINE_CHARACTERS for s in samples if isinstance(s, Written)):
        raise InputError(f"{path} has a sample of more than {MAX_LINE_CHARACTERS:,} characters.")
    sizes = [sample.size for sample in samples if isinstance(sample, Redacted)]
    if (
        max(sizes, default=0) > _SPACED * MAX_LINE_CHARACTERS
        or sum(sizes) > _SPACED * MAX_SAMPLES_BYTES
    ):
        raise InputError(f"{path} refers to more text than a samples file may hold.")
    return samples
