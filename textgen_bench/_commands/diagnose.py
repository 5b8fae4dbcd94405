"""Say what sets samples apart from real text, and which of them leak it."""

import logging
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from textgen_bench._commands.diagnosed_lines import (
    Rows,
    corpus_rows,
    dataset_rows,
    lines_of_samples,
    own_rows,
    record_lines,
    reference_rows,
)
from textgen_bench._commands.explore import find_cell
from textgen_bench._commands.file_scores import FileScorer
from textgen_bench._commands.inputs import (
    AnyLabels,
    AnyTexts,
    Lines,
    check_target,
    dataset_of,
    lines_of,
    sample_lines,
    write_kept,
)
from textgen_bench._commands.setting import real_text_of, task_of
from textgen_bench._core.dataset import Texts
from textgen_bench._core.errors import InputError, unknown_name
from textgen_bench._core.names import DEFAULT_TASK, AnyPath
from textgen_bench._core.specs import DatasetSpec
from textgen_bench._core.waiting import waiting
from textgen_bench._data.files import Source
from textgen_bench._data.labels import class_names
from textgen_bench._data.opening import Encodings
from textgen_bench._data.tokeniser import published_name
from textgen_bench._diagnosis.diagnosis import FAIL_ON, Diagnosis, diagnosis
from textgen_bench._diagnosis.examination import Examination
from textgen_bench._diagnosis.records import Records
from textgen_bench._diagnosis.report import Kept, Report, Score
from textgen_bench._execution.stages import Stages
from textgen_bench._plan.matching import file_metrics
from textgen_bench._plugins.choices import Choice, choose_metrics
from textgen_bench._plugins.registry import Registry, discover
from textgen_bench._plugins.spelling import split_variant
from textgen_bench._scoring.real_text import RealText
from textgen_bench._scoring.scorer import TaskScorer
from textgen_bench._store.corpora import read_corpus
from textgen_bench._store.disk import LenientReader

logger = logging.getLogger(__name__)

_ONE_OR_OTHER = "Give either --dataset or --references, to compare the samples with."


def diagnose(
    samples: AnyTexts,
    *,
    dataset: AnyTexts | Texts | None = None,
    references: AnyTexts | None = None,
    tokeniser: str | None = None,
    encoding: Encodings = None,
    out: AnyPath = "runs",
    plugins: Sequence[AnyPath] = (),
    labels: AnyLabels = None,
    prompts: AnyTexts | None = None,
    keep: AnyPath | None = None,
    fail_on: str | Sequence[str] = (),
    no_text: bool = False,
) -> Diagnosis:
    """Compare samples with a dataset or with references. Each may be a file, a list or a Series.

    `samples` may also name a model in the run folder `out`, as `lstm/coco` does. Its stored
    samples are then compared with its own dataset, unless you give other real text.

    `labels` and `prompts` are as in `score`. The rows that are fit to keep are written to `keep`.
    Those kinds of `fail_on` that are found are listed in `failed`. With `no_text`, the result
    quotes no sample and no real text.

    >>> import textgen_bench as tgb
    >>> texts = tgb.load_corpus("scenes[size=400]").train
    >>> samples = [f"Sure! Here is one: {text}" for text in texts[:50]] + texts[50:200]
    >>> tgb.diagnose(samples, references=texts[200:]).findings[0].summary
    "25% of samples start with 'sure ! here is one :'; no real text does."
    """
    if dataset is not None and references is not None:
        raise InputError(_ONE_OR_OTHER)
    kinds = _kinds(fail_on)
    registry, column = discover(plugins), labels if isinstance(labels, str) else None
    with waiting("Reading the texts") as step:
        data = (
            None if dataset is None else dataset_of(registry, dataset, tokeniser, encoding, column)
        )
        asked = None if prompts is None else lines_of(prompts, "prompts", encoding)
        is_alone = dataset is None and references is None
        if isinstance(samples, str) and _is_no_file(samples) and (is_alone or os.path.isdir(out)):
            if labels is not None or asked:
                raise InputError(f"{samples[:60]}: No such file. --labels and --prompts need one.")
            lines, stored = _stored(samples, Path(out), registry)
        else:
            lines = sample_lines(samples, encoding, data, labels=labels, prompts=asked)
            stored = None
        if keep is not None:
            check_target(lines, keep, [dataset, references, prompts])

        if data:
            is_named = isinstance(dataset, str | os.PathLike)
            name = str(dataset) if is_named else "the corpus"
            is_benchmark = is_named and split_variant(name)[0] in registry.datasets
            is_own = is_named and not is_benchmark
            rows = own_rows(name, data, encoding, column) if is_own else dataset_rows(data)
            real = _Real(name, real_text_of(data, None, prompts=asked), rows, is_benchmark)
        elif references is not None:
            given = lines_of(references, "references", encoding, labels=column)
            text = None
            if given.labels and lines.labels and not asked:
                # `usefulness` needs texts to learn from and to be tested on. Too few get none.
                pairs = list(zip(given.texts, given.labels, strict=True))
                with suppress(InputError):
                    split = dataset_of(registry, pairs, tokeniser, encoding)
                    text, data = real_text_of(split, None), split
            text = text or real_text_of(None, given, tokeniser, asked)
            name = given.name if given.file else "the references"
            real = _Real(name, text, reference_rows(given))
        elif stored is None:
            raise InputError(_ONE_OR_OTHER)
        elif tokeniser in (None, published_name(stored.text.tokeniser)):
            real = stored
        else:
            raise InputError(
                f"{lines.name} ran with --tokeniser {stored.text.tokeniser}. "
                "For another, give --dataset too."
            )

        found = _examination(lines, real, asked, no_text)
        if lines.labels:  # As the real text spells them.
            lines = replace(lines, labels=[line.label or "" for line in found.samples])
        scores = _scores(registry, lines, found, real.text, data, asked, step)
        step(f"Searching {lines.name} for leaks")
        _ = found.search.leaks
        step(f"Comparing {lines.name} with real text")
        _, kept = found.faults, None
        if keep is not None:
            fit = set(range(len(lines.texts))) - found.unfit.keys()
            kept = Kept(os.fspath(keep), write_kept(lines, fit, keep))
        return diagnosis(Report(lines.name, real.name, scores, found, kept), kinds)


