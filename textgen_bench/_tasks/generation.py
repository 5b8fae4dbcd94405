"""The task `generation`: write new texts that could be the corpus's."""

from collections.abc import Sequence
from dataclasses import replace

from textgen_bench._core.capabilities import Decoding, Metered, Sampler
from textgen_bench._core.dataset import Sentence
from textgen_bench._core.metric import Evaluation
from textgen_bench._tasks.protocols import PROTOCOLS
from textgen_bench._tasks.task import Setting, Task, strings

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
