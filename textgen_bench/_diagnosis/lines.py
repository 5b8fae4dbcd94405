"""A sample or a record, with its place in the user's own file."""

from typing import NamedTuple

from textgen_bench._core.dataset import Sentence, as_written


class Line(NamedTuple):
    number: int
    sentence: Sentence
    """With any reasoning and marks of a model, since a file that is shared holds those too."""
    file: str = ""
    """Only where the real text has several files or splits."""
    label: str | None = None
    prompt: str = ""
    """It has been taken off the sentence."""
    answer: Sentence | None = None
    """What is scored, if that is less than the sentence."""

    @property
    def scored(self) -> Sentence:
        return self.sentence if self.answer is None else self.answer

    @property
    def text(self) -> str:
        return as_written(self.sentence)

    @property
    def place(self) -> str:
        return f"{self.file} line {self.number}".lstrip()
