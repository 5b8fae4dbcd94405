"""What a dataset supplies, and the tokenised corpus that models and metrics receive."""

import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from textgen_bench._core.options import Options

OptionsT = TypeVar("OptionsT", bound=Options)

Sentence: TypeAlias = tuple[str, ...]
Tagger: TypeAlias = Callable[[Sequence[Sentence]], Sequence[Sentence]]
"""Gives one part-of-speech tag per token."""
Oracle: TypeAlias = Callable[[Sequence[Sentence]], Sequence[float]]
"""Gives each sentence's true log probability, which may be minus infinity."""


class Spelled(tuple[str, ...]):
    """A sentence that remembers the text it came from, wherever it is passed or drawn."""

    text: str


def with_text(tokens: Iterable[str], text: str) -> Sentence:
    sentence = Spelled(tokens)
    sentence.text = text
    return sentence


def as_written(sentence: Sentence) -> str:
    """The cased original of a corpus's sentence, a source or a sample, on one line.

    A sentence made in another way, such as a slice of one, gives its tokens joined by spaces.

    >>> import textgen_bench as tgb
    >>> sentence = tgb.tokenise("Ada didn't stay.")
    >>> sentence, tgb.as_written(sentence)
    (('ada', 'did', "n't", 'stay', '.'), "Ada didn't stay.")
    """
    if not isinstance(sentence, Spelled):
        return " ".join(sentence)
    text = unicodedata.normalize("NFC", sentence.text.replace("\ufeff", "")).strip()
    # Of all white space, only the space itself is printable.
    return text if text.isprintable() and "  " not in text else " ".join(text.split())


class Pair(NamedTuple):
    """One example of conditional generation."""

    source: str
    target: str


class Labelled(NamedTuple):
    """A text and its class."""

    text: str
    label: str


Examples: TypeAlias = Sequence[str] | Sequence[Pair] | Sequence[Labelled]


@dataclass(frozen=True, kw_only=True)
class Collection:
    """Documents and queries by id. `judgments[query][document]` is a gain: higher is better."""

    documents: Mapping[str, str]
    queries: Mapping[str, str]
    judgments: Mapping[str, Mapping[str, int]]
    titles: Mapping[str, str] | None = None
    """What `tgbench search` shows of each document, if not the whole of it."""


@dataclass(frozen=True, kw_only=True)
class Texts:
    """A dataset's raw text. A number in place of a split is the share of `train` to hold out."""

    train: Examples
    valid: Examples | float = 0.1
    test: Examples | float = 0.1
    collection: Collection | None = None


class Dataset(ABC, Generic[OptionsT]):
    def __init__(self, options: OptionsT) -> None:
        self.options = options

    @abstractmethod
    def load(self) -> Texts: ...


@dataclass(frozen=True)
class Split:
    """Tokenised sentences. Any `tags`, `sources` and `labels` run parallel to them."""

    sentences: Sequence[Sentence]
    tags: Sequence[Sentence] | None = None
    sources: Sequence[Sentence] | None = None
    labels: Sequence[str] | None = None

    @classmethod
    def of(cls, sentences: Sequence[Sentence], tagger: Tagger | None) -> "Split":
        """New sentences for a model, tagged if there is a tagger."""
        return cls(sentences, tagger(sentences) if tagger else None)

    def __len__(self) -> int:
        return len(self.sentences)

    @property
    def token_count(self) -> int:
        """The divisor of every perplexity: the words, and one end mark per sentence."""
        return sum(map(len, self.sentences)) + len(self.sentences)


@dataclass(frozen=True, kw_only=True)
class TrainingData:
    """All that a model may learn from: no test sentence and no relevance judgment."""

    train: Split
    valid: Split
    tokeniser: str = "texygen"
    """The name of the one that made the tokens, for `tokenise`."""

    @cached_property
    def word_counts(self) -> Mapping[str, int]:
        """The vocabulary that all perplexities share, commonest word first."""
        counts = Counter(chain.from_iterable(self.train.sentences))
        return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


@dataclass(frozen=True, kw_only=True)
class Corpus(TrainingData):
    """A whole dataset, as metrics see it."""

    test: Split
    valid_from_train: bool = False
    collection: Collection | None = None

    @cached_property
    def training_file(self) -> Sequence[Sentence]:
        """The training sentences, with any that were held out of them for validation."""
        return [*self.train.sentences, *(self.valid.sentences if self.valid_from_train else ())]
