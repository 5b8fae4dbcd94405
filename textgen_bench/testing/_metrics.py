"""The contract of a metric."""

import copy
import math
import random
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor

from textgen_bench._core.errors import NotApplicableError
from textgen_bench._core.metric import Evaluation
from textgen_bench._core.specs import MetricSpec, TaskSpec
from textgen_bench._plugins.choices import Choice, choose
from textgen_bench._plugins.registry import discover_quietly
from textgen_bench._scoring.real_text import RealText
from textgen_bench._scoring.scorer import TaskScorer
from textgen_bench._tasks.task import Task
from textgen_bench.testing._models import part_of
from textgen_bench.testing._verdicts import require


class MetricChecks:
    def __init__(
        self,
        choice: Choice[MetricSpec],
        scorer: TaskScorer,
        setting: Callable[[], Evaluation],
        dataset: str,
        plugins: Sequence[str],
    ) -> None:
        """`setting` gives the corpus, and the model, tagger and oracle that the metric needs."""
        self._choice = choice
        self._scorer = scorer
        self._setting = setting
        self._dataset = dataset
        self._plugins = plugins

    @property
    def checks(self) -> dict[str, Callable[[], object]]:
        return {
            "counts and types are right": self._declares_its_scores,
            "it keeps no state": self._forgets,
            "it leaves its input alone": self._changes_nothing,
            "it takes empty samples": self._takes_empty_samples,
        }

    @cached_property
    def _base(self) -> Evaluation:
        return self._setting()

    @cached_property
    def _first(self) -> Mapping[str, float]:
        return _scores(self._choice, self._evaluation(1))

    def _evaluation(self, stride: int) -> Evaluation:
        """Another stride gives another corpus, other references and other samples."""
        base, rows = self._base, slice(None, None, stride)
        assert base.corpus
        corpus = replace(base.corpus, train=part_of(base.corpus.train, rows))
        real = RealText(data="", tokeniser=corpus.tokeniser, corpus=corpus)
        scorer, rng = replace(self._scorer, real=real), random.Random(stride)
        count = len(scorer.requests)
        pairs = (rng.sample(corpus.train.sentences, 2) for _ in range(count))
        outputs = [first[: len(first) // 2] + second[len(second) // 2 :] for first, second in pairs]
        evaluation = scorer.evaluation(outputs)
        return replace(
            evaluation,
            model=base.model,
            tagger=base.tagger,
            oracle=base.oracle,
            tokeniser=corpus.tokeniser,
        )

    def _declares_its_scores(self) -> None:
        declared = self._choice.spec.scores
        require(self._first, "It gave no score. Return Measurement({name: value}).")
        for name in self._first:
            require(
                not declared or {name, name.partition("/")[0]} & declared.keys(),
                f"It gave {name}, which it does not declare. Add it to the MetricSpec's scores.",
            )

    def _forgets(self) -> None:
        choice, instance = self._choice, self._choice.build()
        second = instance.measure(self._evaluation(2)).scores
        again = instance.measure(self._evaluation(1)).scores
        holds = self._agree(again, self._first)
        if holds and not choice.spec.needs_model:
            # What a module kept from the first call shows only where that call was never made.
            bare = replace(self._evaluation(2), oracle=None)
            arguments = (self._plugins, choice.spec.name, choice.values, self._dataset, bare)
            with ProcessPoolExecutor(1) as fresh:
                holds = self._agree(fresh.submit(_scores_elsewhere, *arguments).result(), second)
        require(
            holds,
            "The same input got other scores after another call. Keep nothing in self, the class "
            "or the module. Use evaluation.cached for slow work, and evaluation.seed for draws.",
        )

    def _agree(self, one: Mapping[str, float], other: Mapping[str, float]) -> bool:
        return one.keys() == other.keys() and all(
            math.isclose(one[name], other[name], abs_tol=self._choice.spec.tolerance)
            for name in one
        )

    def _changes_nothing(self) -> None:
        evaluation = self._evaluation(1)
        inputs = ("samples", "references", "real", "responses", "corpus")
        given = [getattr(evaluation, name) for name in inputs]
        before = copy.deepcopy(given)
        _scores(self._choice, evaluation)
        require(
            given == before,
            "It changed the samples or references, which the next metric reads. Work on a copy.",
        )

    def _takes_empty_samples(self) -> None:
        evaluation = self._evaluation(1)
        silent = [replace(r, likeliest=(), draws=[()] * len(r.draws)) for r in evaluation.responses]
        cases = [replace(evaluation, responses=silent)] if silent else []
        count = len(evaluation.samples)
        for kept in (count // 2, 0) if evaluation.references else ():
            samples = [*evaluation.samples[:kept], *[()] * (count - kept)]
            cases.append(replace(evaluation, samples=samples))
        for case in cases:
            try:
                with suppress(NotApplicableError):
                    _scores(self._choice, case)
            except Exception as error:
                require(
                    False,
                    f"Samples with no word made it fail ({error}). Models do write them, so give "
                    "them a value, or raise NotApplicableError.",
                )


def _scores(choice: Choice[MetricSpec], evaluation: Evaluation) -> Mapping[str, float]:
    real = RealText(data="", tokeniser=evaluation.tokeniser, oracle=evaluation.oracle)
    task = TaskSpec(name=choice.spec.task, load=Task, title="", needs=())
    return TaskScorer(spec=task, real=real).measure(choice, evaluation).scores


def _scores_elsewhere(
    plugins: Sequence[str], name: str, options: dict[str, Any], dataset: str, evaluation: Evaluation
) -> Mapping[str, float]:
    registry = discover_quietly(plugins)
    oracle = spec.resolve_oracle() if (spec := registry.datasets.get(dataset)) else None
    choice = choose(registry.metrics[name], "quick", options)
    return _scores(choice, replace(evaluation, oracle=oracle))
