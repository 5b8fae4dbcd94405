"""Train a cell's model and store its weights."""

import hashlib
import shutil
import struct
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import quote

from filelock import FileLock

from textgen_bench._core.dataset import Corpus, TrainingData
from textgen_bench._core.digests import file_sha256
from textgen_bench._core.model import FitReport, Model
from textgen_bench._execution.machine import environment
from textgen_bench._execution.stages import Stages
from textgen_bench._store.disk import DamagedFileError, write_bytes, write_document
from textgen_bench._store.documents import Fit, TrainingSummary


class Report(Protocol):
    def __call__(self, done: float, message: str, is_news: bool = False, /) -> None:
        """A message that is no news is shown only to those who ask for all."""


# The SHA-256 of the data that follows, and the seconds of training that led to it.
_CHECKPOINT_HEADER = struct.Struct("<32sd")


def fit_and_save(model: Model[Any], corpus: Corpus, stages: Stages, report: Report) -> Fit:
    checkpoints = stages.folder / "checkpoints"
    training = _Training(stages, checkpoints, report)
    data = TrainingData(train=corpus.train, valid=corpus.valid, tokeniser=corpus.tokeniser)
    result = model.fit(data, training) or FitReport()
    summary = TrainingSummary(
        seconds=round(training.seconds, 1),
        parameters=result.parameters,
        history=[dict(entry) for entry in result.history],
        environment=environment(stages.cell.device),
    )
    # Whatever came from earlier weights must not outlive them.
    for stale in (stages.weights, stages.folder / "samples", stages.folder / "scores"):
        shutil.rmtree(stale, ignore_errors=True)
    stages.weights.mkdir(parents=True)
    model.save(stages.weights)
    files = {
        path.relative_to(stages.weights).as_posix(): file_sha256(path)
        for path in sorted(stages.weights.rglob("*"))
        if path.is_file()
    }
    fit = Fit(summary=summary, notes=list(result.notes), files=files)
    write_document(stages.fit_file, fit)
    shutil.rmtree(checkpoints, ignore_errors=True)
    return fit


class _Training:
    def __init__(self, stages: Stages, folder: Path, report: Report) -> None:
        self.seed = stages.cell.seed or 0
        self._stages = stages
        self._folder = folder
        self._report = report
        self._started = time.monotonic()
        self._earlier_seconds = 0.0
        self._has_resumed = False

    @property
    def seconds(self) -> float:
        return self._earlier_seconds + time.monotonic() - self._started

    def report(self, done: float, message: str = "") -> None:
        # What a model says after it finds a checkpoint is where it goes on from.
        self._report(done, message, self._has_resumed)
        self._has_resumed = False

    def track(self, step: int, figures: Mapping[str, float]) -> None:
        for tracker in self._stages.registry.trackers:
            tracker(cell=self._stages.cell.title, step=step, figures=figures)

    def save_checkpoint(self, name: str, data: bytes) -> None:
        self._write(self._path(name), data)

    def load_checkpoint(self, name: str) -> bytes | None:
        data = self._stages.reader.attempt(lambda: self._read(self._path(name)))
        self._has_resumed = data is not None
        return data

    def shared(self, key: str, compute: Callable[[], bytes]) -> bytes:
        """Each cell's time includes that of the stage, and no wait for another cell."""
        path, arrived = self._stages.shared_file(key), time.monotonic()
        with FileLock(self._stages.out / "locks" / path.stem):
            self._started += time.monotonic() - arrived
            if (data := self._stages.reader.attempt(lambda: self._read(path))) is None:
                self._write(path, data := compute())
        return data

    def _path(self, name: str) -> Path:
        return self._folder / f"{quote(name, safe='')}.checkpoint"

    def _write(self, path: Path, data: bytes) -> None:
        header = _CHECKPOINT_HEADER.pack(hashlib.sha256(data).digest(), self.seconds)
        write_bytes(path, header + data)

    def _read(self, path: Path) -> bytes:
        stored = path.read_bytes()
        data = stored[_CHECKPOINT_HEADER.size :]
        if not stored.startswith(hashlib.sha256(data).digest()):
            raise DamagedFileError(path)
        self._earlier_seconds = max(
            self._earlier_seconds, _CHECKPOINT_HEADER.unpack_from(stored)[1]
        )
        return data
