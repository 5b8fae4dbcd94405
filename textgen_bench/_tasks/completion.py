"""The task `completion`: guess the last words of a sentence."""

from collections.abc import Sequence

from textgen_bench._core.capabilities import Completer
from textgen_bench._core.specs import DatasetSpec
from textgen_bench._store.documents import Example
from textgen_bench._tasks.explorer import Explorer
from textgen_bench._tasks.task import Examples, Task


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

    def examples(self, explorer: Explorer, prompts: Sequence[str]) -> Examples:
        for prompt in prompts:
            for words in (1, 2, 3):
                if known := " ".join(explorer._tokenise(prompt.rstrip(". "))[:-words]):
                    asked = "word" if words == 1 else f"{words} words"
                    yield Example(
                        title=f"The next {asked} after “{known}”, best guess first",
                        texts=[*explorer.complete(known, 3, words=words)],
                    )
