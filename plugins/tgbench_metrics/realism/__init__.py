"""Whether a set of samples could be new real text."""

from tgbench_metrics.describing import Score, metric

_PARTS = {
    "originality": "The share of the samples that is not taken from real text, or learnt by heart",
    "variety": "Distinct phrases, as a share of those in as much real text",
    "coverage": "Whether words and pairs of words come as often as in real text",
    "fluency": "Whether texts are as predictable as real ones, and their words as ordinary",
    "length": "Whether texts are as long as real ones",
    "disguise": "How hard a detector finds it to tell the samples from real text",
}
_REALISM = (
    "Whether the samples could be new real text, from 0 to 1. "
    "It is never above the weakest of its six parts"
)
_ACCURACY = "How often a classifier tells a sample from a real text; 0.5 is ideal"

SPECS = [
    metric(
        "realism",
        "realism.score:Realism",
        "The headline score: how close the samples come to held-out real text",
        {"realism": Score("higher", _REALISM)},
        roles={"rank": "realism"},
        parts={f"realism/{part}": meaning for part, meaning in _PARTS.items()},
        revision=3,
        depends_on_count=True,
    ),
    metric(
        "detector-accuracy",
        "realism.detector:DetectorAccuracy",
        _ACCURACY,
        {"detector-accuracy": Score("lower", _ACCURACY)},
        default=False,
        revision=2,
    ),
]
