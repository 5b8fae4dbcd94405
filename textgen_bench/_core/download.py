"""Pinned files: found in `TGBENCH_DATA_DIR` or the cache, or else downloaded into the cache."""

import hashlib
import logging
import math
import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from textgen_bench._core.digests import file_sha256
from textgen_bench._core.errors import InputError

logger = logging.getLogger(__name__)

_CONNECT_SECONDS = 3
_READ_SECONDS = 10
_CHUNK_BYTES = 2**16


def cache_folder() -> Path:
    import platformdirs

    return _folder_from("TGBENCH_CACHE_DIR") or platformdirs.user_cache_path("tgbench")


def data_folder() -> Path | None:
    return _folder_from("TGBENCH_DATA_DIR")


def _folder_from(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser() if value else None


@dataclass(frozen=True, kw_only=True)
class Download:
    path: str
    """Where it lies within a data folder."""
    url: str
    sha256: str | None = None
    git_blob_sha1: str | None = None
    """In place of `sha256`, the id that a git repository gives the file."""
    folder_in_zip: str | None = None
    """If the URL is a zip archive, the folder in it that becomes `path`."""

    def find(self) -> Path | None:
        """A sound local copy, if any. A wrong file in `TGBENCH_DATA_DIR` is an error."""
        return self._find(self.path)

    def fetch(self) -> Path:
        if found := self.find():
            return found
        if self.folder_in_zip is None:
            return self._download(self.path)
        archive = str(PurePosixPath(self.path).with_name(PurePosixPath(self.url).name))
        return self._unpack(self._find(archive) or self._download(archive), self.folder_in_zip)

    def _find(self, relative: str) -> Path | None:
        if (own := data_folder()) and (path := own / relative).exists():
            if not self._is_sound(path):
                raise InputError(
                    f"{path} has the wrong checksum. Replace it with an exact copy of {self.url}"
                )
            return path
        path = cache_folder() / relative
        return path if path.exists() and self._is_sound(path) else None

    def _is_sound(self, path: Path) -> bool:
        if path.is_dir():
            return bool(self.folder_in_zip)
        if self.git_blob_sha1 is None:
            return file_sha256(path) == self.sha256
        content = path.read_bytes()
        return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == self.git_blob_sha1

    def _download(self, relative: str) -> Path:
        target = cache_folder() / relative
        if cause := download_to(target, self.url, self._is_sound):
            raise InputError(
                f"Cannot download {self.url} because {cause}. Save that file as {target} "
                f"or as $TGBENCH_DATA_DIR/{relative}"
            )
        return target

    def _unpack(self, archive: Path, folder: str) -> Path:
        from filelock import FileLock

        target = cache_folder() / self.path
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"), tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            if not target.exists():
                shutil.unpack_archive(archive, scratch, "zip")
                Path(scratch, folder).rename(target)
        return target


def download_to(
    target: Path, url: str, is_sound: Callable[[Path], bool], limit: float = math.inf
) -> str | None:
    """None if `target` is now a sound copy, or else the cause."""
    import requests

    logger.info("Downloading %s", url)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            with (
                requests.get(url, stream=True, timeout=(_CONNECT_SECONDS, _READ_SECONDS)) as answer,
                (arrived := Path(scratch, target.name)).open("wb") as file,
            ):
                answer.raise_for_status()
                for chunk in answer.iter_content(_CHUNK_BYTES):
                    if file.tell() + len(chunk) > limit:
                        size = f"{limit / 2**20:.0f} MiB"
                        raise InputError(f"{url} is larger than the limit of {size}.")
                    file.write(chunk)
            if not is_sound(arrived):
                return "it arrived with the wrong checksum"
            arrived.replace(target)
    except requests.HTTPError as error:
        return f"the server answered {getattr(error.response, 'status_code', 'an error')}"
    except requests.exceptions.ChunkedEncodingError:
        return "the transfer was cut short"
    except requests.RequestException:
        return "the server cannot be reached"
    except OSError as error:
        return f"the cache cannot be written ({error}); set TGBENCH_CACHE_DIR"
    return None
