"""chrF and corpus BLEU from the sacreBLEU library, with resamples of the test items."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from textgen_bench import Evaluation, Measurement, Metric, Options, as_written
from textgen_bench.stats import percentile_interval, resample_counts
from tgbench_metrics.responses import SacreBleuOptions

# By the first word of a letter's Unicode name. sacreBLEU's own tokeniser for Japanese needs MeCab.
_UNSPACED = {"HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN"}
_HAN = "CJK"


class Chrf(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        return _measured("chrf", CHRF(), evaluation)


class SacreBleu(Metric[SacreBleuOptions]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        tokeniser: str = self.options.tokenize
        if tokeniser == "auto":
            tokeniser = tokeniser_for(as_written(each.target) for each in evaluation.responses)
        # `force` only silences its advice to detokenise, which a model of tokens cannot follow.
        return _measured("sacrebleu", BLEU(tokenize=tokeniser, force=True), evaluation)


def tokeniser_for(targets: Iterable[str]) -> str:
    """sacreBLEU's default splits at spaces, and so gives about 0 to a script that has none."""
    scripts: Counter[str] = Counter()
    for character, count in Counter("".join(targets)).items():
        if character.isalpha():
            scripts[unicodedata.name(character, "").partition(" ")[0]] += count
    # A tenth is plenty: a Latin name in a Chinese sentence can outnumber its characters.
    least = scripts.total() / 10
    if sum(scripts[script] for script in _UNSPACED) > least:
        return "char"
    return "zh" if scripts[_HAN] > least else "13a"


def _measured(name: str, scorer: BLEU | CHRF, evaluation: Evaluation) -> Measurement:
    # The library's own tests of significance rest on these two methods. Its public bootstrap keeps
    # the resamples to itself, and takes its seed from the environment. One pair at a time is the
    # faster way, because it would otherwise hold the n-grams of every target.
    responses = evaluation.responses
    targets = [[[as_written(one)] for one in (r.target, *r.other_targets)] for r in responses]
    outputs = ([as_written(each.likeliest)] for each in responses)
    pairs = map(scorer._extract_corpus_statistics, outputs, targets)
    counts = np.array([row for (row,) in pairs], dtype=np.float64)

    def score(times: np.ndarray) -> float:
        totals = (times @ counts).astype(int).tolist()
        return float(scorer._compute_score_from_stats(totals).score)

    size = len(counts)
    resamples = [round(score(times), 4) for times in resample_counts(size)]
    value = score(np.ones(size))
    # Its version is left out, so that an upgrade that changes no value splits no board.
    signature = dict(field.split(":") for field in str(scorer.get_signature()).split("|"))
    del signature["version"]
    if len(set(map(len, targets))) > 1:
        signature["nrefs"] = "var"
    return Measurement(
        {name: value},
        {**signature, "pairs": size},
        intervals={name: percentile_interval(value, resamples)},
        resamples={name: resamples},
    )
