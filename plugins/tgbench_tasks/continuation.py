"""The task `continuation`: go on from the first words of a held-out text."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from statistics import median_low

import regex

from textgen_bench import (
    Continuer,
    Decoding,
    Evaluation,
    Example,
    Explorer,
    InputError,
    Sentence,
    Task,
    as_written,
    fixed_order,
    tokenise,
)

# Papers on open-ended generation give about this many words of a document.
_LONGEST_PROMPT = 32
_MOST_PROMPTS = 10_000
_DRAWS_SHOWN = 3
# Scripts that put no space between words count by the character.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}"
_WORD = regex.compile(rf"[{_UNSPACED}]\p{{M}}*|[^\s{_UNSPACED}]+")


class Continuation(Task):
    def conditions(self) -> Sequence[Sentence]:
        return [prompt for prompt, _ in self._held_out]

    def draw(
        self, model: Continuer, conditions: Sequence[Sentence], seed: int, decoding: Decoding
    ) -> Sequence[str]:
        return model.continue_prompts(conditions, seed, decoding)

    def evaluation(self, outputs: Sequence[Sentence]) -> Evaluation:
        real = [rest for _, rest in self._held_out]
        return Evaluation(
            samples=outputs,
            references={"": real},
            real=real,
            real_conditions=[as_written(prompt) for prompt, _ in self._held_out],
            corpus=self.corpus,
        )

    def examples(self, explorer: Explorer, prompts: Sequence[str]) -> Iterator[Example]:
        for prompt, _ in filter(None, map(self._cut, prompts)):
            texts = self.draw(explorer.model, [prompt] * _DRAWS_SHOWN, 0, Decoding())
            yield Example(f"What follows “{as_written(prompt)}”, at temperature 1", texts)

    @cached_property
    def _held_out(self) -> list[tuple[Sentence, Sentence]]:
        """The test texts that are longer than a prompt, each as its prompt and the rest."""
        test = self.corpus.test.sentences
        texts = (as_written(test[place]) for place in fixed_order(len(test))[:_MOST_PROMPTS])
        if not (found := list(filter(None, map(self._cut, texts)))):
            raise InputError("The task continuation needs test texts of two words or more.")
        return found

    @cached_property
    def _prompt_words(self) -> int:
        """A third of a typical text, which sets its topic and leaves most of it to be written."""
        texts = map(as_written, self.corpus.train.sentences[:_MOST_PROMPTS])
        typical = median_low(len(_WORD.findall(text)) for text in texts)
        return max(1, min(_LONGEST_PROMPT, round(typical / 3)))

    def _cut(self, text: str) -> tuple[Sentence, Sentence] | None:
        words = list(_WORD.finditer(text))
        if len(words) <= self._prompt_words:
            return None
        end, tokeniser = words[self._prompt_words - 1].end(), self.corpus.tokeniser
        prompt, rest = tokenise(text[:end], tokeniser), tokenise(text[end:], tokeniser)
        return (prompt, rest) if prompt and rest else None
