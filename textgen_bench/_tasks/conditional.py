"""The task `conditional`: write a target for each test source."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain

from textgen_bench._core.capabilities import Decoding, Metered, Responder
from textgen_bench._core.dataset import Corpus, Sentence
from textgen_bench._core.errors import InputError, TgbenchError
from textgen_bench._core.metric import Evaluation, Response, fixed_order
from textgen_bench._core.names import Preset
from textgen_bench._store.samples import pack_samples
from textgen_bench._tasks.task import Setting, T, Task, strings

# Diversity needs many draws of a source, and a thousand sources settle its mean.
_DRAWS = 10
_FULL = (20_000, 1000)
"""The most pairs that are asked, and how many of them get all the draws."""
_QUICK = (150, 10)
_DRAWS_SHOWN = 5
# A target this short that follows this many different sources is common speech.
_STOCK_TOKENS, _STOCK_SOURCES = 7, 3


class Conditional(Task):
    name = "conditional"
    title = "Questions and replies"
    summary = "A model responds to a source text, and is compared with a person's response."
    needs = (Responder,)
    key = (
        "“map” is the likeliest output and “sampling” a draw. “shuffled” holds the likeliest to "
        "another source's target, so a model that reads its source scores less there."
    )
    outputs_name = "responses"
    has_outputs = answers_sources = True

    def lack_in(self, corpus: Corpus) -> str | None:
        paired = all(split.sources for split in (corpus.train, corpus.valid, corpus.test))
        return None if paired else "Give each example as a Pair(source, target)."

    def extent(self, preset: Preset) -> str:
        return "-quick" if preset == "quick" else ""

    def output_count(self, setting: Setting) -> int:
        return _questions(setting).output_count

    def draw(self, model: Responder, setting: Setting) -> list[str]:
        return _questions(setting).ask(model, setting.seed)

    def planned_calls(self, model: Metered, setting: Setting) -> int:
        rounds = _questions(setting).rounds(setting.seed)
        return sum(model.planned_calls(sources, seed, Decoding()) for sources, seed in rounds)

    def entered(self, lines: list[T], setting: Setting, origin: str) -> list[T]:
        """Line i answers test source i. As for a model that never varies, it is every draw too."""
        wanted = len(setting.corpus.test)
        if len(lines) < wanted or any(map(_has_text, lines[wanted:])):
            raise InputError(
                f"{origin} has {len(lines):,} lines, and the test split has {wanted:,} sources. "
                "Answer each line of `tgbench data export DATASET --split test`, in its order."
            )
        return [lines[pair] for pair in _questions(setting).pair_of_each_output]

    def evaluation(self, outputs: Sequence[Sentence], setting: Setting) -> Evaluation:
        return Questions.behind(len(outputs), setting.corpus, setting.preset).evaluation(outputs)

    def packed(self, outputs: Sequence[Sentence], texts: Sequence[str], setting: Setting) -> bytes:
        pairs = _questions(setting).pair_of_each_output
        return pack_samples(outputs, texts, setting.corpus, pairs)


def _has_text(line: object) -> bool:
    return bool(line.strip() if isinstance(line, str) else line)


def _questions(setting: Setting) -> "Questions":
    return Questions(setting.corpus, setting.preset)


class Questions:
    """A corpus's test pairs, as a model is asked them.

    Outputs are one flat list: for each pair in turn, the likeliest and then its draws.
    """

    def __init__(self, corpus: Corpus, preset: Preset = "cpu") -> None:
        most_pairs, self._much_drawn = _QUICK if preset == "quick" else _FULL
        if not corpus.test.sources:
            raise TgbenchError("The task conditional needs a dataset of Pairs.")
        self._corpus = corpus
        self.pairs = fixed_order(len(corpus.test))[:most_pairs]
        """Their positions in the test split."""
        self.sources = [corpus.test.sources[pair] for pair in self.pairs]
        self._sizes = [1 + (_DRAWS if i < self._much_drawn else 1) for i in range(len(self.pairs))]
        *self.starts, self.output_count = accumulate(self._sizes, initial=0)

    @classmethod
    def behind(cls, outputs: int, corpus: Corpus, preset: Preset) -> "Questions":
        """Those that stored outputs answer. In format 1, `quick` asked as much as the others."""
        questions = cls(corpus, preset)
        return questions if questions.output_count == outputs else cls(corpus)

    @property
    def pair_of_each_output(self) -> list[int]:
        return [pair for pair, n in zip(self.pairs, self._sizes, strict=True) for _ in range(n)]

    def rounds(self, seed: int) -> Iterator[tuple[Sequence[Sentence], int | None]]:
        """The arguments of each call to `respond`."""
        yield self.sources, None
        for draw in range(_DRAWS):
            yield self.sources[: self._much_drawn] if draw else self.sources, seed * _DRAWS + draw

    def ask(self, model: Responder, seed: int) -> list[str]:
        rounds = [
            strings(model.respond(*call), len(call[0]), "respond") for call in self.rounds(seed)
        ]
        each = ([texts[i] for texts in rounds[:size]] for i, size in enumerate(self._sizes))
        return list(chain.from_iterable(each))

    def evaluation(self, outputs: Sequence[Sentence]) -> Evaluation:
        if len(outputs) != self.output_count:
            raise TgbenchError(f"it must have {self.output_count} outputs")
        responses = [
            Response(
                source=source,
                target=self._corpus.test.sentences[pair],
                likeliest=outputs[start],
                draws=outputs[start + 1 : start + size],
            )
            for pair, source, start, size in zip(
                self.pairs, self.sources, self.starts, self._sizes, strict=True
            )
        ]
        return Evaluation(samples=outputs, responses=responses, corpus=self._corpus)
