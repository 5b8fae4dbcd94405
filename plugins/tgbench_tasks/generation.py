"""The task `generation`: write new texts that could be the corpus's."""

from collections.abc import Iterator, Sequence

from textgen_bench import Example, Explorer, LatentModel, Task

_NOISES, _NEIGHBOURS = (1, 3), 3


class Generation(Task):
    def examples(self, explorer: Explorer, prompts: Sequence[str]) -> Iterator[Example]:
        if not isinstance(explorer.model, LatentModel) or len(prompts) < 2:
            return
        first, second = prompts[:2]
        for prompt in (first, second):
            yield Example(f"Reconstruction of “{prompt}”", [explorer.reconstruct(prompt)])
        yield Example("From the first to the second", explorer.interpolate(first, second, steps=5))
        parts: list[str | None] = [*explorer.encode(first).parts] or [None]
        for part in parts:
            for noise in _NOISES:
                yield Example(
                    f"Neighbours of the first, at noise {noise}" + (f" on {part}" if part else ""),
                    explorer.neighbours(first, _NEIGHBOURS, noise=noise, vary=part),
                )
        if "grammar" in parts:
            for title, text, other in (
                ("The first in the second's grammar", first, second),
                ("The second in the first's grammar", second, first),
            ):
                yield Example(title, [explorer.reconstruct(text, grammar=other)])
