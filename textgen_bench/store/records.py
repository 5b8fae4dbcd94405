"""Where records lie, in a run folder and a published one alike, and the samples beside them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from textgen_bench.digests import digest, file_sha256
from textgen_bench.interfaces.dataset import Corpus, Sentence
from textgen_bench.store.disk import DamagedFileError, pack_lines, read_document
from textgen_bench.store.documents import Record

RECORD = "record.json"
SAMPLES = "samples.jsonl.gz"


def board_folder(dataset: str, data: str, task: str, protocol: str, preset: str) -> Path:
    return Path(f"{_slug(dataset)}-{_slug(data)[:8]}", f"{task}-{protocol}-{preset}")


def row_folder(model: str, seed: int | None) -> Path:
    return Path(_slug(model), "" if seed is None else f"seed-{seed}")


def _slug(name: str) -> str:
    """A name is users' text, so it never chooses a path. The hash keeps altered names apart."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:60]
    return name if plain and plain == name else f"{plain}-{digest(name)[:8]}".lstrip("-")


def read_record(folder: Path) -> Record:
    """A record that is as it was written, samples and all."""
    record = read_document(folder / RECORD, Record)
    samples = folder / SAMPLES
    if record.samples_sha256 and not (
        samples.is_file() and file_sha256(samples) == record.samples_sha256
    ):
        raise DamagedFileError(samples)
    return record


def record_folders(root: Path) -> Iterator[Path]:
    # A model may save files of any name, so a run folder is searched under its results only.
    start = root / "results" if (root / "results").is_dir() else root
    return (path.parent for path in sorted(start.rglob(RECORD)))


def pack_samples(samples: Sequence[Sentence], texts: Sequence[str], corpus: Corpus) -> bytes:
    """A sample that equals a corpus sentence becomes its index, so no corpus text is published."""
    places = {
        sentence: {"split": name, "index": index}
        for name, split in (("test", corpus.test), ("valid", corpus.valid), ("train", corpus.train))
        for index, sentence in enumerate(split.sentences)
    }
    pairs = zip(samples, texts, strict=True)
    return pack_lines(places.get(sample) or {"text": text} for sample, text in pairs)
