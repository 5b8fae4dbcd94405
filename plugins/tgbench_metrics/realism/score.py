"""From the samples' borrowing and distances to the six parts, and from those to the score."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from textgen_bench import Evaluation, Flag, Floats, Measurement, Metric, Options
from tgbench_metrics.collapse import is_collapsed
from tgbench_metrics.intervals import of_resamples
from tgbench_metrics.realism import distances
from tgbench_metrics.realism.borrowing import Borrowing
from tgbench_metrics.realism.estimates import Estimate, redraw
from tgbench_metrics.realism.features import describe, within_budget
from tgbench_metrics.realism.variety import sameness
from tgbench_metrics.sides import LEAST_SENTENCES, require_enough, shuffled, shuffled_sides

_ENOUGH_REAL = 100


class Realism(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        samples, real = shuffled_sides(evaluation)
        require_enough(samples, real)
        corpus = evaluation.corpus
        held_out = [shuffled(s.sentences) for s in (corpus.valid, corpus.test)] if corpus else []
        borrowing = Borrowing.of([real, *held_out], samples)
        draws = _scores(redraw(_estimates(borrowing)))
        flags: list[Flag] = []
        if not evaluation.is_real_text:
            if borrowing.is_memorised():
                flags.append("memorised")
            # The rule draws by position from samples that outnumber the real texts.
            outnumber = len(samples) > len(evaluation.real)
            if is_collapsed(replace(evaluation, samples=samples) if outnumber else evaluation):
                flags.append("mode-collapse")
        return Measurement(
            {name: float(values[0]) for name, values in draws.items()},
            flags=flags,
            headline=["realism"],
            notes=list(_notes(len(samples), len(real), borrowing)),
            intervals={name: of_resamples(values[0], values) for name, values in draws.items()},
        )


def _estimates(borrowing: Borrowing) -> dict[str, Estimate]:
    """Borrowed texts would pass every other check, so both sides lose theirs: they only cost."""
    tokens, texts = borrowing.tokens, np.arange(len(borrowing.tokens.lengths))
    is_aside = borrowing.levels[0] & (not borrowing.is_repetitive)
    training, samples = texts[borrowing.training], texts[borrowing.samples]
    # A file of copies still needs something for the other parts to describe.
    kept = max(LEAST_SENTENCES, np.count_nonzero(~is_aside[samples]))
    own = samples[np.argsort(is_aside[samples], kind="stable")][:kept]
    counted, own = (side[: within_budget(tokens.lengths[side])] for side in (training, own))

    read = np.concatenate([counted, own])
    description = describe(tokens.select(read), len(counted), borrowing.quoted[tokens.places(read)])
    rows = np.flatnonzero(~is_aside[read] | (read >= samples[0]))
    real, compared = len(rows) - len(own), tokens.select(read[rows])
    of_own = {
        "sameness": sameness(compared, borrowing.identities[read[rows]], real),
        "wording": distances.wording_margin(compared, real),
        "loss": distances.earth_movers(description.loss[rows], real),
        "unknown": distances.surplus(description.unknown[rows], real),
        "misspelling": distances.surplus(description.misspelling[rows], real),
        "length": distances.earth_movers(description.length[rows], real),
        "detector": distances.squared_margin(description.features[rows], real),
    }
    return {
        "borrowed": borrowing.borrowed_share(),
        "quoted": borrowing.quoted_share(),
        **{name: found.among(own - samples[0], len(samples)) for name, found in of_own.items()},
    }


def _scores(draws: Mapping[str, Floats]) -> dict[str, Floats]:
    fault = {name: np.maximum(values, 0) for name, values in draws.items()}
    rest = {name: np.maximum(1 - fault[name], 0) for name in ("borrowed", "quoted", "sameness")}
    shares = {"originality": rest["borrowed"] * rest["quoted"], "variety": rest["sameness"]}
    squares = {
        "coverage": fault["wording"] ** 2,
        "fluency": fault["loss"] ** 2 + fault["unknown"] ** 2 + fault["misspelling"] ** 2,
        "length": fault["length"] ** 2,
        "disguise": fault["detector"],
    }
    parts = shares | {name: _likeness(square) for name, square in squares.items()}
    likeness = _likeness(np.sum(list(squares.values()), axis=0))
    return {
        "realism": shares["originality"] * shares["variety"] * likeness,
        **{f"realism/{name}": values for name, values in parts.items()},
    }


def _likeness(squared_distance: Floats) -> Floats:
    """It falls as one over the distance and never reaches 0, so bad and worse stay apart."""
    return np.asarray(1 / np.sqrt(1 + 2 * squared_distance))


def _notes(samples: int, real: int, borrowing: Borrowing) -> Iterator[str]:
    sides = [("samples", samples, distances.ENOUGH), ("real texts", real, _ENOUGH_REAL)]
    for what, count, least in sides:
        if count < least:
            yield f"too few {what} for realism to mean much ({count}; give {least} or more)"
    if borrowing.is_repetitive:
        yield (
            "most real texts repeat another, so realism cannot see copying; "
            "remove the repeats if they are an accident"
        )
