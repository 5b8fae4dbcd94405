"""Turn requests for texts into chats, and ask the server for those that are not stored."""

import hashlib
import json
import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from pydantic import BaseModel

from textgen_bench import (
    Decoding,
    FitReport,
    Model,
    Sentence,
    Split,
    TgbenchError,
    Training,
    TrainingData,
    as_written,
    clean_samples,
)
from tgbench_endpoint.answers import StoredAnswers
from tgbench_endpoint.calling import Body, Caller, logger
from tgbench_endpoint.options import LABEL, SOURCE, EndpointOptions

_MATERIAL_FILE = "examples.json"
_MOST_TEXTS, _FEWEST_OF_A_CLASS = 10_000, 50
_FEWEST_TOKENS, _MOST_TOKENS = 32, 2048
_CONTINUE = f"Continue this text. Reply with the rest of it alone.\n\n{SOURCE}"
_NOTES = [
    "pretrained on other text",
    "its server may change the decoding, as by a top-k of its own",
]

_Wanted: TypeAlias = int | Sequence[Sentence] | Sequence[str]
_Kind: TypeAlias = Literal["source", "label", "prompt"]


class _Material(BaseModel):
    """What prompts are made of."""

    texts: list[str]
    """Each sample draws its own examples from these."""
    pairs: list[tuple[str, str]]
    """All replies share these examples, so that a server can cache the start of the prompt."""
    by_label: dict[str, list[str]] = {}
    """The examples of each class, however rare it is."""
    max_tokens: int


class _Call(NamedTuple):
    """One output. It is the same however many others are asked for, and in whatever order."""

    condition: str | None
    """Its source, label or prompt."""
    seed: int | None
    number: int
    """Of the sample, or of the draw among those for the same condition."""
    decoding: Decoding


