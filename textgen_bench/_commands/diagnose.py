"""Say what sets samples apart from real text, and which of them leak it."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from textgen_bench._commands.explore import find_cell
from textgen_bench._commands.file_scores import FileScorer
from textgen_bench._commands.inputs import AnyTexts, Lines, dataset_of, lines_of
from textgen_bench._commands.setting import real_text_of
from textgen_bench._core.dataset import Corpus, Pair, Texts, as_written
from textgen_bench._core.errors import InputError
from textgen_bench._core.names import DEFAULT_TASK, AnyPath
from textgen_bench._core.specs import DatasetSpec
from textgen_bench._core.waiting import waiting
from textgen_bench._data.files import Source
from textgen_bench._data.forms.columns import Numbered
from textgen_bench._data.own_corpus import numbered_texts
from textgen_bench._data.tokeniser import tokenise
from textgen_bench._diagnosis.diagnosis import Diagnosis, diagnosis
from textgen_bench._diagnosis.examination import Examination, Line
from textgen_bench._execution.stages import Stages
from textgen_bench._plan.matching import file_metrics
from textgen_bench._plugins.choices import Choice, choose_metrics
from textgen_bench._plugins.registry import Registry, discover
from textgen_bench._plugins.spelling import split_variant
from textgen_bench._scoring.real_text import RealText
from textgen_bench._scoring.scorer import TaskScorer
from textgen_bench._store.corpora import read_corpus
from textgen_bench._store.disk import Reader

logger = logging.getLogger(__name__)

Rows = Mapping[str, Iterable[tuple[int, Sequence[str]]]]
"""By file or split, each line's number and texts. Of a pair, the target is last."""


def diagnose(
    samples: AnyTexts,
    *,
    dataset: AnyTexts | Texts | None = None,
    references: AnyTexts | None = None,
    tokeniser: str | None = None,
    encoding: str | None = None,
    out: AnyPath = "runs",
    plugins: Sequence[AnyPath] = (),
) -> Diagnosis:
    """Compare samples with a dataset or with references. Each may be a file, a list or a Series.

    `samples` may also name a model in the run folder `out`, as `lstm/coco` does. Its stored
    samples are then compared with its own dataset, unless you give other real text.

    >>> import textgen_bench as tgb
    >>> texts = tgb.load_corpus("scenes[size=400]").train
    >>> samples = [f"Sure! Here is one: {text}" for text in texts[:50]] + texts[50:200]
    >>> tgb.diagnose(samples, references=texts[200:]).findings[0].summary
    "25% of samples start with 'sure ! here is one :'; no real text does."
    """
    if dataset is not None and references is not None:
        raise InputError("Give either --dataset or --references, to compare the samples with.")
    registry = discover(plugins)
    with waiting("Reading the texts") as step:
        data = None if dataset is None else dataset_of(registry, dataset, tokeniser, encoding)
        is_alone = dataset is None and references is None
        if isinstance(samples, str) and _is_no_file(samples) and (is_alone or os.path.isdir(out)):
            lines, stored = _stored(samples, Path(out), registry)
        else:
            lines, stored = lines_of(samples, "samples", encoding, data), None
        if data:
            setting = real_text_of(data, None)
            rows, is_benchmark = _dataset_rows(data, dataset, registry, encoding)
        elif references is not None:
            real = lines_of(references, "references", encoding)
            setting = real_text_of(None, real, tokeniser)
            rows, is_benchmark = {"": zip(real.numbers, zip(real.texts), strict=True)}, False
        elif stored:
            setting, is_benchmark = stored
            assert setting.corpus
            rows = _corpus_rows(setting.corpus)
            if tokeniser not in (None, setting.tokeniser):
                raise InputError(
                    f"{lines.name} ran with --tokeniser {setting.tokeniser}. "
                    "For another, give --dataset too."
                )
        else:
            raise InputError("Give either --dataset or --references, to compare the samples with.")

        found = _examination(lines, rows, is_benchmark, setting.tokeniser)
        # Those that rank and plot a board, and so need no download.
        metrics = [each for each in choose_metrics(registry, None, "cpu", {}) if each.spec.roles]
        scorer = TaskScorer(spec=registry.tasks[DEFAULT_TASK], real=setting)
        metrics = file_metrics(metrics, scorer.spec, data.spec if data else None)
        scored = FileScorer(scorer, metrics).of(lines, step=step)
        scores = {name: scored.scores[name] for name in scored.headline}
        of_real = {name: scored.real[name] for name in scores if name in scored.real}
        step(f"Comparing {lines.name} with real text")
        return diagnosis(lines.name, scores, of_real, found)


