"""Corpus BLEU of responses on the corpus's tokens, and the variety of each source's draws."""

from collections.abc import Sequence
from statistics import fmean

from textgen_bench import Evaluation, Measurement, Metric, Options, Response, Sentence
from textgen_bench.stats import percentile_interval
from textgen_bench.text import NgramIndex, Tokens
from tgbench_metrics.ngrams.scores import entropy
from tgbench_metrics.responses import ORDERS
from tgbench_metrics.responses.corpus_bleu import corpus_bleu, resampled_corpus_bleu


class CorpusBleu(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        responses = evaluation.responses
        targets = [(response.target, *response.other_targets) for response in responses]
        outputs = {
            "map": [response.likeliest for response in responses],
            "sampling": [response.draws[0] for response in responses],
            "shuffled": _of_other_sources(responses),
        }
        scores = {
            f"corpus-bleu-{order}/{inference}": value
            for inference, written in outputs.items()
            if written
            for order, value in enumerate(corpus_bleu(written, targets, max(ORDERS)), 1)
        }
        headline = [f"corpus-bleu-2/{inference}" for inference in outputs] + ["corpus-bleu-4/map"]
        details: dict[str, str | int] = {"smoothing": "nltk-method1", "pairs": len(responses)}
        by_order = resampled_corpus_bleu(outputs["map"], targets, max(ORDERS))
        resamples = {f"corpus-bleu-{n}/map": by_order[n - 1].round(6).tolist() for n in (2, 4)}
        return Measurement(
            scores,
            details,
            headline=[name for name in headline if name in scores],
            intervals={
                name: percentile_interval(scores[name], values)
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
        details = {"sources": len(groups), "draws": len(groups[0])}
        return Measurement(variety(groups, "source"), details)


def variety(groups: Sequence[Sequence[Sentence]], suffix: str) -> dict[str, float]:
    """Within each group of outputs, and then the mean over the groups."""
    indexes = [NgramIndex(Tokens.of(group)) for group in groups]
    return {
        f"entropy/{suffix}": fmean(entropy(index.counts(1)) for index in indexes),
        **{f"distinct-{n}/{suffix}": fmean(index.distinct(n) for index in indexes) for n in (1, 2)},
    }
