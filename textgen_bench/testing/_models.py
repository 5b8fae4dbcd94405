"""The contract of a model."""

import random
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from textgen_bench._core.capabilities import (
    Continuer,
    Decoding,
    LabelSampler,
    LatentModel,
    Likelihood,
    Responder,
    Sampler,
)
from textgen_bench._core.dataset import Corpus, Split, TrainingData
from textgen_bench._core.errors import TgbenchError
from textgen_bench._core.model import FitReport, Model
from textgen_bench._core.specs import ModelSpec
from textgen_bench._data.tokeniser import tokenise
from textgen_bench._plan.matching import model_class
from textgen_bench._plugins.choices import Choice
from textgen_bench.testing._latent import samples_follow_prior
from textgen_bench.testing._outputs import outputs_of
from textgen_bench.testing._verdicts import require

_SHOWN_SENTENCES = 16
# A loss per token shows if it is under the logarithm of this.
_SPLICES = 2000
# After a short training, a label or a prompt may change only one word in many.
_CONDITIONED = 200


class ModelChecks:
    def __init__(self, choice: Choice[ModelSpec], corpus: Corpus) -> None:
        self._choice = choice
        self._corpus = corpus

    @property
    def checks(self) -> dict[str, Callable[[], object]]:
        checks: dict[str, Callable[[], object]] = {
            "counts and types are right": lambda: self._first,
            "one seed gives one result": self._repeats,
            "two seeds differ": self._varies,
            "save and load keep the model": self._survives_saving,
            "its losses are possible": self._has_possible_losses,
            "it follows its Decoding": self._follows_decoding,
        }
        try:
            kind = model_class(self._choice.spec)
        except TgbenchError:  # The first check reports that.
            return checks
        for capability, name, check in (
            (Likelihood, "it says if it spells every word", self._owns_to_spelling),
            (LatentModel, "its samples come from its prior", self._follows_prior),
            (LabelSampler, "it reads its labels", self._reads_labels),
            (Continuer, "it goes on from its prompts", self._reads_prompts),
        ):
            if issubclass(kind, capability):
                checks[name] = check
        return checks

    @cached_property
    def _data(self) -> TrainingData:
        train, valid = self._corpus.train, self._corpus.valid
        if issubclass(model_class(self._choice.spec), Responder) and not train.sources:
            train, valid = (
                replace(s, sources=[x[:3] for x in s.sentences]) for s in (train, valid)
            )
        if issubclass(model_class(self._choice.spec), LabelSampler) and not train.labels:
            usual = median(map(len, train.sentences))
            train, valid = (
                replace(s, labels=["short" if len(x) < usual else "long" for x in s.sentences])
                for s in (train, valid)
            )
        return TrainingData(train=train, valid=valid, tokeniser=self._corpus.tokeniser)

    @cached_property
    def _model(self) -> Model[Any]:
        return fitted(self._choice, self._data)

    @cached_property
    def _first(self) -> dict[str, Any]:
        return self._outputs(self._model)

    @cached_property
    def _shown(self) -> Split:
        """With a class that training saw, as those of validation text need not be."""
        shown, labels = part_of(self._data.valid, slice(_SHOWN_SENTENCES)), self._data.train.labels
        return replace(shown, labels=labels and [labels[0]] * len(shown))

    def _outputs(self, model: object, seed: int = 0) -> dict[str, Any]:
        return outputs_of(model, self._shown, seed)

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
        for name in other.keys() & {"sample", "sample_labelled"}:
            require(
                other[name] != self._first[name],
                f"{name}() gave the same texts for seeds 0 and 1. Draw from its `seed` argument.",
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

    def _owns_to_spelling(self) -> None:
        model: Any = self._model
        start, tags = self._data.train.sentences[0], self._data.train.tags
        short, long = (
            model.negative_log_likelihood(Split([(*start[:-1], word)], tags and tags[:1]))[0]
            for word in ("qzx", "qzxjvkwqzxjvkw")
        )
        require(
            model.spells_every_word != np.isclose(short, long, rtol=1e-4),
            "Two unseen words cost the same, so it has an unknown word. Unset spells_every_word."
            if model.spells_every_word
            else "Two unseen words cost different amounts, so its ppl would not compare with that "
            "of other models. Set spells_every_word = True, and it gets bits-per-byte.",
        )

    def _follows_prior(self) -> None:
        samples_follow_prior(self._model, self._shown)

    def _reads_labels(self) -> None:
        model: Any = self._model
        classes = sorted(set(self._data.train.labels or ()))[:2]
        texts = {tuple(model.sample_labelled([c] * _CONDITIONED, 0, Decoding())) for c in classes}
        require(
            len(texts) == len(classes),
            "sample_labelled() gave the same texts for two classes. Learn from data.train.labels.",
        )

    def _reads_prompts(self) -> None:
        model: Any = self._model
        starts = [sentence[:3] for sentence in self._data.train.sentences[:_CONDITIONED]]
        texts = list(model.continue_prompts(starts, 0, Decoding()))
        written = (tokenise(text, self._data.tokeniser) for text in texts)
        echoes = sum(words[: len(s)] == s for s, words in zip(starts, written, strict=True))
        require(
            2 * echoes <= len(starts),
            "continue_prompts() began its texts with their prompts. Return only what follows.",
        )
        others = [start[:-1] or start * 2 for start in starts]
        require(
            list(model.continue_prompts(others, 0, Decoding())) != texts,
            "continue_prompts() gave the same texts for other prompts. Go on from each prompt.",
        )

    def _follows_decoding(self) -> None:
        # A control is a fixed cheat, with nothing to decode.
        if not isinstance(model := self._model, Sampler) or "controls" in self._choice.spec.groups:
            return
        usual = list(model.sample(_SHOWN_SENTENCES, 0, Decoding()))
        for decoding in (
            Decoding(greedy=True),
            Decoding(temperature=0.2),
            Decoding(top_k=1),
            Decoding(top_p=0.1),
        ):
            require(
                list(model.sample(_SHOWN_SENTENCES, 0, decoding)) != usual,
                f"With the decoding {decoding}, sample() gave the same texts as at temperature 1. "
                "Follow its `decoding`. Until then `tuned` scores it as it comes, and the rows of "
                "--temperatures, --top-k and --top-p are mislabelled.",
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
    return Split(split.sentences[rows], tags, sources, split.labels and split.labels[rows])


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
