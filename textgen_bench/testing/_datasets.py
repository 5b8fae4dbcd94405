"""The contract of a dataset."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import combinations

from textgen_bench._core.dataset import Corpus, Labelled, Pair, Split, Texts
from textgen_bench._core.specs import DatasetSpec, TaskSpec
from textgen_bench._data.splitting import split_corpus
from textgen_bench._plugins.choices import Choice
from textgen_bench._scoring.real_text import RealText
from textgen_bench._scoring.scorer import TaskScorer
from textgen_bench.testing._verdicts import require

_SPLITS = ("train", "valid", "test")
_KINDS = (str, Pair, Labelled)
# People do write the same short sentence twice, so published splits share a few.
_NATURAL_OVERLAP = 0.01


class DatasetChecks:
    def __init__(self, choice: Choice[DatasetSpec], tasks: Mapping[str, TaskSpec]) -> None:
        self._choice, self._tasks = choice, tasks

    @property
    def checks(self) -> dict[str, Callable[[], object]]:
        return {
            "counts and types are right": lambda: self._corpus,
            "two loads give the same text": self._repeats,
            "splits do not overlap": self._keeps_apart,
            "it serves its tasks": self._serves_tasks,
        }

    @cached_property
    def _corpus(self) -> Corpus:
        return self._load()

    def _load(self) -> Corpus:
        texts = self._choice.build().load()
        require(isinstance(texts, Texts), "load() must return Texts(train=[...]).")
        for name in _SPLITS:
            given = getattr(texts, name)
            if name != "train" and isinstance(given, int | float):
                require(0 < given < 1, f"{name} is {given}. Give a share between 0 and 1, or text.")
                continue
            require(
                isinstance(given, Sequence)
                and not isinstance(given, str)
                and any(all(isinstance(each, kind) for each in given) for kind in _KINDS),
                f"{name} must be a list of strings, Pairs or Labelled texts, and not of tokens.",
            )
        return split_corpus(self._choice.label, texts, self._choice.spec.tokeniser)

    def _repeats(self) -> None:
        require(
            self._load() == self._corpus,
            "A second load() gave other text or another order. Seed every draw and shuffle.",
        )

    def _keeps_apart(self) -> None:
        for first, second in combinations(_SPLITS, 2):
            earlier = set(_examples(getattr(self._corpus, first)))
            later = _examples(getattr(self._corpus, second))
            shared = sum(example in earlier for example in later)
            require(
                shared <= _NATURAL_OVERLAP * len(later),
                f"{shared} of the {len(later)} {second} examples are also in {first}. Remove them "
                f"from one, or give {second} as a share, which tgbench then holds out.",
            )

    def _serves_tasks(self) -> None:
        real = RealText.of_dataset(self._choice.spec, self._corpus)
        for task in self._choice.spec.tasks:
            TaskScorer(spec=self._tasks[task], real=real).task.conditions()
        collection = self._corpus.collection
        if collection:
            unknown = collection.judgments.keys() - collection.queries.keys()
            unknown |= {d for ds in collection.judgments.values() for d in ds} - {
                *collection.documents
            }
            require(
                not unknown,
                f"The judgments name {sorted(unknown)[:3]}. Use the ids of queries and documents.",
            )


def _examples(split: Split) -> list[object]:
    return list(zip(split.sources or split.sentences, split.sentences, strict=True))
