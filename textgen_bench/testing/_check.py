"""Find a plugin by name, and run the checks of its kind."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

from textgen_bench._commands.inputs import dataset_of
from textgen_bench._core.capabilities import Responder
from textgen_bench._core.dataset import Corpus, Tagger, as_written
from textgen_bench._core.errors import InputError, TgbenchError, unknown_name
from textgen_bench._core.metric import Evaluation
from textgen_bench._core.names import AnyPath
from textgen_bench._core.specs import DatasetSpec, MetricSpec, ModelSpec, TaskSpec
from textgen_bench._plan.matching import model_class, obstacle_to, served
from textgen_bench._plugins.choices import Choice, choose, choose_dataset, choose_models, corpus_of
from textgen_bench._plugins.registry import Registry, discover
from textgen_bench._plugins.spelling import split_variant
from textgen_bench._scoring.real_text import RealText
from textgen_bench._scoring.scorer import TaskScorer
from textgen_bench.testing._datasets import DatasetChecks
from textgen_bench.testing._metrics import MetricChecks
from textgen_bench.testing._models import ModelChecks, fitted
from textgen_bench.testing._tasks import TaskChecks
from textgen_bench.testing._verdicts import Check, run_checks

_SMALL, _SMALL_PAIRS = "scenes[size=200]", "scenes-pairs[size=200]"
_OUTPUTS = 60


def check(
    name: str, *, dataset: AnyPath | None = None, plugins: Sequence[AnyPath] = ()
) -> list[Check]:
    """Test a model, group, dataset, metric or task, at its `quick` preset and in this process.

    `name` may be a variant, as in `vae[max_epochs=1]`. The others work on `dataset`, which
    by default is a small `scenes`, with sources or labels for those that need them.

    >>> import textgen_bench as tgb
    >>> [each.problem for each in tgb.check("ngram") if each.problem]
    []
    """
    files = [os.path.abspath(plugin) for plugin in plugins]
    registry = discover(files)
    plain, options = split_variant(name)
    known = [*registry.models, *registry.groups, *registry.datasets, *registry.metrics]
    known += registry.tasks
    if plain not in known:
        raise unknown_name("plugin", plain, set(known))

    def bench_for(condition: str | None) -> _Bench:
        given = dataset or (_SMALL_PAIRS if condition == "source" else _SMALL)
        data = choose_dataset(registry, os.fspath(given), "quick", {})
        if condition == "label" and not dataset:
            texts = corpus_of(data).training_file
            labelled = [(as_written(text), "early" if text[0] < "m" else "late") for text in texts]
            data = dataset_of(registry, labelled, None, None)
        return _Bench(registry, data)

    def checks() -> Iterator[Check]:
        if plain in registry.models or plain in registry.groups:
            for model in choose_models(registry, [name], "quick", {}):
                bench = bench_for("source" if _responds(model.spec) else None)
                suite = ModelChecks(model, bench.corpus_for(model.spec))
                yield from run_checks(f"model {model.label}", suite.checks)
        if plain in registry.datasets:
            data = choose(registry.datasets[plain], "quick", options)
            yield from run_checks(
                f"dataset {data.label}", DatasetChecks(data, registry.tasks).checks
            )
        if plain in registry.metrics:
            metric = choose(registry.metrics[plain], "quick", options)
            task = registry.tasks[metric.spec.task]
            bench = bench_for(task.condition)
            setting = partial(bench.setting, bench.model_for(task, metric.spec))
            suites = MetricChecks(
                metric, bench.scorer(task), setting, bench.dataset.spec.name, files
            )
            yield from run_checks(f"metric {metric.label}", suites.checks)
        if plain in registry.tasks:
            task = registry.tasks[plain]
            bench = bench_for(task.condition)
            trained = partial(bench.trained, task)
            tried = TaskChecks(bench.scorer(task), trained, registry.metrics_of(plain))
            yield from run_checks(f"task {plain}", tried.checks)

    return list(checks())


def assert_conforms(
    name: str, *, dataset: AnyPath | None = None, plugins: Sequence[AnyPath] = ()
) -> None:
    """`check` for a test suite: it raises `AssertionError` with every problem."""
    __tracebackhide__ = True
    results = check(name, dataset=dataset, plugins=plugins)
    if failed := [f"{c.plugin}: {c.name}: {c.problem}" for c in results if c.problem]:
        raise AssertionError("\n".join(failed))


def _responds(model: ModelSpec) -> bool:
    try:
        return issubclass(model_class(model), Responder)
    except TgbenchError:  # Its first check reports that.
        return False


@dataclass
class _Bench:
    """The data and the helping model that a plugin is tried on."""

    registry: Registry
    dataset: Choice[DatasetSpec]

    @cached_property
    def _corpus(self) -> Corpus:
        return corpus_of(self.dataset)

    @property
    def _tagger(self) -> Tagger:
        tagger: Tagger = self.registry.taggers[self.dataset.spec.tagger].resolve()
        return tagger

    def corpus_for(self, model: ModelSpec) -> Corpus:
        corpus = self._corpus
        if not model.needs_tags:
            return corpus
        train, valid, test = (
            replace(split, tags=self._tagger(split.sentences))
            for split in (corpus.train, corpus.valid, corpus.test)
        )
        return replace(corpus, train=train, valid=valid, test=test)

    def scorer(self, task: TaskSpec) -> TaskScorer:
        if task not in served(self.registry, self.dataset.spec, [task.name]):
            raise InputError(f"{self.dataset.label} has no task {task.name}. Give --dataset.")
        real = RealText.of_dataset(self.dataset.spec, self._corpus)
        return TaskScorer(spec=task, real=real, preset="quick", count=_OUTPUTS)

    def model_for(self, task: TaskSpec, metric: MetricSpec) -> Choice[ModelSpec] | None:
        """The quickest one that the metric applies to, if it needs any."""
        dataset = self.dataset.spec
        if metric.needs_oracle and not dataset.oracle:
            raise InputError(f"{metric.name} does not apply to {dataset.name}. Give --dataset.")
        if not metric.needs_model:
            return None
        return self._quickest(
            metric.name, lambda spec, kind: not obstacle_to(metric, task, spec, kind, dataset)
        )

    def trained(self, task: TaskSpec) -> object:
        model = self._quickest(task.name, lambda _, kind: issubclass(kind, tuple(task.needs)))
        return fitted(model, self.corpus_for(model.spec))

    def _quickest(self, name: str, suits: Callable[[ModelSpec, type], bool]) -> Choice[ModelSpec]:
        for spec in sorted(self.registry.models.values(), key=lambda s: (not s.in_all, s.cost)):
            with suppress(TgbenchError):
                if suits(spec, model_class(spec)):
                    return choose(spec, "quick", {})
        raise InputError(f"No model has what {name} needs. Install one, or give --plugin.")

    def setting(self, model: Choice[ModelSpec] | None) -> Evaluation:
        oracle = self.dataset.spec.resolve_oracle()
        if model is None:
            return Evaluation(corpus=self._corpus, oracle=oracle)
        corpus = self.corpus_for(model.spec)
        tagger = self._tagger if model.spec.needs_tags else None
        return Evaluation(corpus=corpus, oracle=oracle, model=fitted(model, corpus), tagger=tagger)
