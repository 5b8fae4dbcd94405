"""How each kind of model is asked for a text, in its own tokens."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from tgbench_huggingface import LABEL, SOURCE, PretrainedOptions

Ids = list[int]

# Some chat templates print today's date, which would give each day its own samples.
_TODAY = datetime(2024, 7, 26)
# The library passes a template only data, so its call of the clock is replaced in the source.
_CLOCK = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")


class Example(NamedTuple):
    source: str | None
    """None in generation."""
    text: str
    label: str | None = None


@dataclass
class Format(ABC):
    tokeniser: Any
    options: PretrainedOptions
    context: int
    """The most tokens that the network reads at once."""

    def prompt(self, asked: Example, examples: Sequence[Example], answer: int) -> Ids:
        """It leaves room for `answer` tokens: examples go first, and then the prompt's start."""
        room = self._room(answer)
        turns = [(self._question(example), example.text) for example in examples]
        question = self._question(asked)
        while len(ids := self._prompt(turns, question)) > room and turns:
            turns.pop()
        return ids[-room:]

    def targets(self, texts: Sequence[str]) -> list[Ids]:
        """What the model should write, with its end mark."""
        return [[*ids, self.tokeniser.eos_token_id] for ids in self._plain(texts)]

    def opening(self, text: str) -> Ids:
        """The start of an answer, of which no more than the last quarter of the context is kept."""
        return self.targets([text])[0][:-1][-(self.context // 4) :] if text else []

    def text_in(self, written: str) -> str:
        return written.strip()

    def longest_answer(self, *, conditioned: bool) -> int:
        """A prompt keeps at least half of the context."""
        return min(self.options.max_tokens - 1, self.context // 2)

    @abstractmethod
    def _prompt(self, turns: Sequence[tuple[str, str]], question: str) -> Ids: ...

    def _room(self, answer: int) -> int:
        return self.context - answer

    def _question(self, example: Example) -> str:
        source, _, label = example
        if source is None:
            asked = self.options.prompt
            if label is not None and LABEL not in asked:
                asked += f"\nClass: {LABEL}"
            return asked.replace(LABEL, label or "")
        # The source is cut by itself, so that the template's words around it stay.
        if len(ids := self._plain([source])[0]) > self.options.max_tokens:
            source = str(self.tokeniser.decode(ids[: self.options.max_tokens]))
        return self.options.template.replace(SOURCE, source)

    def _plain(self, texts: Sequence[str]) -> list[Ids]:
        """A mark such as </s> in a text is text, and not the model's own."""
        encoded = self.tokeniser(
            list(texts), add_special_tokens=False, split_special_tokens=True, verbose=False
        )
        return list(encoded["input_ids"])


class Causal(Format):
    """A text is one line. It follows the start mark, or the line of its source or class."""

    def text_in(self, written: str) -> str:
        return written.strip().partition("\n")[0]

    def longest_answer(self, *, conditioned: bool) -> int:
        if conditioned:
            return super().longest_answer(conditioned=True)
        return min(self.options.max_tokens, self.context) - 1

    def prompt(self, asked: Example, examples: Sequence[Example], answer: int) -> Ids:
        if asked.source is None and asked.label is None:
            return [self._start]
        return super().prompt(asked, examples, answer)

    def _question(self, example: Example) -> str:
        is_plain = example.label is not None and LABEL not in self.options.prompt
        return f"Class: {example.label}" if is_plain else super()._question(example)

    def _prompt(self, turns: Sequence[tuple[str, str]], question: str) -> Ids:
        shown = "".join(f"{asked}\n{text}\n\n" for asked, text in turns)
        return [self._start, *self._plain([f"{shown}{question}\n"])[0]]

    @property
    def _start(self) -> int:
        start = self.tokeniser.bos_token_id
        return int(self.tokeniser.eos_token_id if start is None else start)


class Chat(Format):
    """Examples are earlier turns of the chat."""

    def _prompt(self, turns: Sequence[tuple[str, str]], question: str) -> Ids:
        contents = [*(content for turn in turns for content in turn), question]
        messages = [
            {"role": "assistant" if place % 2 else "user", "content": content}
            for place, content in enumerate(contents)
        ]
        template = _CLOCK.sub(
            lambda call: json.dumps(_TODAY.strftime(call[2])), self.tokeniser.get_chat_template()
        )
        text = self.tokeniser.apply_chat_template(
            messages,
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
            chat_template=template,
        )
        # DeepSeek-R1's template opens the reasoning whatever it is told.
        if text.rstrip().endswith("<think>"):
            text += "\n</think>\n\n"
        return list(self.tokeniser(text, add_special_tokens=False, verbose=False)["input_ids"])


class EncoderDecoder(Format):
    """The encoder reads the prompt, so the answer takes no room from it."""

    def targets(self, texts: Sequence[str]) -> list[Ids]:
        encoded = self.tokeniser(text_target=list(texts), split_special_tokens=True, verbose=False)
        end = self.tokeniser.eos_token_id
        return [ids if ids[-1:] == [end] else [*ids, end] for ids in encoded["input_ids"]]

    def longest_answer(self, *, conditioned: bool) -> int:
        return min(self.options.max_tokens, self.context) - 1

    def _room(self, answer: int) -> int:
        return self.context

    def _prompt(self, turns: Sequence[tuple[str, str]], question: str) -> Ids:
        text = "".join(f"{asked}\n{text}\n\n" for asked, text in turns) + question
        ids = self.tokeniser(text, split_special_tokens=True, verbose=False)["input_ids"]
        return list(ids or [self.tokeniser.eos_token_id])
