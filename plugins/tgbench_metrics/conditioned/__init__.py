"""Whether samples suit what they were asked for with: a label, or a prompt."""

from tgbench_metrics.describing import POSITIVE, Score, metric

_USEFULNESS = (
    "What a classifier learns from the samples, over what it learns from as many real texts. "
    "Real text has 1, and random labels 0"
)
_ACCURACY = "The share of samples whose label a classifier of the real text agrees with"
_F1 = "The F1 on real test texts of a classifier that learnt from the samples"
_COHERENCE = (
    "How much better a continuation fits its own prompt than other prompts, up to 1. "
    "Repetition earns nothing"
)
_SHUFFLED = "The same with each continuation moved to another prompt, which should be near 0"

SPECS = [
    metric(
        "usefulness",
        "conditioned.usefulness:Usefulness",
        "Whether labelled samples train a classifier as well as real text does",
        {
            "usefulness": Score("higher", _USEFULNESS, POSITIVE),
            "label-accuracy": Score("higher", _ACCURACY),
            "macro-f1": Score("higher", f"{_F1}, as a mean over the classes"),
            "class-f1": Score("higher", f"{_F1}, for one class"),
        },
        task="labelled",
        roles={"rank": "usefulness", "quality": "label-accuracy"},
        depends_on_count=True,
        tolerance=0.002,  # The solver's last digits can turn a close call.
    ),
    metric(
        "coherence",
        "conditioned.coherence:Coherence",
        "Whether each continuation belongs to its prompt",
        {
            "coherence": Score("higher", _COHERENCE, (-1, 1)),
            "coherence/shuffled": Score("real", _SHUFFLED, (-1, 1)),
        },
        task="continuation",
        roles={"quality": "coherence"},
    ),
]
