"""The task `completion`: guess the last words of a sentence."""

from collections.abc import Iterator, Sequence

from textgen_bench import Example, Explorer, Task, tokenise


class Completion(Task):
    def examples(self, explorer: Explorer, prompts: Sequence[str]) -> Iterator[Example]:
        for prompt in prompts:
            tokens = tokenise(prompt.rstrip(". "), self.corpus.tokeniser)
            for words in (1, 2, 3):
                if known := " ".join(tokens[:-words]):
                    asked = "word" if words == 1 else f"{words} words"
                    yield Example(
                        f"The next {asked} after “{known}”, best guess first",
                        explorer.complete(known, 3, words=words),
                    )
