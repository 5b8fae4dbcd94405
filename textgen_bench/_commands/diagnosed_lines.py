"""The samples and the real text of `diagnose`, with the lines that they have in users' files."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

from textgen_bench._commands.inputs import Lines
from textgen_bench._core.dataset import Corpus, Labelled, Pair, Spelled, as_written
from textgen_bench._core.specs import DatasetSpec
from textgen_bench._data.opening import Encodings
from textgen_bench._data.own_corpus import numbered_texts, paths_of
from textgen_bench._data.prompts import split_prompts
from textgen_bench._data.raw_outputs import clean_real_text
from textgen_bench._data.samples import tokenise_samples
from textgen_bench._data.tokeniser import tokenise
from textgen_bench._diagnosis.lines import Line
from textgen_bench._plugins.choices import Choice
from textgen_bench._scoring.real_text import RealText

_SPLITS = ("train", "valid", "test")


class Row(NamedTuple):
    number: int
    texts: Sequence[str]
    """Of a pair, the target is last."""
    label: str | None = None


Rows = Mapping[str, Iterable[Row]]
"""By file or split."""


def reference_rows(references: Lines) -> Rows:
    labels = references.labels or repeat(None)
    return {"": map(Row, references.numbers, zip(references.texts), labels)}


def dataset_rows(data: Choice[DatasetSpec]) -> dict[str, list[Row]]:
    """As they were before any split was held out."""

    def row(number: int, each: str | Pair | Labelled) -> Row:
        if isinstance(each, Labelled):
            return Row(number, [each.text], each.label)
        return Row(number, each if isinstance(each, Pair) else [each])

    texts = data.build().load()
    splits = {name: getattr(texts, name) for name in _SPLITS}
    return {
        name: [row(*each) for each in enumerate(split, 1)]
        for name, split in splits.items()
        if isinstance(split, Sequence)
    }


def own_rows(
    path: str | os.PathLike[str], data: Choice[DatasetSpec], encoding: Encodings, labels: str | None
) -> Rows:
    files = numbered_texts(given := os.fspath(path), encoding, labels)
    if len(paths_of(given)) == 1:
        loaded = (row for rows in (dataset_rows(data) if labels else {}).values() for row in rows)
        return {
            str(source.path): [Row(*row, next(loaded).label if labels else None) for row in rows]
            for source, rows in files.items()
        }
    # Pairs whose sources have files of their own, which come first.
    return {
        ":".join(map(str, filter(None, source))): [
            Row(line, [text, ""] if place < len(files) / 2 else [text]) for line, (text,) in rows
        ]
        for place, (source, rows) in enumerate(files.items())
    }


def corpus_rows(corpus: Corpus) -> Rows:
    """As `tgbench data export` numbers them, since a run folder does not know the files."""
    rows = {}
    for name in _SPLITS:
        split = getattr(corpus, name)
        sides = [map(as_written, side) for side in (split.sources, split.sentences) if side]
        rows[name] = [Row(*each) for each in enumerate(zip(*sides, strict=True), 1)]
    return rows


def record_lines(
    rows: Rows, is_benchmark: bool, real_text: RealText, prompts: Lines | None
) -> tuple[list[Line], list[Line]]:
    """Those that samples should be like, and the others, which only must not leak.

    A benchmark's test split is no model of style: COCO's has other topics than its training.
    """
    tokenised = real_text.references or (real_text.corpus.training_file if real_text.corpus else ())
    known = {each.text: each for each in tokenised if isinstance(each, Spelled)}

    def line(row: Row, text: str, file: str) -> Line:
        sentence = known.get(text) or tokenise(text, real_text.tokeniser)
        return Line(row.number, sentence, file * (len(rows) > 1), row.label)

    real: list[Line] = []
    others: list[Line] = []
    for file, given in rows.items():
        own = list(given)
        targets = _without([row.texts[-1] for row in own], prompts)
        for row, text in zip(own, targets, strict=True):
            others += [line(row, source, file) for source in row.texts[:-1]]
            if (target := line(row, text, file)).sentence or len(row.texts) == 1:
                (others if is_benchmark and file == "test" else real).append(target)
    return real, [each for each in others if each.sentence]


def lines_of_samples(samples: Lines, tokeniser: str, prompts: Lines | None) -> Iterator[Line]:
    wholes = samples.texts
    if samples.raw != samples.texts:
        wholes = _without(clean_real_text(samples.raw), prompts)
    answers = tokenise_samples(samples.texts, samples.name, tokeniser)
    for place, (answer, whole) in enumerate(zip(answers, wholes, strict=True)):
        is_whole = isinstance(answer, Spelled) and answer.text == whole
        yield Line(
            samples.numbers[place],
            answer if is_whole else tokenise(whole, tokeniser),
            label=samples.labels[place] if samples.labels else None,
            prompt=prompts.texts[place] if prompts else "",
            answer=None if is_whole else answer,
        )


def _without(texts: list[str], prompts: Lines | None) -> list[str]:
    return [rest for _, rest in split_prompts(texts, prompts.texts)] if prompts else texts
