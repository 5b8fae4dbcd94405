"""Atomic writes, and reads that notice damage."""

import gzip
import json
import math
import ntpath
import os
import re
import secrets
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from textgen_bench._core.digests import digest
from textgen_bench._core.errors import InputError, TgbenchError
from textgen_bench._store.documents import FORMAT, Document
from textgen_bench._store.upgrade import upgraded

T = TypeVar("T")
DocumentT = TypeVar("DocumentT", bound=Document)

# Earlier releases gave 32 digits.
_PARTIAL = re.compile(r"\.[0-9a-f]{8}([0-9a-f]{24})?\.partial")
_PATIENCE = (0.01, 0.05, 0.2, 0.5, 1, 2)
"""Seconds to wait before each new try at replacing a file."""


class DamagedFileError(TgbenchError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged")


def long_path(path: Path) -> Path:
    """Windows opens a path of 260 characters or more only in its extended form."""
    return Path(extended(os.path.abspath(path))) if sys.platform == "win32" else path


def extended(absolute: str) -> str:
    if absolute.startswith("\\\\?\\"):
        return absolute
    is_share = ntpath.splitdrive(absolute)[0].startswith("\\\\")
    return "\\\\?\\" + (f"UNC{absolute[1:]}" if is_share else absolute)


def write_bytes(path: Path, data: bytes) -> None:
    """Afterwards `path` is the old file or the new one, whatever stopped the write."""
    scratch = long_path(path).with_name(f".{secrets.token_hex(4)}.partial")
    try:
        scratch.parent.mkdir(parents=True, exist_ok=True)
        with scratch.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _replace(scratch, long_path(path))
    except OSError as error:
        raise TgbenchError(
            f"Cannot write {path}: {error.strerror}. Mend that and run the same command again."
        ) from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def _replace(new: Path, old: Path) -> None:
    """Windows replaces no file that is open, as it is for a moment in a reader or a scanner."""
    for seconds in _PATIENCE:
        with suppress(PermissionError):
            new.replace(old)
            return
        time.sleep(seconds)
    new.replace(old)


def partial_files(root: Path) -> Iterator[Path]:
    """What killed writes left."""
    found = long_path(root).rglob(".*.partial")
    return (path for path in found if _PARTIAL.fullmatch(path.name) and path.is_file())


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def write_document(path: Path, document: Document, limit: float = math.inf) -> None:
    """A line for each key. Indenting deeper would make a record a fifth larger."""
    content = document.model_dump(mode="json")
    stored = {"format": FORMAT, **content, "checksum": digest(content)}
    lines = ",\n".join(f" {compact(key)}: {compact(value)}" for key, value in stored.items())
    if len(data := f"{{\n{lines}\n}}\n".encode()) > limit:
        raise TgbenchError(
            f"{path.name} would pass its limit of {limit / 2**20:.0f} MiB. Give it less."
        )
    write_bytes(path, data)


def read_document(path: Path, kind: type[DocumentT], check: bool = True) -> DocumentT:
    """With `check`, any change since it was written counts as damage."""
    try:
        content = json.loads(long_path(path).read_bytes())
        version, checksum = content.pop("format"), content.pop("checksum", None)
        if version > FORMAT:
            raise InputError(f"{path} has format {version}, from a newer tgbench. Upgrade tgbench.")
        if not check or checksum == digest(content):
            return upgraded(kind, content, version)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    raise DamagedFileError(path)


def pack_lines(values: Iterable[object]) -> bytes:
    """Compressed JSON Lines, with no time stamp, so that equal samples are equal bytes."""
    return gzip.compress("".join(f"{json.dumps(value)}\n" for value in values).encode(), mtime=0)


def read_packed_lines(path: Path) -> list[Any]:
    try:
        lines = gzip.decompress(long_path(path).read_bytes()).splitlines()
        return [json.loads(line) for line in lines]
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error):
        raise DamagedFileError(path) from None


@dataclass(frozen=True)
class LenientReader:
    """Reads what can be computed again, so a missing or damaged file is just absent."""

    warn: Callable[[str], object] = lambda _: None

    def attempt(self, read: Callable[[], T]) -> T | None:
        try:
            return read()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except DamagedFileError as error:
            self.warn(f"{error}, so it is computed again.")
            return None

    def document(self, path: Path, kind: type[DocumentT]) -> DocumentT | None:
        return self.attempt(lambda: read_document(path, kind))
