"""How near responses come to their targets, and how far the draws for one source differ."""

from functools import partial
from typing import Literal

from pydantic import Field

from textgen_bench import Options
from tgbench_metrics.describing import POSITIVE, Score, by_order, metric


class SacreBleuOptions(Options):
    tokenize: Literal["auto", "13a", "intl", "zh", "char", "none"] = Field(
        "auto", description="sacreBLEU's tokeniser. `auto` goes by the script of the targets"
    )


def variety_scores(suffix: str, among: str) -> dict[str, Score]:
    distinct = Score("higher", "The share of {n}-grams that are distinct, among " + among)
    entropy = Score("higher", f"The entropy of words among {among}", POSITIVE)
    return {f"entropy/{suffix}": entropy} | by_order("distinct-{n}/" + suffix, (1, 2), distinct)


ORDERS = range(1, 5)
_BLEU = "BLEU-{n} of the responses against their targets, over the whole test split"
_SHUFFLED = _BLEU + ", with each response moved to another source"
_CHRF = "The F-score of character n-grams against the targets, from 0 to 100."
_SACRE = "Corpus BLEU-4 against the targets as sacreBLEU gives it, with case kept, from 0 to 100."
_of_responses = partial(metric, task="conditional", uses_protocol=False)

SPECS = [
    _of_responses(
        "corpus-bleu",
        "responses.scores:CorpusBleu",
        "Likeness of responses to their targets, and to other sources' targets",
        by_order("corpus-bleu-{n}", ORDERS, Score("higher", _BLEU))
        | by_order("corpus-bleu-{n}/shuffled", ORDERS, Score("lower", _SHUFFLED)),
        roles={"rank": "corpus-bleu-2/map", "quality": "corpus-bleu-2/sampling"},
    ),
    _of_responses(
        "response-diversity",
        "responses.scores:ResponseDiversity",
        "How varied ten responses to one source are",
        variety_scores("source", "ten responses to one source"),
        roles={"variety": "distinct-2/source"},
    ),
    _of_responses(
        "chrf",
        "responses.sacre:Chrf",
        "sacreBLEU's chrF: character n-grams shared with the targets",
        {"chrf": Score("higher", _CHRF, (0, 100))},
        reads_text=True,
    ),
    _of_responses(
        "sacrebleu",
        "responses.sacre:SacreBleu",
        "sacreBLEU's corpus BLEU, on the text as written",
        {"sacrebleu": Score("higher", _SACRE, (0, 100))},
        options=SacreBleuOptions,
        reads_text=True,
    ),
]
