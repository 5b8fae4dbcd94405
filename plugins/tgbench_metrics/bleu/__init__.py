"""Sentence BLEU against a whole corpus, as Zhu et al. 2018 use it."""

from tgbench_metrics.describing import Score, by_order, metric

ORDERS = range(2, 6)
_RUNS = "runs of up to {n} words"
# Past real text's value, more BLEU is safer text, and less Self-BLEU is noise (Marques 2019).
_BLEU = Score("real", f"How many of a sample's {_RUNS} the references have")
_SELF = Score("real", f"How many of a sample's {_RUNS} the other samples have")
_BACKWARD = Score("higher", f"How many of a real sentence's {_RUNS} the samples have")

SPECS = [
    metric(
        "dataset-target",
        "bleu.scores:DatasetTarget",
        "Distance from the BLEU and Self-BLEU of real text",
        {"target-distance": Score("lower", "How far BLEU and Self-BLEU lie from real text's own")},
        roles={"rank": "target-distance"},
        needs_corpus=True,
        depends_on_count=True,
    ),
    metric(
        "bleu",
        "bleu.scores:Bleu",
        "Likeness to the references",
        by_order("bleu-{n}", ORDERS, _BLEU),
        roles={"quality": "bleu-4/test"},
    ),
    metric(
        "self-bleu",
        "bleu.scores:SelfBleu",
        "Likeness of the samples to one another",
        by_order("self-bleu-{n}", ORDERS, _SELF),
        roles={"variety": "self-bleu-4"},
        needs_real=False,
        depends_on_count=True,
    ),
    metric(
        "backward-bleu",
        "bleu.scores:BackwardBleu",
        "How much of held-out text the samples cover",
        by_order("backward-bleu-{n}", ORDERS, _BACKWARD),
        depends_on_count=True,
    ),
]
