"""Count the calls that a task would make of a paid model, without making any."""

from collections.abc import Callable
from typing import Any

from textgen_bench._core.capabilities import Decoding, Metered
from textgen_bench._scoring.scorer import TaskScorer


def calls_for(model: Metered, scorer: TaskScorer, decoding: Decoding | None) -> int:
    meter = _Meter(model)
    if scorer.spec.has_outputs:
        scorer.draw(meter, decoding)
    return meter.calls


class _Meter:
    """Stands in for the model. Every method that writes takes what is wanted, and then a seed."""

    def __init__(self, model: Metered) -> None:
        self._model, self.calls = model, 0

    def __getattr__(self, method: str) -> Callable[..., list[str]]:
        return self._write

    def _write(self, wanted: Any, seed: int | None, decoding: Decoding | None = None) -> list[str]:
        self.calls += self._model.planned_calls(wanted, seed, decoding or Decoding())
        return [""] * (wanted if isinstance(wanted, int) else len(wanted))
