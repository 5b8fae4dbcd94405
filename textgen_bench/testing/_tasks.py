"""The contract of a task."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from textgen_bench._core.capabilities import Decoding
from textgen_bench._core.metric import Evaluation
from textgen_bench._core.specs import MetricSpec
from textgen_bench._data.samples import tokenise_sample
from textgen_bench._scoring.scorer import TaskScorer
from textgen_bench._tasks.task import Task
from textgen_bench.testing._verdicts import require


class TaskChecks:
    def __init__(
        self, scorer: TaskScorer, model: Callable[[], object], metrics: list[MetricSpec]
    ) -> None:
        """`model` gives a trained one that has what the task needs."""
        self._scorer, self._model, self._metrics = scorer, model, metrics

    @property
    def checks(self) -> dict[str, Callable[[], object]]:
        return {
            "counts and types are right": self._evaluates,
            "it asks the same every time": self._repeats,
            "some metric scores it": lambda: require(
                self._metrics, f"Add a MetricSpec with task={self._scorer.spec.name!r}."
            ),
        }

    @cached_property
    def _outputs(self) -> list[str]:
        has_outputs = self._scorer.spec.has_outputs
        return self._scorer.draw(self._model(), Decoding()) if has_outputs else []

    def _evaluation(self, scorer: TaskScorer) -> Evaluation:
        outputs = [tokenise_sample(text, scorer.real.tokeniser) for text in self._outputs]
        found = scorer.task.evaluation(outputs)
        require(isinstance(found, Evaluation), "evaluation() must return an Evaluation.")
        require(
            list(found.samples) == outputs,
            "evaluation() must give the outputs as its samples, since those are what is stored.",
        )
        return found

    def _evaluates(self) -> None:
        scorer = self._scorer
        require(isinstance(scorer.task, Task), "Its class must subclass textgen_bench.Task.")
        require(
            all(isinstance(each, tuple) for each in scorer.conditions),
            "conditions() must give tuples of tokens. Make each with tgb.tokenise.",
        )
        require(
            all(0 <= place < len(scorer.conditions) for place in scorer.requests),
            "requests() must give places in conditions().",
        )
        require(
            bool(scorer.spec.condition) == any(scorer.conditions),
            "Its TaskSpec must name a `condition` if, and only if, conditions() gives any.",
        )
        self._evaluation(scorer)

    def _repeats(self) -> None:
        first, second = self._scorer, replace(self._scorer, seed=1)
        require(
            list(first.conditions) == list(second.conditions)
            and list(first.requests) == list(second.requests)
            and self._evaluation(first) == self._evaluation(second),
            "It asked or compared otherwise the second time, so its rows could not be verified. "
            "Shuffle with tgb.fixed_order.",
        )
