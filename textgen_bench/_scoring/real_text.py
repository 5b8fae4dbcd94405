"""What outputs are held against, with all that metrics have worked out about it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from textgen_bench._core.dataset import Corpus, Oracle, Sentence
from textgen_bench._core.digests import digest
from textgen_bench._core.specs import DatasetSpec
from textgen_bench._data.tokeniser import tokenise
from textgen_bench._store.corpora import corpus_checksum

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class RealText:
    """A dataset's corpus, a lone file of references, or nothing at all."""

    data: str
    """Its checksum."""
    tokeniser: str
    corpus: Corpus | None = None
    references: Sequence[Sentence] | None = None
    """If given, they take the place of those that a task would draw from the corpus."""
    prompts: Sequence[str] = ()
    """Of each reference."""
    oracle: Oracle | None = None
    several_targets: bool = False
    prepared: dict[Hashable, dict[Hashable, Any]] = field(default_factory=dict, repr=False)
    """Behind `Evaluation.prepared`, for each task and protocol, and behind `kept`."""
    numbers: dict[Hashable, list[float]] = field(default_factory=dict, repr=False)
    """Behind `Evaluation.cached`, where there is no run folder to keep them in."""

    @classmethod
    def of_dataset(cls, spec: DatasetSpec, corpus: Corpus) -> "RealText":
        return cls(
            data=corpus_checksum(corpus),
            tokeniser=corpus.tokeniser,
            corpus=corpus,
            oracle=spec.resolve_oracle(),
            several_targets=has_several_targets(spec, corpus),
        )

    @classmethod
    def of_references(
        cls, texts: Sequence[str], tokeniser: str, prompts: Sequence[str] = ()
    ) -> "RealText":
        sentences = [tokenise(text, tokeniser) for text in texts]
        real = list(filter(None, sentences))
        return cls(
            data=digest(real) if real else "none",
            tokeniser=tokeniser,
            references=real,
            prompts=[prompt for prompt, each in zip(prompts, sentences, strict=False) if each],
        )

    def kept(self, make: Callable[[Corpus], T]) -> T:
        """`make(corpus)`, which is called once for all the records that share this text."""
        assert self.corpus
        if make not in (kept := self.prepared.setdefault(Corpus, {})):
            kept[make] = make(self.corpus)
        return cast(T, kept[make])

    def cached(self, key: Hashable, compute: Callable[[], list[float]]) -> list[float]:
        if key not in self.numbers:
            self.numbers[key] = compute()
        return self.numbers[key]


def has_several_targets(spec: DatasetSpec, corpus: Corpus) -> bool:
    sources = corpus.test.sources or ()
    return not spec.one_target and len(set(sources)) < len(sources)
