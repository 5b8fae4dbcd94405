"""Score files of samples."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from textgen_bench.choices import Choice, choose_dataset, choose_metrics, split_names
from textgen_bench.data.files import Source, read_lines
from textgen_bench.data.splitting import split_corpus
from textgen_bench.data.tokeniser import tokenise
from textgen_bench.digests import digest
from textgen_bench.errors import InputError, NotApplicableError, unknown_name
from textgen_bench.interfaces.dataset import Corpus, Sentence
from textgen_bench.interfaces.specs import MetricSpec
from textgen_bench.measuring import combine, measure
from textgen_bench.protocols import PROTOCOLS, ProtocolName, tokenise_samples
from textgen_bench.registry import discover
from textgen_bench.store.corpora import corpus_checksum

logger = logging.getLogger(__name__)

AnyPath: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class FileScores:
    file: str
    scores: dict[str, float]
    signatures: dict[str, str]
    flags: list[str]


def score(
    files: AnyPath | Sequence[AnyPath],
    *,
    dataset: AnyPath | None = None,
    references: AnyPath | None = None,
    metrics: str | Sequence[str] | None = None,
    protocol: ProtocolName = "texygen",
    plugins: Sequence[AnyPath] = (),
) -> list[FileScores]:
    """Score each file of samples against a dataset or a file of references."""
    if (dataset is None) == (references is None):
        raise InputError("Give either --dataset or --references, to score the samples against.")
    if protocol not in PROTOCOLS:
        raise unknown_name("protocol", protocol, PROTOCOLS)
    registry = discover(plugins)
    names = split_names(metrics) if isinstance(metrics, str) else metrics
    chosen = []
    for metric in choose_metrics(registry, names, "cpu", {}):
        if (obstacle := _obstacle(metric, has_corpus=dataset is not None)) is None:
            chosen.append(metric)
        elif names is not None:
            raise InputError(f"Metric {metric.label} {obstacle}.")
    if not chosen:
        raise InputError("No metric was named. Name one, or leave --metrics out.")

    paths = [files] if isinstance(files, str | os.PathLike) else files
    texts = [(os.fspath(path), read_lines(*Source.parse(path))) for path in paths]
    against: Corpus | list[Sentence]
    if references is not None:
        against = [s for line in read_lines(*Source.parse(references)) if (s := tokenise(line))]
        checksum = digest(against)
    else:
        choice = choose_dataset(registry, os.fspath(dataset or ""), "cpu", {})
        against = split_corpus(choice.label, choice.build().load())
        checksum = corpus_checksum(against)

    results = []
    for file, lines in texts:
        evaluation = PROTOCOLS[protocol].evaluation(tokenise_samples(lines, file), against)
        parts = {}
        for metric in chosen:
            try:
                parts[metric.label] = measure(metric, evaluation, protocol, checksum)
            except NotApplicableError as reason:
                if names is not None:
                    raise InputError(f"{file}: no {metric.label}: {reason}") from None
                logger.warning("%s: no %s: %s", file, metric.label, reason)
        whole = combine(parts)
        results.append(
            FileScores(
                file=file, scores=whole.scores, signatures=whole.signatures, flags=list(whole.flags)
            )
        )
    return results


def _obstacle(metric: Choice[MetricSpec], has_corpus: bool) -> str | None:
    spec = metric.spec
    if spec.needs_model:
        return "needs a trained model, and a file holds only samples. Use tgbench run"
    if spec.needs_corpus and not has_corpus:
        return "needs a dataset's training file. Give --dataset in place of --references"
    return None
