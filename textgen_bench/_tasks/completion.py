"""The task `completion`: guess the last words of a sentence."""

from textgen_bench._core.capabilities import Completer
from textgen_bench._core.specs import DatasetSpec
from textgen_bench._tasks.task import Task


class Completion(Task):
    name = "completion"
    title = "Finishing sentences"
    summary = "A model guesses the last one to three words of sentences that it has not seen."
    needs = (Completer,)
    key = (
        "The number is how many words were hidden. “forced” feeds the decoder the known words, "
        "and “free” its own."
    )

    def is_served_by(self, dataset: DatasetSpec, asked_for: bool) -> bool:
        """Any corpus of sentences can be completed, but only some have this board unasked."""
        return self.name in dataset.tasks or (asked_for and "generation" in dataset.tasks)
