"""Run one metric, check what it returns, and sign its scores."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from itertools import chain

from textgen_bench._core.errors import TgbenchError
from textgen_bench._core.metric import Evaluation, Measurement
from textgen_bench._core.specs import MetricSpec
from textgen_bench._data.tokeniser import signature
from textgen_bench._plugins.choices import Choice
from textgen_bench._store.documents import Scores
from textgen_bench._store.impossible import impossible_in


def checked_scores(
    metric: Choice[MetricSpec],
    evaluation: Evaluation,
    protocol: str,
    data: str,
    keep: Callable[[str, str], object] | None = None,
) -> Scores:
    measurement = metric.build().measure(evaluation)
    if not isinstance(measurement, Measurement):
        raise TgbenchError(f"Metric {metric.label} must return a Measurement.")
    spreads = (measurement.per_query, measurement.intervals, measurement.resamples)
    for name, score in measurement.scores.items():
        for value in chain([score], *(each.get(name, ()) for each in spreads)):
            if not math.isfinite(value):
                raise TgbenchError(
                    f"Metric {metric.label} gave {value} for {name}, which is no score."
                )
    for name, text in measurement.files.items():
        if not re.fullmatch(r"\w[\w.-]*", name) or name.endswith((".json", ".gz")):
            raise TgbenchError(
                f"Metric {metric.label} cannot name a file {name}. Use a plain name."
            )
        if keep:
            keep(name, text)
    fields: dict[str, object] = {metric.spec.name: metric.revision, **metric.values}
    if metric.spec.uses_protocol:
        fields |= {
            "protocol": protocol,
            "samples": len(evaluation.samples),
            "references": ",".join(
                f"{name}={len(sentences)}" if name else str(len(sentences))
                for name, sentences in evaluation.references.items()
            ),
            "decoding": evaluation.decoding or "none",
        }
    fields |= {**signature(evaluation.tokeniser), **measurement.details, "data": data}
    headline = measurement.scores if measurement.headline is None else measurement.headline
    found = Scores(
        scores={name: float(value) for name, value in measurement.scores.items()},
        signatures=dict.fromkeys(
            measurement.scores, "|".join(f"{k}:{v}" for k, v in fields.items())
        ),
        flags=list(measurement.flags),
        headline=list(headline),
        notes=list(measurement.notes),
        per_query={name: list(values) for name, values in measurement.per_query.items()},
        intervals={name: (low, high) for name, (low, high) in measurement.intervals.items()},
        resamples={name: list(values) for name, values in measurement.resamples.items()},
    )
    limits = {name: ends for name in found.scores if (ends := metric.spec.limits_of(name))}
    for fault in impossible_in(found, limits):
        raise TgbenchError(f"Metric {metric.label} gave an impossible value: {fault}.")
    return found


def combine(by_metric: Mapping[str, Scores]) -> Scores:
    owners: dict[str, str] = {}
    for metric, part in by_metric.items():
        for name in part.scores:
            if owners.setdefault(name, metric) != metric:
                raise TgbenchError(
                    f"Metrics {owners[name]} and {metric} both give {name}. Rename one."
                )
    parts = by_metric.values()
    return Scores(
        scores={name: value for part in parts for name, value in part.scores.items()},
        signatures={name: text for part in parts for name, text in part.signatures.items()},
        flags=sorted({flag for part in parts for flag in part.flags}),
        headline=[name for part in parts for name in part.headline],
        notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
        per_query={name: values for part in parts for name, values in part.per_query.items()},
        intervals={name: ends for part in parts for name, ends in part.intervals.items()},
        resamples={name: values for part in parts for name, values in part.resamples.items()},
    )


def ranking_score(metrics: Iterable[MetricSpec], found: Scores, asked: str | None) -> str | None:
    """The one by which a board of such rows would be ordered."""
    ranking = (metric.roles.get("rank") for metric in metrics)
    candidates = (asked, *ranking, *found.headline, *found.scores)
    return next((name for name in candidates if name in found.scores), None)
