"""One stored record, as today's metrics would have made it from the same samples."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from textgen_bench._core.errors import TgbenchError, describe
from textgen_bench._execution.diagnosing import diagnosis_of
from textgen_bench._plugins.choices import Settings, choose, revision_in
from textgen_bench._plugins.registry import Registry
from textgen_bench._publishing.publish.public import is_public
from textgen_bench._publishing.publish.screen import Screen
from textgen_bench._publishing.verify.rescoring import Rescoring, is_older
from textgen_bench._publishing.verify.sources import UnverifiableError, refuse_text_options
from textgen_bench._scoring.measuring import combine
from textgen_bench._store.documents import EDITION, Record, Scores

_BY_SCORE = ("scores", "signatures", "per_query", "intervals", "resamples")
_FLAG_FROM_WEIGHTS = "posterior-collapse"


def is_outdated(record: Record, registry: Registry) -> bool:
    return record.edition < EDITION or bool(older_metrics(record, registry))


def older_metrics(record: Record, registry: Registry) -> list[str]:
    return [
        n for n, version in record.metrics.items() if is_older(registry.metrics.get(n), version)
    ]


def lacking(record: Record, registry: Registry, asked: Settings) -> list[str]:
    """Those of the metrics that apply to the record, and that it has yet to get."""
    dataset = registry.datasets.get(record.dataset_variant.name)
    return [
        spec.name
        for spec in map(registry.metrics.__getitem__, asked)
        if spec.name not in record.metrics and spec.serves(registry.tasks[record.task])
        if not spec.needs_oracle or (dataset and dataset.oracle)
    ]


def renewed(asked: Settings, stored: Rescoring) -> Record | str:
    """The new record, or else why there is none."""
    try:
        return _renewed(asked, stored)
    except TgbenchError as error:
        return str(error)
    except Exception as error:
        return f"it cannot be scored: {describe(error)}"


def _renewed(asked: Settings, stored: Rescoring) -> Record:
    record, registry = stored.record, stored.registry
    specs, is_whole = registry.metrics, is_outdated(record, registry)
    # Flags and notes do not name their metrics, so only scoring by all tells which still hold.
    again = [name for name in record.metrics if is_whole and not _needs_weights(name, stored)]
    added = lacking(record, registry, asked)
    options = record.metric_options | {name: dict(asked[name]) for name in added if asked[name]}
    versions = {name: _version(name, options.get(name, {}), stored) for name in again + added}
    today = record.model_copy(
        update={
            "metrics": versions,
            "metric_options": options,
            "scored_in": max(2, record.scored_in),
        }
    )
    scoring = replace(stored, record=today)
    fresh = scoring.measured()
    retired = [name for name in older_metrics(record, registry) if name not in fresh]
    parts = _by_metric(record)
    had = {name: Scores() for name in record.metrics} | parts | fresh
    stale = tuple(f"no {name}: " for name in fresh)
    rest = Scores(
        flags=[flag for flag in record.flags if not is_whole or flag == _FLAG_FROM_WEIGHTS],
        notes=[note for note in record.notes if not note.startswith(stale)],
    )
    whole = combine({"the record": rest} | {name: had[name] for name in had if name not in retired})
    metrics = {name: v for name, v in (record.metrics | versions).items() if name not in retired}
    better = record.better | {s: specs[n].better(s) for n in fresh for s in fresh[n].scores}
    changes = dict(whole) | {
        "metrics": metrics,
        "metric_options": {n: each for n, each in options.items() if n in metrics},
        "better": {score: better[score] for score in whole.scores if score in better},
        "self_reported": [score for score in record.self_reported if score in whole.scores],
        "retired": record.retired | {n: parts[n] for n in retired if n in parts},
    }
    if is_whole:
        samples = scoring.evaluation.samples
        changes |= {
            "diagnosis": diagnosis_of(record, samples, scoring.scorer),
            "fingerprint": scoring.fingerprint,
            "edition": max(EDITION, record.edition),
        }
    new = today.model_copy(update=changes | {"public": is_public(record)}).described(registry)
    if new.public:
        return new
    # New findings and notes may quote what the published ones were screened for.
    return stored.real.kept(Screen).remarks(new)


def _needs_weights(name: str, stored: Rescoring) -> bool:
    if (spec := stored.registry.metrics.get(name)) is None:
        raise UnverifiableError(f"the metric {name} is not installed. Install it, if you trust it")
    return spec.needs_model


def _version(name: str, options: Mapping[str, Any], stored: Rescoring) -> str:
    """Today's, with those options."""
    record, spec = stored.record, stored.registry.metrics[name]
    refuse_text_options(spec, options)
    was = revision_in(record.metrics.get(name, ""))
    if spec.revision and was.isdecimal() and int(was) > spec.revision:
        raise UnverifiableError(f"it was scored by a newer {name}, version {was}. Upgrade that")
    return choose(spec, record.preset, options).version


def _by_metric(whole: Scores) -> dict[str, Scores]:
    owned: dict[str, set[str]] = defaultdict(set)
    for score in whole.scores:
        owned[whole.signer(score)].add(score)

    def part(own: set[str]) -> Scores:
        fields: dict[str, Any] = {
            field: {score: each for score, each in getattr(whole, field).items() if score in own}
            for field in _BY_SCORE
        }
        return Scores(**fields, headline=[score for score in whole.headline if score in own])

    return {metric: part(own) for metric, own in owned.items()}