def _is_no_file(given: str) -> bool:
    return not os.path.exists(Source.parse(given).path)


def _stored(given: str, out: Path, registry: Registry) -> tuple[Lines, tuple[RealText, bool]]:
    """A model's samples, its dataset, and whether that is a registered one."""
    try:
        cell = find_cell(given, out)
    except InputError as error:
        raise InputError(f"{given[:60]}: No such file, nor a stored model. {error}") from None
    name, reader = f"{cell.label}/{cell.dataset}", Reader()
    if DEFAULT_TASK not in cell.metrics:
        raise InputError(f"{name} did not run the task {DEFAULT_TASK}, so it has no samples.")
    texts = Stages(out, cell, registry, reader).outputs(DEFAULT_TASK)
    corpus = reader.attempt(lambda: read_corpus(out / cell.tokens_file, None))
    if not texts or not corpus:
        raise InputError(f"The samples or tokens of {name} are gone or damaged. Repeat its run.")
    logger.info("Using %s, %s preset, cell %s.", cell.title, cell.preset, cell.id)
    setting = RealText(corpus=corpus, data=cell.data, tokeniser=corpus.tokeniser)
    is_benchmark = split_variant(cell.dataset)[0] in registry.datasets
    return Lines(name, texts, list(range(1, len(texts) + 1))), (setting, is_benchmark)


def _dataset_rows(
    data: Choice[DatasetSpec], given: object, registry: Registry, encoding: str | None
) -> tuple[Rows, bool]:
    """As they were before any split was held out, so that lines are the user's own."""
    is_named = isinstance(given, str | os.PathLike)
    is_benchmark = is_named and split_variant(str(given))[0] in registry.datasets
    if is_named and not is_benchmark:
        return _own_rows(numbered_texts(str(given), encoding), data.spec), False
    texts = data.build().load()
    splits = {"train": texts.train, "valid": texts.valid, "test": texts.test}
    rows = {
        name: [
            (line, each if isinstance(each, Pair) else [each]) for line, each in enumerate(split, 1)
        ]
        for name, split in splits.items()
        if isinstance(split, Sequence)
    }
    return rows, is_benchmark


def _own_rows(files: dict[Source, list[Numbered]], spec: DatasetSpec) -> Rows:
    if DEFAULT_TASK in spec.tasks or len(next(iter(files.values()))[0][1]) > 1:
        return {str(source.path): rows for source, rows in files.items()}
    # Pairs whose sources have files of their own, which come first.
    return {
        ":".join(map(str, filter(None, source))): [
            (line, [text, ""] if place < len(files) / 2 else [text]) for line, (text,) in rows
        ]
        for place, (source, rows) in enumerate(files.items())
    }


def _corpus_rows(corpus: Corpus) -> Rows:
    """As `tgbench data export` numbers them, since a run folder does not know the files."""
    rows = {}
    for name, split in {"train": corpus.train, "valid": corpus.valid, "test": corpus.test}.items():
        sides = [map(as_written, side) for side in (split.sources, split.sentences) if side]
        rows[name] = enumerate(zip(*sides, strict=True), 1)
    return rows


def _examination(samples: Lines, rows: Rows, is_benchmark: bool, tokeniser: str) -> Examination:
    """A benchmark's test split is no model of style: COCO's has other topics than its training."""
    real: list[Line] = []
    others: list[Line] = []
    for file, numbered in rows.items():
        for number, texts in numbered:
            *sources, target = (
                Line(number, tokenise(text, tokeniser), file * (len(rows) > 1)) for text in texts
            )
            others += sources
            if target.sentence or not sources:
                (others if is_benchmark and file == "test" else real).append(target)
    blank_lines = sum(not line.sentence for line in real)
    real, others = ([line for line in side if line.sentence] for side in (real, others))
    if not real:
        raise InputError("The real text has no words. Give some to compare the samples with.")
    lines = [
        Line(number, tokenise(text, tokeniser))
        for number, text in zip(samples.numbers, samples.texts, strict=True)
    ]
    return Examination(lines, real, others, tokeniser, blank_lines)
