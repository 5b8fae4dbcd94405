"""How near samples come to sentences of the dataset, and whether that is nearer than real text."""

import numpy as np

from textgen_bench import Corpus, Evaluation, Floats, Measurement, Metric, Options
from textgen_bench.text import NEAR, NearestTexts
from tgbench_metrics.realism.borrowing import LEAST_ROOM, MEMORISED_SHARE, borrowing_of
from tgbench_metrics.sides import against_seen, draw, of_samples, splits_of

_MOST_REAL = 3000
_MOST_REPLAYS = 1000


class CopyRate(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        sides, corpus = against_seen(evaluation), splits_of(evaluation)
        index = sides.prepared(NearestTexts)
        own = index.find(sides.samples).similarity
        memorised = (
            corpus is not None
            and not evaluation.is_real_text
            and _is_memorised(evaluation, corpus, index, own)
            and _is_no_chance(evaluation)
        )
        return Measurement(
            {"copy-rate": float(np.mean(own == 1)), "near-copy-rate": float(np.mean(own >= NEAR))},
            {"near": NEAR},
            ["memorised"] if memorised else [],
            headline=[],
        )


def _is_memorised(evaluation: Evaluation, corpus: Corpus, index: NearestTexts, own: Floats) -> bool:
    training = corpus.train.sentences
    step = -(-len(training) // _MOST_REAL)

    def natural() -> list[float]:
        return list(index.find(training[::step], leave_out=True).similarity.tolist())

    # Replaying the validation or test sentences is no more generation than replaying the rest.
    held_out = evaluation.prepared(
        CopyRate, lambda: NearestTexts([*corpus.valid.sentences, *corpus.test.sentences])
    )

    def by_chance() -> list[float]:
        return list(held_out.find(draw(training, _MOST_REPLAYS)).similarity.tolist())

    replays = held_out.find(draw(evaluation.samples, _MOST_REPLAYS)).similarity
    return any(
        # Most samples are too far from any sentence for real text's own rate to be needed.
        excess_share(found, np.zeros(1)) > MEMORISED_SHARE * LEAST_ROOM
        and excess_share(found, np.array(evaluation.cached(name, usual))) > MEMORISED_SHARE
        for found, name, usual in [
            (own, "nearness", natural),
            (replays, "held-out nearness", by_chance),
        ]
    )


def _is_no_chance(evaluation: Evaluation) -> bool:
    """A corpus can hold nearly every short text that is possible, so any model repeats those."""
    borrowing = of_samples(evaluation, borrowing_of)
    return borrowing.is_memorised() or borrowing.borrowed_share().value > MEMORISED_SHARE


def excess_share(own: Floats, natural: Floats) -> float:
    """The least share of `own` that must be copies, if the rest are like `natural`."""
    levels = np.unique(own[own >= NEAR])[:, None]
    theirs = (natural >= levels).mean(axis=1)
    excess = ((own >= levels).mean(axis=1) - theirs) / np.maximum(1 - theirs, LEAST_ROOM)
    return float(excess.max(initial=0))
