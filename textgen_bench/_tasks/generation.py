"""The task `generation`: write new texts that could be the corpus's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from textgen_bench._core.capabilities import Decoding, LatentModel, LengthAware, Metered, Sampler
from textgen_bench._core.dataset import Sentence
from textgen_bench._core.metric import Evaluation
from textgen_bench._store.documents import Example
from textgen_bench._tasks.explorer import Explorer
from textgen_bench._tasks.protocols import PROTOCOLS
from textgen_bench._tasks.task import Examples, Setting, Task, strings

_NOISES, _NEIGHBOURS = (1, 3), 3
_MOST_LENGTHS, _DRAWS_PER_LENGTH = 30, 10


class Generation(Task):
    name = "generation"
    title = "Writing new text"
    summary = "A model learns from a corpus, and writes new texts that should pass for more of it."
    needs = (Sampler,)
    key = "“train”, “valid” and “test” name the part of the corpus that a score is held against."
    has_outputs = has_protocols = True

    def output_count(self, setting: Setting) -> int:
        return PROTOCOLS[setting.protocol].sample_count(setting.corpus, setting.preset)

    def draw(self, model: Sampler, setting: Setting) -> list[str]:
        count, decoding = self.output_count(setting), setting.decoding or Decoding()
        return strings(model.sample(count, setting.seed, decoding), count, "sample")

    def planned_calls(self, model: Metered, setting: Setting) -> int:
        decoding = setting.decoding or Decoding()
        return model.planned_calls(self.output_count(setting), setting.seed, decoding)

    def real_outputs(self, setting: Setting) -> Evaluation:
        return self.evaluation([], setting).real_text(self.output_count(setting))

    def evaluation(self, outputs: Sequence[Sentence], setting: Setting) -> Evaluation:
        found = PROTOCOLS[setting.protocol].evaluation(outputs, setting.against)
        return replace(found, decoding=setting.decoding)

    def examples(self, explorer: Explorer, prompts: Sequence[str]) -> Examples:
        for title, texts in self._of_latent(explorer, prompts):
            yield Example(title=title, texts=[*texts])

    def _of_latent(
        self, explorer: Explorer, prompts: Sequence[str]
    ) -> Iterator[tuple[str, list[str]]]:
        if not isinstance(explorer._model, LatentModel) or len(prompts) < 2:
            return
        first, second = prompts[:2]
        for prompt in (first, second):
            yield f"Reconstruction of “{prompt}”", [explorer.reconstruct(prompt)]
        yield "From the first to the second", explorer.interpolate(first, second, steps=5)
        parts: list[str | None] = [*explorer._encode(first)[0].parts] or [None]
        for part in parts:
            for noise in _NOISES:
                title = f"Neighbours of the first, at noise {noise}" + (
                    f" on {part}" if part else ""
                )
                yield title, explorer.neighbours(first, _NEIGHBOURS, noise=noise, vary=part)
        if "grammar" in parts:
            yield "The first in the second's grammar", [explorer.reconstruct(first, grammar=second)]
            yield "The second in the first's grammar", [explorer.reconstruct(second, grammar=first)]

    def lengths(self, explorer: Explorer) -> list[tuple[int, float]]:
        """Up to a little past the longest training sentence, to show where obedience ends."""
        if not isinstance(model := explorer._model, LengthAware):
            return []
        last = max(map(len, explorer._corpus.train.sentences)) * 5 // 4
        asked = range(1, last + 1, 1 + last // _MOST_LENGTHS)
        texts = model.sample_at_lengths([*asked] * _DRAWS_PER_LENGTH, 0, Decoding())
        written = [len(explorer._tokenise(text)) for text in texts]
        return [(length, fmean(written[i :: len(asked)])) for i, length in enumerate(asked)]
