"""The model interface. What a trained model can do is in `capabilities`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, Protocol

from textgen_bench._core.dataset import OptionsT, TrainingData


class Training(Protocol):
    """The harness's side of one call to `fit`."""

    @property
    def seed(self) -> int: ...

    def report(self, done: float, message: str = "") -> None:
        """Move the progress bar to `done`, from 0 to 1. A message is also a line of the log."""

    def track(self, step: int, figures: Mapping[str, float]) -> None:
        """Hand an epoch's figures to the plugins that have the hook `tgbench_track`."""

    def save_checkpoint(self, name: str, data: bytes) -> None:
        """Keep `data` until training ends. An interrupted write leaves the previous one intact."""

    def load_checkpoint(self, name: str) -> bytes | None:
        """What an interrupted run of this same cell last saved under `name`."""

    def shared(self, key: str, compute: Callable[[], bytes]) -> bytes:
        """A first stage, computed once for all models of one revision, data, seed and device.

        `key` must name the work and every option that changes its result.
        """


@dataclass(frozen=True, kw_only=True)
class FitReport:
    parameters: int | None = None
    history: Sequence[Mapping[str, float]] = ()
    """Validation figures, one mapping per epoch."""
    notes: Sequence[str] = ()
    """Notes for the model's row, such as the use of a KL floor."""


class Model(ABC, Generic[OptionsT]):
    """The harness fits and saves one instance, then loads a fresh one for all that it scores."""

    likelihood_is_bound: ClassVar[bool] = False
    """True if `negative_log_likelihood` is an upper bound. Its `ppl` is then marked as one."""
    spells_every_word: bool = False
    """True if it has no unknown word, so that `negative_log_likelihood` pays for the spelling of
    each one. It then gets `bits-per-byte` in place of `ppl`."""
    cache_folder: Path | None = None
    """Set before `fit` and `load`, for what must never be paid for twice. It outlives a killed
    run, is shared by variants that share weights, and may not exist yet."""

    def __init__(self, options: OptionsT, device: str = "cpu") -> None:
        self.options = options
        self.device = device

    @classmethod
    def can_use_gpu(cls) -> bool:
        """Whether `device` may be "cuda" on this machine."""
        return False

    @abstractmethod
    def fit(self, data: TrainingData, training: Training) -> FitReport | None: ...

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write into an existing, empty folder."""

    @abstractmethod
    def load(self, folder: Path) -> None: ...
