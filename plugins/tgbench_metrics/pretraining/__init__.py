"""The main scores once more, for a model as it stood before its last phase of training."""

from textgen_bench import FineTuned
from tgbench_metrics import bleu, likelihood, realism
from tgbench_metrics.describing import Score, metric

NAMES = "realism target-distance bleu-4/test self-bleu-4 oracle-nll grammatical ppl/valid ppl/test"
SCORES = {
    f"pretrained-{name}": Score(
        spec.scores[stem], f"The score {name} at the end of pre-training", spec.limits[stem]
    )
    for name in NAMES.split()
    for spec in (*realism.SPECS, *bleu.SPECS, *likelihood.SPECS)
    if (stem := name.partition("/")[0]) in spec.scores
}

SPECS = [
    metric(
        "pretrained",
        "pretraining.scores:Pretrained",
        "The main scores before the adversarial phase",
        SCORES,
        needs=[FineTuned],
        revision=3,
    )
]
