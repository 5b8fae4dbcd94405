"""The task `conditional`: write a target for each test source."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from textgen_bench import (
    Decoding,
    Evaluation,
    Example,
    Explorer,
    InputError,
    Responder,
    Response,
    Sentence,
    Task,
    TgbenchError,
    fixed_order,
)

# Diversity needs many draws of a source, and a thousand sources settle its mean.
_DRAWS = 10
_FULL = (20_000, 1000)
"""The most pairs that are asked, and how many of them get all the draws."""
_QUICK = (150, 10)
_DRAWS_SHOWN = 5


class Conditional(Task):
    """Its outputs are one flat list: for each pair in turn, the likeliest and then its draws."""

    def conditions(self) -> Sequence[Sentence]:
        corpus = self.corpus
        if not (corpus.train.sources and corpus.valid.sources and corpus.test.sources):
            raise InputError(
                "The task conditional needs sources. Give each example as a Pair(source, target)."
            )
        return corpus.test.sources

    def requests(self) -> Sequence[int]:
        return [pair for pair, size in self._sizes.items() for _ in range(size)]

    def draw(
        self, model: Responder, conditions: Sequence[Sentence], seed: int, decoding: Decoding
    ) -> Sequence[str]:
        sources = self.conditions()
        outputs: dict[Hashable, list[str]] = defaultdict(list)
        for turn, own_seed in enumerate([None, *range(seed * _DRAWS, (seed + 1) * _DRAWS)]):
            pairs = [pair for pair in self._firsts if self._sizes[pair] > turn]
            texts = list(model.respond([sources[pair] for pair in pairs], own_seed))
            if len(texts) != len(pairs):
                raise TgbenchError(f"respond() must return {len(pairs)} strings, not {len(texts)}.")
            for pair, text in zip(pairs, texts, strict=True):
                outputs[self._question(pair)].append(text)
        return [t for pair, n in self._sizes.items() for t in outputs[self._question(pair)][:n]]

    def evaluation(self, outputs: Sequence[Sentence]) -> Evaluation:
        sources, targets = self.conditions(), self.corpus.test.sentences
        pairs_of = defaultdict(list)
        for pair in range(len(sources)):
            pairs_of[self._question(pair)].append(pair)
        starts = dict(zip(self._sizes, accumulate(self._sizes.values(), initial=0), strict=False))
        responses = [
            Response(
                source=sources[pair],
                target=targets[pair],
                other_targets=[targets[i] for i in pairs_of[self._question(pair)] if i != pair],
                likeliest=outputs[starts[pair]],
                draws=outputs[starts[pair] + 1 : starts[pair] + self._sizes[pair]],
            )
            for pair in self._firsts
        ]
        return Evaluation(samples=outputs, responses=responses, corpus=self.corpus)

    def examples(self, explorer: Explorer, prompts: Sequence[str]) -> Iterator[Example]:
        for prompt in prompts:
            (likeliest,) = explorer.respond(prompt, seed=None)
            draws = Counter(explorer.respond(prompt, _DRAWS_SHOWN))
            labels = {text: f"{n} of {_DRAWS_SHOWN} draws" for text, n in draws.most_common()}
            first = f"likeliest, and {labels.pop(likeliest)}" if draws[likeliest] else "likeliest"
            yield Example(f"Replies to “{prompt}”", [likeliest, *labels], [first, *labels.values()])

    @cached_property
    def _sizes(self) -> dict[int, int]:
        """The test pairs that are asked, in a fixed shuffle, each with its number of outputs."""
        most, much_drawn = _QUICK if self.preset == "quick" else _FULL
        pairs = fixed_order(len(self.conditions()))[:most]
        return {pair: 1 + (_DRAWS if i < much_drawn else 1) for i, pair in enumerate(pairs)}

    @cached_property
    def _firsts(self) -> list[int]:
        """Of the pairs that ask one question, only the first is put to the model and scored."""
        firsts: dict[Hashable, int] = {}
        for pair in self._sizes:
            firsts.setdefault(self._question(pair), pair)
        return list(firsts.values())

    def _question(self, pair: int) -> Hashable:
        return self.conditions()[pair] if self.several_targets else pair
