"""What the encoder and the language model share: loading, progress, and reading a text once."""

import logging
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar, Generic, TypeVar

from textgen_bench import InputError, toolkit
from tgbench_metrics.pretrained.options import PINNED

logger = logging.getLogger("textgen_bench")

ResultT = TypeVar("ResultT")

# Enough for the samples and the real text of one row, which all its metrics ask for in turn.
_MOST_REMEMBERED = 30_000
_SECONDS_BETWEEN_REPORTS = 10


class Reader(ABC, Generic[ResultT]):
    option: ClassVar[str]
    """The one that names it."""

    def __init__(self, name: str, commit: str | None = None, device: str = "cpu") -> None:
        if device == "cuda" and not toolkit.TorchModel.can_use_gpu():
            raise InputError(f"torch finds no GPU for {name}. Use --device cpu.")
        self.name = name
        self._known: dict[str, ResultT] = {}
        source = toolkit.Pretrained(name, commit or PINNED.get(name))
        is_folder = os.path.isdir(source.location)
        logger.info("Loading %s%s", name, "" if is_folder else " (downloaded on first use)")
        with source.loading(
            f"Set the option `{self.option}` to a Hugging Face name that you can reach, or to a "
            "folder, with safetensors weights."
        ):
            self._load(source, device)
            self.signature = {"commit": source.version}
            """For the details of a measurement, since a name may stand for other weights later."""

    @abstractmethod
    def _load(self, source: "toolkit.Pretrained", device: str) -> None: ...

    @abstractmethod
    def _read_batch(self, texts: list[str]) -> Sequence[ResultT]: ...

    def read(self, texts: Sequence[str]) -> list[ResultT]:
        """A result for each text. The model sees only those that it has not seen lately."""
        found = {text: self._known.pop(text) for text in texts if text in self._known}
        new = sorted(set(texts) - found.keys(), key=lambda text: (len(text), text))
        done, size, reported = 0, sum(map(len, new)), time.monotonic()
        for batch in _batches(new):
            found.update(zip(batch, self._read_batch(batch), strict=True))
            done += sum(map(len, batch))
            if done < size and time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                reported = time.monotonic()
                logger.info("%s has read %d%% of %d texts", self.name, 100 * done / size, len(new))
        kept = max(_MOST_REMEMBERED, len(found))
        self._known = dict([*self._known.items(), *found.items()][-kept:])
        return [found[text] for text in texts]


def _batches(texts: Sequence[str], characters: int = 8000) -> Iterator[list[str]]:
    """Of texts in order of length. Each batch is about a second's work."""
    batch: list[str] = []
    for text in texts:
        if batch and (len(batch) + 1) * len(text) > characters:
            yield batch
            batch = []
        batch.append(text)
    if batch:
        yield batch
