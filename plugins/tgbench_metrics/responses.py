"""How near responses come to their targets, and how far the draws for one source differ."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from textgen_bench import Evaluation, Measurement, Metric, Options, Response, Sentence
from tgbench_metrics.intervals import of_resamples
from tgbench_metrics.ngrams import entropy
from tgbench_metrics.overlap import corpus_bleu, distinct, resampled_corpus_bleu

_MOST_ORDER = 4


class CorpusBleu(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        responses = evaluation.responses
        targets = [response.target for response in responses]
        outputs = {
            "map": [response.likeliest for response in responses],
            "sampling": [response.draws[0] for response in responses],
            "shuffled": _of_other_sources(responses),
        }
        scores = {
            f"corpus-bleu-{order}/{inference}": value
            for inference, written in outputs.items()
            if written
            for order, value in enumerate(corpus_bleu(written, targets, _MOST_ORDER), 1)
        }
        headline = [f"corpus-bleu-2/{inference}" for inference in outputs] + ["corpus-bleu-4/map"]
        details: dict[str, str | int] = {"smoothing": "nltk-method1", "pairs": len(responses)}
        by_order = resampled_corpus_bleu(outputs["map"], targets, _MOST_ORDER)
        resamples = {f"corpus-bleu-{n}/map": by_order[n - 1].round(6).tolist() for n in (2, 4)}
        return Measurement(
            scores,
            details,
            headline=[name for name in headline if name in scores],
            intervals={
                name: of_resamples(scores[name], np.array(values))
                for name, values in resamples.items()
            },
            resamples=resamples,
        )


def _of_other_sources(responses: Sequence[Response]) -> list[Sentence]:
    """For each, the likeliest output of the next other source. Their order is already a shuffle."""
    by_source = {response.source: response.likeliest for response in responses}
    first, *rest = by_source.values()
    moved = dict(zip(by_source, [*rest, first], strict=True))
    return [moved[response.source] for response in responses] if rest else []


class ResponseDiversity(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        groups = [response.draws for response in evaluation.responses if len(response.draws) > 1]
        scores = {
            "entropy/source": fmean(map(entropy, groups)),
            **{f"distinct-{n}/source": fmean(distinct(g, n) for g in groups) for n in (1, 2)},
        }
        return Measurement(scores, {"sources": len(groups), "draws": len(groups[0])})
