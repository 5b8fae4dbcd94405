"""Open a model of the transformers library safely, and say exactly which one it is."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from textgen_bench import InputError

# sentence-transformers keeps the later stages of a model in folders such as 1_Pooling.
_PART = re.compile(r"\d+_\w+")


@dataclass(frozen=True)
class Pretrained:
    """A name on the Hugging Face Hub, or a folder. Load its parts within `loading`.

    No code that comes with it is run, its weights must be safetensors, and none may be missing.
    """

    source: str
    commit: str | None = None
    """Of a model on the Hub. None is the newest."""

    @property
    def checksum(self) -> str | None:
        """Of a folder's files, or None if the source is no folder."""
        if not os.path.isdir(self.location):
            return None
        folder = Path(self.location)
        parts = [part for part in folder.iterdir() if part.is_dir() and _PART.fullmatch(part.name)]
        files = sorted(
            file for part in (folder, *parts) for file in part.iterdir() if file.is_file()
        )
        stats = [(file.absolute(), file.stat()) for file in files]
        return _checksum(tuple((file, stat.st_size, stat.st_mtime_ns) for file, stat in stats))

    @cached_property
    def version(self) -> str:
        """A folder's checksum, or the Hub's commit from which every part is loaded."""
        from transformers.utils import cached_file

        return (
            self.checksum
            or Path(str(cached_file(self.source, "config.json", revision=self.commit))).parent.name
        )

    @property
    def location(self) -> str:
        return os.path.expanduser(self.source)

    @property
    def safely(self) -> dict[str, Any]:
        """Keywords for the library's loaders."""
        revision = None if os.path.isdir(self.location) else self.version
        return {"revision": revision, "trust_remote_code": False}

    @contextmanager
    def loading(self, remedy: str) -> Iterator[None]:
        """Keeps the library's bars and advice off the terminal, and its failure to one line."""
        from safetensors import SafetensorError
        from transformers.utils import logging as library

        verbosity, bars = library.get_verbosity(), library.is_progress_bar_enabled()
        library.set_verbosity_error()
        library.disable_progress_bar()
        try:
            yield
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            cause = str(error).strip().partition("\n")[0].rstrip(". ")
            raise InputError(f"Cannot load {self.source}: {cause}. {remedy}") from None
        finally:
            library.set_verbosity(verbosity)
            if bars:
                library.enable_progress_bar()

    def config(self) -> Any:
        from transformers import AutoConfig

        return AutoConfig.from_pretrained(self.location, **self.safely)

    def tokeniser(self) -> Any:
        from transformers import AutoTokenizer

        return AutoTokenizer.from_pretrained(self.location, **self.safely)

    def network(self, kind: Any, dtype: str = "float32", unused: tuple[str, ...] = ()) -> Any:
        """`kind` is a class such as `AutoModelForCausalLM`. Only `unused` parts may be missing."""
        network, loaded = kind.from_pretrained(
            self.location,
            use_safetensors=True,
            dtype=dtype,
            output_loading_info=True,
            **self.safely,
        )
        # The library would fill them with random numbers.
        if missing := [name for name in loaded["missing_keys"] if not name.startswith(unused)]:
            raise ValueError(f"it has no weights for {min(missing)}")
        return network.eval()


@lru_cache(maxsize=16)
def _checksum(files: tuple[tuple[Path, int, int], ...]) -> str:
    """Weights take seconds to read, so they are read again only when a file has changed."""
    whole = hashlib.sha256()
    for path, _, _ in files:
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()[:16]
