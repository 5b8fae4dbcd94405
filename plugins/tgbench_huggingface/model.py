"""Fit, save, load and question a pretrained model."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch

from textgen_bench import (
    Decoding,
    FitReport,
    Floats,
    Model,
    Sentence,
    Split,
    TgbenchError,
    Training,
    TrainingData,
    as_written,
    toolkit,
)
from tgbench_huggingface import PretrainedOptions
from tgbench_huggingface.likelihood import text_losses
from tgbench_huggingface.opening import open_pretrained
from tgbench_huggingface.prompting import Causal, Chat, EncoderDecoder, Example, Format, Ids
from tgbench_huggingface.tuning import Lesson, fine_tune
from tgbench_huggingface.writing import Request, write

_LIMIT_FILE, _EXAMPLES_FILE, _ABOUT_FILE = "longest.json", "examples.json", "about.json"
_ANY_TEXT = Example(None, "")
_MOST_EXAMPLES = 10_000
_TRAINING_TEXTS_PER_VALIDATION_TEXT = 4
_SHARE_WORTH_A_NOTE = 0.05
_CONTEXT_IF_NONE_IS_STATED = 2048


class PretrainedModel(Model[PretrainedOptions]):
    spells_every_word = True

    network: Any
    tokeniser: Any
    _format: Format
    _longest: int
    """Of the training texts, in the model's tokens, with a start and an end mark."""
    _examples: list[Example]
    _commit: str | None
    """Of a model on the Hub, as it was when this one was fitted."""
    _classes: dict[str, int]
    """Of a labelled corpus, with the size of each."""

    @classmethod
    def can_use_gpu(cls) -> bool:
        return torch.cuda.is_available()

    def fit(self, data: TrainingData, training: Training) -> FitReport:
        options = self.options
        source = toolkit.Pretrained(options.source, options.commit)
        self._open(source, options.chat)
        self._commit = None if options.checksum else source.version
        self._classes = Counter(data.train.labels)
        train = _shuffled(data.train, training.seed)
        targets = self._format.targets([example.text for example in train])
        self._longest = 1 + max(map(len, targets))
        self._examples = [] if options.epochs else train[:_MOST_EXAMPLES]
        notes = ["pretrained on other text"]
        notes += [f"{options.source} at commit {self._commit[:12]}"] if self._commit else []
        notes += self._shortfalls(targets, bool(data.train.sources or data.train.labels))
        history: list[dict[str, float]] = []
        if options.epochs:
            valid = _shuffled(data.valid, 0)
            if options.max_texts and options.max_texts < len(train):
                notes.append(f"fine-tuned on {options.max_texts} of {len(train)} training texts")
                train = train[: options.max_texts]
                valid = valid[: 1 + len(train) // _TRAINING_TEXTS_PER_VALIDATION_TEXT]
            lessons = self._lessons(train), self._lessons(valid)
            history = fine_tune(self.network, *lessons, options, training)
        return FitReport(parameters=self.network.num_parameters(), history=history, notes=notes)

    def save(self, folder: Path) -> None:
        (folder / _LIMIT_FILE).write_text(json.dumps(self._longest))
        (folder / _EXAMPLES_FILE).write_text(json.dumps(self._examples))
        about = {"commit": self._commit, "classes": self._classes}
        (folder / _ABOUT_FILE).write_text(json.dumps(about))
        # Unchanged weights stay at their source, because a copy for each seed could fill a disk.
        if self.options.epochs:
            self.network.save_pretrained(folder)
            self.tokeniser.save_pretrained(folder)

    def load(self, folder: Path) -> None:
        self._longest = json.loads((folder / _LIMIT_FILE).read_text())
        if (folder / _EXAMPLES_FILE).exists():
            chat, examples = self.options.chat, json.loads((folder / _EXAMPLES_FILE).read_text())
        else:  # Revision 1 kept no examples, and used no chat template.
            chat, examples = False, []
        self._examples = [Example(*example) for example in examples]
        self._commit, self._classes = self.options.commit, {}  # Older weights say no more.
        if (folder / _ABOUT_FILE).exists():
            about = json.loads((folder / _ABOUT_FILE).read_text())
            self._commit, self._classes = about["commit"], about["classes"]
        where = (str(folder),) if self.options.epochs else (self.options.source, self._commit)
        self._open(toolkit.Pretrained(*where), chat)

    def sample(self, count: int, seed: int, decoding: Decoding) -> list[str]:
        if self._classes:
            names, sizes = zip(*self._classes.items(), strict=True)
            labels = random.Random(seed).choices(names, sizes, k=count)
            return self.sample_labelled(labels, seed, decoding)
        return self._draw([_ANY_TEXT] * count, seed, decoding, conditioned=False)

    def sample_labelled(self, labels: Sequence[str], seed: int, decoding: Decoding) -> list[str]:
        return self._draw([Example(None, "", label) for label in labels], seed, decoding)

    def continue_prompts(
        self, prompts: Sequence[Sentence], seed: int, decoding: Decoding
    ) -> list[str]:
        return self._draw([Example(None, as_written(p)) for p in prompts], seed, decoding)

    def respond(self, sources: Sequence[Sentence], seed: int | None) -> list[str]:
        room = self._room(conditioned=True)
        shown = [pair for pair in self._examples[: self.options.examples] if pair.source]
        asked = (Example(as_written(source), "") for source in sources)
        requests = [Request(self._format.prompt(each, shown, room), []) for each in asked]
        toolkit.seed_torch(seed or 0, "replies")
        return write(self.network, self._format, requests, room, Decoding(greedy=seed is None))

    def negative_log_likelihood(self, split: Split) -> Floats:
        """Of the tokens joined by spaces, which is the text that all such models pay for."""
        shown = [Example(None, each.text) for each in self._examples[: self.options.examples]]
        prompt = self._format.prompt(_ANY_TEXT, shown, self._format.context // 2)
        texts = [" ".join(sentence) for sentence in split.sentences]
        return text_losses(self.network, self._format, prompt, texts)

    def _draw(
        self, asked: Sequence[Example], seed: int, decoding: Decoding, conditioned: bool = True
    ) -> list[str]:
        """A text for each, which goes on from its own. Each sees other examples of its class."""
        room, draw, pools = (
            self._room(conditioned=conditioned),
            random.Random(seed),
            defaultdict(list),
        )
        for _, text, label in self._examples:
            for key in {label, None}:
                pools[key].append(Example(None, text, key))
        requests = []
        for each in asked:
            pool = pools[each.label]
            shown = draw.sample(pool, min(self.options.examples, len(pool)))
            opening = self._format.opening(each.text)
            prompt = self._format.prompt(each, shown, room + len(opening))
            requests.append(Request(prompt, opening))
        toolkit.seed_torch(seed, "samples")
        return write(self.network, self._format, requests, room, decoding)

    def _open(self, source: toolkit.Pretrained, chat: bool | None) -> None:
        network, self.tokeniser = open_pretrained(source, self.options.dtype)
        self.network, config = network.to(self.device), network.config
        can_chat = bool(self.tokeniser.chat_template) and not config.is_encoder_decoder
        if chat and not can_chat:
            raise TgbenchError(f"{self.options.source} has no chat template. Leave hf.chat unset.")
        kind: type[Format] = Chat if can_chat and chat is not False else Causal
        context = getattr(config, "max_position_embeddings", None) or min(
            self.tokeniser.model_max_length, _CONTEXT_IF_NONE_IS_STATED
        )
        kind = EncoderDecoder if config.is_encoder_decoder else kind
        self._format = kind(self.tokeniser, self.options, context)

    def _room(self, *, conditioned: bool) -> int:
        return min(2 * self._longest, self._format.longest_answer(conditioned=conditioned))

    def _shortfalls(self, targets: Sequence[Ids], conditioned: bool) -> Iterator[str]:
        """What the model cannot write of this corpus, as notes for its row."""
        room, mark = self._room(conditioned=conditioned), self.tokeniser.unk_token_id
        cut = sum(len(ids) > room for ids in targets) / len(targets)
        if cut >= _SHARE_WORTH_A_NOTE:
            yield f"{cut:.0%} of training texts pass the {room} tokens that it may write"
        unknown = sum(ids[:-1].count(mark) for ids in targets) / sum(map(len, targets))
        if unknown >= _SHARE_WORTH_A_NOTE:
            yield f"its vocabulary lacks {unknown:.0%} of the training tokens"

    def _lessons(self, examples: Sequence[Example]) -> list[Lesson]:
        room = self._room(conditioned=examples[0]._replace(text="") != _ANY_TEXT)
        targets = self._format.targets([example.text for example in examples])
        return [
            Lesson(self._format.prompt(example, (), room), target[:room])
            for example, target in zip(examples, targets, strict=True)
        ]


def _shuffled(split: Split, seed: int) -> list[Example]:
    """One text of each class comes first, so that a part of the list loses none."""
    nothing = [None] * len(split)
    sources = [*map(as_written, split.sources)] if split.sources else nothing
    texts = map(as_written, split.sentences)
    examples = list(map(Example, sources, texts, split.labels or nothing))
    random.Random(seed).shuffle(examples)
    firsts = {example.label: place for place, example in reversed(list(enumerate(examples)))}
    order = sorted(range(len(examples)), key=lambda place: firsts[examples[place].label] != place)
    return [examples[place] for place in order]
