"""The contract of a model."""

import random
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from textgen_bench._core.capabilities import Decoding, Likelihood, Responder, Sampler
from textgen_bench._core.dataset import Corpus, Split, TrainingData
from textgen_bench._core.errors import describe
from textgen_bench._core.model import FitReport, Model
from textgen_bench._core.specs import ModelSpec
from textgen_bench._plan.matching import model_class
from textgen_bench._plugins.choices import Choice
from textgen_bench.testing._outputs import outputs_of
from textgen_bench.testing._verdicts import ContractWarning, require

_SHOWN_SENTENCES = 16
# A loss per token shows if it is under the logarithm of this.
_SPLICES = 2000


class ModelChecks:
    def __init__(self, choice: Choice[ModelSpec], corpus: Corpus) -> None:
        self._choice = choice
        self._corpus = corpus

    @property
    def checks(self) -> dict[str, Callable[[], object]]:
        return {
            "counts and types are right": lambda: self._first,
            "one seed gives one result": self._repeats,
            "two seeds differ": self._varies,
            "save and load keep the model": self._survives_saving,
            "its losses are possible": self._has_possible_losses,
            "it follows its Decoding": self._follows_decoding,
        }

    @cached_property
    def _data(self) -> TrainingData:
        train, valid = self._corpus.train, self._corpus.valid
        if issubclass(model_class(self._choice.spec), Responder) and not train.sources:
            train, valid = (
                replace(s, sources=[x[:3] for x in s.sentences]) for s in (train, valid)
            )
        return TrainingData(train=train, valid=valid, tokeniser=self._corpus.tokeniser)

    @cached_property
    def _model(self) -> Model[Any]:
        return fitted(self._choice, self._data)

    @cached_property
    def _first(self) -> dict[str, Any]:
        return self._outputs(self._model)

    def _outputs(self, model: object, seed: int = 0) -> dict[str, Any]:
        return outputs_of(model, part_of(self._data.valid, slice(_SHOWN_SENTENCES)), seed)

    def _changed(self, model: object) -> str:
        outputs = self._outputs(model)
        return ", ".join(f"{name}()" for name in outputs if outputs[name] != self._first[name])

    def _repeats(self) -> None:
        changed = self._changed(self._model)
        require(
            not changed,
            f"A second call of {changed} gave another result. Draw from a generator made in the "
            "call from its `seed`, such as random.Random(seed), and turn dropout off.",
        )
        changed = self._changed(fitted(self._choice, self._data))
        require(
            not changed,
            f"A second training with the same seed changed {changed}. Seed every generator that "
            "fit() uses from training.seed, and keep nothing in the class or the module.",
        )

    def _varies(self) -> None:
        other = self._outputs(self._model, seed=1)
        require(
            "sample" not in other or other["sample"] != self._first["sample"],
            "sample() gave the same texts for seeds 0 and 1. Draw from its `seed` argument.",
        )

    def _has_possible_losses(self) -> None:
        """Different sentences share one unit of probability, whatever the model."""
        if not isinstance(self._model, Likelihood):
            return
        split = _spliced(self._data.train)
        total = float(np.exp(-np.asarray(self._model.negative_log_likelihood(split))).sum())
        require(
            total <= 1 + 1e-3,
            f"By negative_log_likelihood(), {len(split)} different sentences have probabilities "
            f"that sum to {total:.3g}. Return each whole sentence's nats, not a mean per token.",
        )

    def _follows_decoding(self) -> None:
        if not isinstance(model := self._model, Sampler):
            return
        usual = list(model.sample(_SHOWN_SENTENCES, 0, Decoding()))
        for decoding in (
            Decoding(greedy=True),
            Decoding(temperature=0.2),
            Decoding(top_k=1),
            Decoding(top_p=0.1),
        ):
            try:
                if list(model.sample(_SHOWN_SENTENCES, 0, decoding)) != usual:
                    continue
                fault = "gave the same texts as at temperature 1"
            except Exception as error:  # A plugin that passed before this check must still pass.
                fault = f"failed ({describe(error)})"
            raise ContractWarning(
                f"With the decoding {decoding}, sample() {fault}. Follow its `decoding`, or the "
                "rows of --temperatures, --top-k and --top-p will be mislabelled."
            )

    def _survives_saving(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            written = Path(scratch, "written")
            written.mkdir()
            fitted(self._choice, self._data).save(written)
            # Each cell has a process of its own, and weights travel between machines. Another
            # training overwrites what the class or module kept, and a move breaks stored paths.
            half = part_of(self._data.train, slice(None, None, 2))
            fitted(self._choice, replace(self._data, train=half), seed=1)
            loaded = self._choice.build("cpu")
            loaded.load(written.rename(Path(scratch, "moved")))
            try:
                changed = self._changed(loaded)
            except AttributeError as error:
                changed = f"its state ({error})"
        require(
            not changed,
            f"Saving and loading changed {changed}. Write all that fit() learns into the folder, "
            "and read it back in load().",
        )


def fitted(choice: Choice[ModelSpec], data: TrainingData, seed: int = 0) -> Model[Any]:
    model = model_class(choice.spec)(choice.options, "cpu")
    report = model.fit(
        TrainingData(train=data.train, valid=data.valid, tokeniser=data.tokeniser), _Training(seed)
    )
    require(isinstance(report, FitReport | None), "fit() must return a FitReport or nothing.")
    return model


def _spliced(split: Split) -> Split:
    """Many different sentences of known words: the start of one with the end of another."""
    rng, rows = (
        random.Random(0),
        list(zip(split.sentences, split.tags or split.sentences, strict=True)),
    )
    found = {}
    for _ in range(_SPLICES):
        words, tags = (
            a[: len(a) // 2] + b[len(b) // 2 :] for a, b in zip(*rng.sample(rows, 2), strict=True)
        )
        found[words] = tags
    return Split(list(found), split.tags and list(found.values()))


def part_of(split: Split, rows: slice) -> Split:
    tags, sources = split.tags and split.tags[rows], split.sources and split.sources[rows]
    return Split(split.sentences[rows], tags, sources)


@dataclass
class _Training:
    seed: int
    checkpoints: dict[str, bytes] = field(default_factory=dict)

    def track(self, step: int, figures: Mapping[str, float]) -> None:
        pass

    def report(self, done: float, message: str = "") -> None:
        require(0 <= done <= 1, f"fit() reported {done} as done. Report a share from 0 to 1.")

    def save_checkpoint(self, name: str, data: bytes) -> None:
        require(isinstance(data, bytes), "A checkpoint is bytes. Serialise it before saving it.")
        self.checkpoints[name] = data

    def load_checkpoint(self, name: str) -> bytes | None:
        return self.checkpoints.get(name)

    def shared(self, key: str, compute: Callable[[], bytes]) -> bytes:
        data = compute()
        require(isinstance(data, bytes), "A shared stage is bytes. Serialise what it returns.")
        return data
