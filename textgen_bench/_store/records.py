"""Where records lie, in a run folder and a published one alike."""

import re
import stat
from collections.abc import Iterator
from pathlib import Path

from textgen_bench._core.digests import digest, file_sha256
from textgen_bench._core.errors import InputError
from textgen_bench._store.disk import DamagedFileError, long_path, read_document
from textgen_bench._store.documents import Record

RECORD = "record.json"
SAMPLES = "samples.jsonl.gz"

MAX_RECORD_BYTES = 4 * 2**20
MAX_SAMPLES_BYTES = 64 * 2**20


def board_folder(dataset: str, data: str, task: str, protocol: str, preset: str) -> Path:
    return Path(f"{_slug(dataset)}-{_slug(data)[:8]}", f"{task}-{protocol}-{preset}")


def row_folder(model: str, seed: int | None) -> Path:
    return Path(_slug(model), "" if seed is None else f"seed-{seed}")


def place_of(record: Record) -> Path:
    """Where a record lies, under a run's results or in a published folder."""
    return board_of(record) / row_folder(record.model, record.seed)


def board_of(record: Record) -> Path:
    return board_folder(record.dataset, record.data, record.task, record.protocol, record.preset)


def _slug(name: str) -> str:
    """A name is users' text, so it never chooses a path. The hash keeps altered names apart."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:60]
    return name if plain and plain == name else f"{plain}-{digest(name)[:8]}".lstrip("-")


def read_record(folder: Path) -> Record:
    """A record that is as it was written, samples and all."""
    record = read_document(_bounded(folder / RECORD, MAX_RECORD_BYTES), Record)
    if record.samples_sha256 and samples_checksum(folder) != record.samples_sha256:
        raise DamagedFileError(folder / SAMPLES)
    return record


def read_record_as_it_stands(folder: Path) -> Record:
    return read_document(_bounded(folder / RECORD, MAX_RECORD_BYTES), Record, check=False)


def samples_checksum(folder: Path) -> str | None:
    if not long_path(path := folder / SAMPLES).exists():
        return None
    return file_sha256(long_path(_bounded(path, MAX_SAMPLES_BYTES)))


def _bounded(path: Path, limit: int) -> Path:
    """Records come from strangers. A link could lead anywhere, and a device never ends."""
    status = long_path(path).lstat()
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"{path} is a link or no plain file. Put the file itself there.")
    if status.st_size > limit:
        raise InputError(f"{path} is larger than {limit >> 20} MiB, which is the limit for it.")
    return path


def record_folders(root: Path) -> Iterator[Path]:
    # A model may save files of any name, so a run folder is searched under its results only.
    is_run = (root / "results").is_dir() and not (root / "index.html").exists()
    start = root / "results" if is_run else root
    found = sorted(long_path(start).rglob(RECORD))
    return (start / path.parent.relative_to(long_path(start)) for path in found)
