"""Turn a dataset's raw texts into tokenised splits."""

import hashlib
import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from textgen_bench._core.dataset import Corpus, Examples, Labelled, Pair, Sentence, Split, Texts
from textgen_bench._core.errors import InputError
from textgen_bench._data.labels import class_names
from textgen_bench._data.tokeniser import TEXYGEN, tokenise

logger = logging.getLogger(__name__)

MIN_DISTINCT_SENTENCES = 10


class _Example(NamedTuple):
    sentence: Sentence
    source: Sentence | None = None
    label: str | None = None

    @property
    def group(self) -> Sentence:
        """Examples of one group never part, so that nothing held out was also trained on."""
        return self.sentence if self.source is None else self.source


def split_corpus(name: str, texts: Texts, tokeniser: str = TEXYGEN) -> Corpus:
    train = _tokenised(texts.train, tokeniser)
    distinct = len({example.group for example in train})
    if distinct < MIN_DISTINCT_SENTENCES:
        raise InputError(
            f"{name}: {distinct} distinct training sentences are too few. "
            f"Give at least {MIN_DISTINCT_SENTENCES}, one per line."
        )
    sizes = Counter(example.label for example in train)
    others = {}
    for split, given in (("test", texts.test), ("valid", texts.valid)):
        if isinstance(given, Sequence):
            others[split] = _tokenised(given, tokeniser, filter(None, sizes))
        else:
            train, others[split] = _hold_out(train, given, sizes)
        if not others[split]:
            is_unique = None not in sizes and not isinstance(given, Sequence)
            remedy = "Give each class several texts" if is_unique else "Give it some"
            raise InputError(f"{name}: the {split} split has no sentence. {remedy}.")
    _check_classes(name, {"train": train, **others})
    return Corpus(
        train=_as_split(train),
        valid=_as_split(others["valid"]),
        test=_as_split(others["test"]),
        valid_from_train=not isinstance(texts.valid, Sequence),
        collection=texts.collection,
        tokeniser=tokeniser,
    )


def _tokenised(texts: Examples, tokeniser: str, classes: Iterable[str] = ()) -> list[_Example]:
    labels = iter(class_names((t.label for t in texts if isinstance(t, Labelled)), classes))

    def example(text: str | Pair | Labelled) -> _Example:
        if isinstance(text, str):
            return _Example(tokenise(text, tokeniser))
        if isinstance(text, Labelled):
            return _Example(tokenise(text.text, tokeniser), label=next(labels))
        return _Example(tokenise(text.target, tokeniser), tokenise(text.source, tokeniser))

    return [each for each in map(example, texts) if each.sentence and each.group]


def _hold_out(
    examples: list[_Example], share: float, class_sizes: Counter[str | None]
) -> tuple[list[_Example], list[_Example]]:
    """That share of each class, but never a class's last text. With no labels, all are one."""
    # A text with two labels goes with the rarer, which can least afford to lose it.
    rarest_last = sorted(examples, key=lambda e: (-class_sizes[e.label], e.label or ""))
    labels = {example.group: example.label for example in rarest_last}
    groups = defaultdict[str | None, Counter[Sentence]](Counter)
    for example in examples:
        groups[labels[example.group]][example.group] += 1
    held: set[Sentence] = set()
    for label, sizes in groups.items():
        if len(sizes) > 1:
            count = min(round(share * class_sizes[label]), sizes.total() - 1)
            held |= _chosen(sizes, max(1, count))
    return [e for e in examples if e.group not in held], [e for e in examples if e.group in held]


def _chosen(sizes: Counter[Sentence], count: int) -> set[Sentence]:
    """By a hash of the text, which no seed, library version or line order can change."""
    order = sorted(sizes, key=lambda group: hashlib.sha256(" ".join(group).encode()).digest())
    held = set()
    for group in order:
        if sizes[group] <= count:
            held.add(group)
            count -= sizes[group]
    # Where every sentence repeats more often than the share allows, the rarest one has to do.
    return held or {min(order, key=sizes.__getitem__)}


def _check_classes(name: str, splits: dict[str, list[_Example]]) -> None:
    present = {split: {each.label for each in examples} for split, examples in splits.items()}
    classes = set().union(*present.values())
    if classes == {None}:
        return
    if not all(classes):
        raise InputError(f"{name}: only some texts have a label. Give one to each, in every split.")
    if len(classes) < 2:
        raise InputError(f"{name}: every text has the same label. Give at least two classes.")
    for split, labels in present.items():
        if missing := sorted(map(repr, classes - labels)):
            logger.warning(
                "%s: %d of %d classes have no text in the %s split: %s%s. Give them more texts.",
                *(name, len(missing), len(classes), split, ", ".join(missing[:10])),
                " and others" * (len(missing) > 10),
            )


def _as_split(examples: list[_Example]) -> Split:
    return Split(
        [example.sentence for example in examples],
        sources=[example.source for example in examples if example.source is not None] or None,
        labels=[example.label for example in examples if example.label is not None] or None,
    )