class Endpoint(Model[EndpointOptions]):
    _material: _Material

    def fit(self, data: TrainingData, training: Training) -> FitReport:
        """Nothing is trained, and the server is not called."""
        train = data.train
        rows = random.Random(training.seed).sample(range(len(train)), min(len(train), _MOST_TEXTS))
        texts = [as_written(train.sentences[row]) for row in rows]
        shown = rows[: self.options.examples]
        sources = [as_written(train.sources[row]) for row in shown] if train.sources else []
        # A token is about four bytes of UTF-8, so this is twice the longest text.
        room = max(len(text.encode()) for text in texts) // 2
        self._material = _Material(
            texts=texts,
            by_label=_by_label(train, training.seed),
            pairs=list(zip(sources, texts, strict=False)),
            max_tokens=self.options.max_tokens or min(max(room, _FEWEST_TOKENS), _MOST_TOKENS),
        )
        return FitReport(notes=_NOTES)

    def save(self, folder: Path) -> None:
        (folder / _MATERIAL_FILE).write_text(self._material.model_dump_json(), encoding="utf-8")

    def load(self, folder: Path) -> None:
        self._material = _Material.model_validate_json((folder / _MATERIAL_FILE).read_bytes())

    def sample(self, count: int, seed: int, decoding: Decoding) -> list[str]:
        return self._texts(_calls(count, seed, decoding))

    def respond(self, sources: Sequence[Sentence], seed: int | None) -> list[str]:
        return self._texts(_calls(sources, seed, Decoding()), "source")

    def sample_labelled(self, labels: Sequence[str], seed: int, decoding: Decoding) -> list[str]:
        return self._texts(_calls(labels, seed, decoding), "label")

    def continue_prompts(
        self, prompts: Sequence[Sentence], seed: int, decoding: Decoding
    ) -> list[str]:
        """The chat API cannot start an answer for the model, which may write the prompt again."""
        texts = self._texts(_calls(prompts, seed, decoding), "prompt")
        pairs = zip(texts, map(as_written, prompts), strict=True)
        return [text.removeprefix(prompt).lstrip() for text, prompt in pairs]

    def planned_calls(self, wanted: _Wanted, seed: int | None, decoding: Decoding) -> int:
        return len(self._missing(_calls(wanted, seed, decoding)))

    @cached_property
    def _stored(self) -> StoredAnswers:
        return StoredAnswers(self.cache_folder)

    @cached_property
    def _caller(self) -> Caller:
        return Caller(self.options, self._stored)

    def _missing(self, calls: Sequence[_Call]) -> Mapping[str, _Call]:
        return {id: call for call in calls if (id := _id(call)) not in self._stored.by_id}

    def _texts(self, calls: Sequence[_Call], kind: _Kind | None = None) -> list[str]:
        missing = self._missing(calls)
        try:
            self._caller.fetch(list(missing), lambda id: self._body(missing[id], kind))
        except TgbenchError as error:
            count = len(self._stored.by_id) if self.cache_folder else 0
            kept = f" Stored answers ({count}) are not asked for again." if count else ""
            raise TgbenchError(f"{error}{kept}") from None
        answers = [self._stored.by_id[_id(call)] for call in calls]
        if cut_off := sum(answer.cut_off for answer in answers):
            logger.warning(
                "%s: %d of %d answers were cut off at %d tokens, and are scored as they are. "
                "endpoint.max_tokens allows more.",
                self.options.model,
                cut_off,
                len(answers),
                self._material.max_tokens,
            )
        texts, were_cut = [a.text for a in answers], [a.cut_off for a in answers]
        return clean_samples(texts, str(self.options.model), were_cut)

    def _body(self, call: _Call, kind: _Kind | None) -> Body:
        """It has no `n`: Ollama ignores that, and each sample should see other examples."""
        decoding = call.decoding
        body = {
            "model": self.options.model,
            "messages": self._messages(call, kind),
            "max_tokens": self._material.max_tokens,
            # Stated even at their defaults, because many servers have other defaults.
            "temperature": 0 if decoding.greedy else decoding.temperature,
            "top_p": decoding.top_p or 1,
            "top_k": decoding.top_k,
            "seed": int(_id(call), 16) % 2**31,
            **(self.options.extra or {}),
        }
        return {name: value for name, value in body.items() if value is not None}

    def _messages(self, call: _Call, kind: _Kind | None) -> list[dict[str, str]]:
        """Examples are earlier turns of the chat, which shows the model to add no preamble."""
        options, material, condition = self.options, self._material, call.condition or ""
        pool = material.by_label.get(condition, []) if kind == "label" else material.texts
        draw = random.Random(f"{call.seed}/{call.number}{condition}")
        texts = draw.sample(pool, min(options.examples, len(pool)))
        if kind in ("source", "prompt"):
            is_reply = kind == "source"
            template = options.template if is_reply or options.template != SOURCE else _CONTINUE
            pairs = material.pairs if is_reply else [_parted(text, condition) for text in texts]
            shown = [(template.replace(SOURCE, source), text) for source, text in pairs if text]
            last = template.replace(SOURCE, condition)
        else:
            asked = options.prompt
            if kind == "label" and LABEL not in asked:
                asked += f"\nClass: {LABEL}"
            last = asked.replace(LABEL, condition)
            shown = [(last, text) for text in texts]
        turns = [("system", options.system)] if options.system else []
        for question, answer in shown:
            turns += [("user", question), ("assistant", answer)]
        return [{"role": role, "content": text} for role, text in [*turns, ("user", last)]]


def _by_label(train: Split, seed: int) -> dict[str, list[str]]:
    classes = defaultdict(list)
    for label, sentence in zip(train.labels or (), train.sentences, strict=False):
        classes[label].append(as_written(sentence))
    most, draw = max(_MOST_TEXTS // max(len(classes), 1), _FEWEST_OF_A_CLASS), random.Random(seed)
    return {label: draw.sample(texts, min(most, len(texts))) for label, texts in classes.items()}


def _parted(text: str, prompt: str) -> tuple[str, str]:
    """A start about as long as the prompt, and the rest. Some scripts have no space to part at."""
    space = text.find(" ", len(prompt))
    cut = space if " " in text else len(prompt)
    return (text[:cut], text[cut:].lstrip()) if cut > 0 else (text, "")


def _calls(wanted: _Wanted, seed: int | None, decoding: Decoding) -> list[_Call]:
    if isinstance(wanted, int):
        return [_Call(None, seed, number, decoding) for number in range(wanted)]
    conditions = [each if isinstance(each, str) else as_written(each) for each in wanted]
    if seed is None:  # A source that comes twice has one likeliest reply, and needs one call.
        return [_Call(source, None, 0, Decoding(greedy=True)) for source in conditions]
    calls, seen = [], Counter[str]()
    for condition in conditions:
        calls.append(_Call(condition, seed, seen[condition], decoding))
        seen[condition] += 1
    return calls


def _id(call: _Call) -> str:
    """The options and the corpus are no part of it, because each has a cache folder of its own."""
    described = json.dumps([call.condition, call.seed, call.number, str(call.decoding)])
    return hashlib.sha256(described.encode()).hexdigest()[:24]