class _Real(NamedTuple):
    name: str
    text: RealText
    rows: Rows
    is_benchmark: bool = False


def _kinds(fail_on: str | Sequence[str]) -> list[str]:
    given = [fail_on] if isinstance(fail_on, str) else fail_on
    kinds = [kind.strip() for each in given for kind in each.split(",")]
    for kind in kinds:
        if kind not in FAIL_ON:
            raise unknown_name("kind of finding or leak", kind, FAIL_ON)
    return list(dict.fromkeys(kinds))


def _examination(samples: Lines, real: _Real, prompts: Lines | None, no_text: bool) -> Examination:
    models, others = record_lines(real.rows, real.is_benchmark, real.text, prompts)
    filled, tokeniser = [line for line in models if line.sentence], real.text.tokeniser
    if not filled:
        raise InputError("The real text has no words. Give some to compare the samples with.")
    if samples.labels and filled[0].label is None:
        raise InputError(
            f"{samples.name} has labels, and the real text has none. Give real text with labels."
        )
    if samples.labels:
        known = [line.label or "" for line in filled]
        samples = replace(samples, labels=class_names(samples.labels, known=known))
    lines = list(lines_of_samples(samples, tokeniser, prompts))
    training = real.text.corpus.train.sentences if real.text.corpus else real.text.references
    # A continuation shares the subject of its prompt's own text, and so its rare phrases.
    training = () if prompts else training or ()
    records = Records(filled, others, training, len(models) - len(filled))
    return Examination(lines, records, tokeniser, no_text)


def _scores(
    registry: Registry,
    samples: Lines,
    found: Examination,
    real: RealText,
    data: Choice[DatasetSpec] | None,
    prompts: Lines | None,
    step: Callable[[str], None],
) -> list[Score]:
    """Those that rank and plot a board, and so need no download."""
    conditions = prompts.texts if prompts else samples.labels if data else None
    task = task_of(registry, None if conditions else DEFAULT_TASK, data, bool(prompts))
    metrics = [each for each in choose_metrics(registry, None, "cpu", {}) if each.spec.roles]
    metrics = file_metrics(metrics, task, data.spec if data else None)
    scorer = FileScorer(TaskScorer(spec=task, real=real), metrics)
    scored = scorer.of(samples.name, [line.scored for line in found.samples], conditions, step)
    real.prepared.clear()  # The search needs the memory.
    specs = {stem: each.spec for each in metrics for stem in each.spec.scores}
    return [
        Score(name, scored.scores[name], scored.real.get(name), spec.meaning(name) if spec else "")
        for name in scored.headline
        for spec in [specs.get(name) or specs.get(name.partition("/")[0])]
    ]


def _is_no_file(given: str) -> bool:
    return not os.path.exists(Source.parse(given).path)


def _stored(given: str, out: Path, registry: Registry) -> tuple[Lines, _Real]:
    """A model's samples, and its dataset."""
    try:
        cell = find_cell(given, out)
    except InputError as error:
        raise InputError(f"{given[:60]}: No such file, nor a stored model. {error}") from None
    name, reader = f"{cell.label}/{cell.dataset}", LenientReader()
    if DEFAULT_TASK not in cell.metrics:
        raise InputError(f"{name} did not run the task {DEFAULT_TASK}, so it has no samples.")
    texts = Stages(out, cell, registry, reader).outputs(DEFAULT_TASK)
    corpus = reader.attempt(lambda: read_corpus(out / cell.tokens_file, None))
    if not texts or not corpus:
        raise InputError(f"The samples or tokens of {name} are gone or damaged. Repeat its run.")
    logger.info("Using %s, %s preset, cell %s.", cell.title, cell.preset, cell.id)
    text = RealText(corpus=corpus, data=cell.data, tokeniser=corpus.tokeniser)
    is_benchmark = cell.dataset_variant.name in registry.datasets
    real = _Real(cell.dataset, text, corpus_rows(corpus), is_benchmark)
    return Lines(name, texts, list(range(1, len(texts) + 1))), real
