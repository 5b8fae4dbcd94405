"""From a path to its bytes or its text, within the limits."""

import codecs
import gzip
import os
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from textgen_bench._core.errors import InputError

MAX_FILE_BYTES = 256 * 2**20
MAX_ROWS = 10_000_000

Encodings: TypeAlias = str | Sequence[str] | None
"""`FILE=NAME` for one file or folder, or `NAME` for all the others, or a list of those."""

GZIP = ".gz"
# These only name the cause, once a file has failed to read as text.
_NOT_TEXT = {
    (b"\x1f\x8b",): "gzip data. End its name with .gz",
    (b"PAR1",): "Parquet data. End its name with .parquet",
    (b"ARROW1", b"\xff\xff\xff\xff"): "Arrow data. End its name with .arrow",
    (b"PK\x03\x04",): "a zip archive or an Office file. Unpack it, or save it as .xlsx or text",
    (b"\xd0\xcf\x11\xe0", b"%PDF"): "an Office file or a PDF. Save it as CSV or text",
    (b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"): "packed by bzip2, xz or zstd. Unpack it",
}
# Python lists these with the encodings of files, and they take quadratic time.
_FOR_HOST_NAMES = ("idna", "punycode")


def too_large(path: Path) -> InputError:
    return InputError(f"{path}: larger than {MAX_FILE_BYTES >> 20} MiB unpacked. Use a part of it.")


def check_rows(path: Path, count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"{path}: more than {MAX_ROWS:,} lines or rows. Use a part of it.")


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large(path)
        with gzip.open(path) if path.suffix.lower() == GZIP else path.open("rb") as file:
            # A pipe has no size to ask for, and a packed file's says nothing.
            data = file.read(MAX_FILE_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(
            f"{path}: not a whole gzip file ({error}). "
            "Copy it again, or if it is already unpacked, drop .gz from its name."
        ) from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the path of a readable file.") from None
    if len(data) > MAX_FILE_BYTES:
        raise too_large(path)
    return data


def read_text(path: Path, encodings: Encodings = None) -> str:
    """The whole of a file, by default in UTF-8, with its line ends as line feeds."""
    encoding, data = encoding_of(path, encodings), read_bytes(path)
    try:
        text = data.decode(encoding or "utf-8")
        if encoding:
            # Some encodings can spell half a surrogate pair, which nothing could store.
            text.encode()
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise _not_text(path, data, encoding, f"by line {line}") from None
    # UTF-16 with no byte-order mark decodes as UTF-8, and shows only by its NULs.
    if "\0" in text:
        raise _not_text(path, data, encoding, "as it holds NUL bytes")
    # Python's csv module doubles the carriage return on Windows, unless it is told not to.
    for line_end in ("\r\r\n", "\r\n", "\r"):
        text = text.replace(line_end, "\n")
    check_rows(path, text.count("\n"))
    return text.removeprefix("\ufeff").removesuffix("\x1a")


def encoding_of(path: Path, encodings: Encodings) -> str | None:
    """The one that is named for this file, or else for its folder, or else for all files."""
    named: dict[Path | None, str] = {}
    for each in filter(None, [encodings] if isinstance(encodings, str) else encodings or ()):
        file, _, name = each.rpartition("=")
        _check_encoding(name)
        if file and not os.path.exists(file := os.path.expanduser(file)):
            raise InputError(f"--encoding {each}: no such file. Give its path, with no column.")
        named[Path(file).resolve() if file else None] = name
    whole = path.resolve()
    return next((named[place] for place in (whole, *whole.parents, None) if place in named), None)


def _check_encoding(encoding: str) -> None:
    try:
        known = codecs.lookup(encoding).name not in _FOR_HOST_NAMES
        "a".encode(encoding)
    except (LookupError, ValueError):
        known = False
    if not known:
        raise InputError(
            f"Unknown encoding {encoding[:40]!r}. "
            "Give --encoding a name such as cp1252, utf-16, gb18030 or shift_jis."
        )


def _not_text(path: Path, data: bytes, encoding: str | None, where: str) -> InputError:
    for starts, what in _NOT_TEXT.items():
        if data.startswith(starts):
            return InputError(f"{path}: it is {what}.")
    return InputError(
        f"{path}: not {encoding or 'UTF-8'} text, {where}. Save it in UTF-8, "
        f"or name its encoding, such as utf-16 or cp1252, as in --encoding {path}=cp1252"
    )
