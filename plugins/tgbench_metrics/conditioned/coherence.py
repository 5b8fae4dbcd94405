"""`coherence`: does a continuation fit its own prompt better than it fits others?"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice, zip_longest
from math import log

import numpy as np

from textgen_bench import (
    Evaluation,
    Floats,
    Measurement,
    Metric,
    NotApplicableError,
    Options,
    Sentence,
    fixed_order,
    tokenise,
)
from textgen_bench.stats import mean_interval, standard_error
from textgen_bench.text import CountModel, Tokens
from tgbench_metrics.describing import known
from tgbench_metrics.sides import LEAST_SENTENCES, draw

# These bound the time.
_MOST_READ, _MOST_COUNTED, _RIVALS = 2000, 30_000, 20
_ORDER = 3
# A model ignores its prompts unless its lead is more than this, and than this many standard errors.
_LEAST_LEAD, _ERRORS = 0.05, 3


class Coherence(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        pairs = sorted(zip(evaluation.conditions, evaluation.samples, strict=False))
        pairs = [pairs[place] for place in fixed_order(len(pairs))[:_MOST_READ]]
        prompts = [tokenise(prompt, evaluation.tokeniser) for prompt, _ in pairs]
        if len(set(prompts)) < LEAST_SENTENCES:
            raise NotApplicableError(f"it needs samples for {LEAST_SENTENCES} different prompts.")
        texts = [text for _, text in pairs]
        model, usual = evaluation.prepared(Coherence, lambda: _of_real_text(evaluation))
        # A row for each text: its own prompt, and then the rivals.
        places = np.arange(len(texts))[:, None] + np.arange(min(len(texts), 1 + _RIVALS))
        rows = [[prompts[place] for place in row] for row in (places % len(texts)).tolist()]
        fits = (_at_the_join(model, rows, texts) + _by_shared_words(rows, texts)).round(9)
        credit = np.minimum(1, np.array(list(map(_new_share, prompts, texts))) / usual)
        own, moved = _lead(fits), _lead(fits[:, 1:])
        values = {"coherence": own * credit, "coherence/shuffled": moved * credit}
        ignores = own.mean() < max(_LEAST_LEAD, _ERRORS * standard_error(own))
        return Measurement(
            {name: float(each.mean()) for name, each in values.items()},
            {"read": len(texts), "rivals": _RIVALS},
            ["ignores-prompt"] if ignores else [],
            intervals=known({k: mean_interval(v, limits=(-1, 1)) for k, v in values.items()}),
        )


def _of_real_text(evaluation: Evaluation) -> tuple[CountModel, float]:
    """A model of real text, and the share of new words in a real continuation.

    The model learns from held-out text, or it would prefer whatever recites the training text.
    """
    texts = [*evaluation.real, *(evaluation.corpus.valid.sentences if evaluation.corpus else ())]
    model = CountModel(Tokens.of(draw(texts, _MOST_COUNTED)).with_end_marks(), _ORDER)
    pairs = islice(zip_longest(evaluation.real_conditions, evaluation.real), _MOST_READ)
    shares = [_new_share(tokenise(p or "", evaluation.tokeniser), text) for p, text in pairs]
    return model, max(float(np.median(shares)), 1e-9)


def _at_the_join(
    model: CountModel, rows: Sequence[Sequence[Sentence]], texts: Sequence[Sentence]
) -> Floats:
    """The log chance of each text's first word, after each of its prompts."""
    joins = [
        (*prompt[1 - _ORDER :], *text[:1])
        for prompts, text in zip(rows, texts, strict=True)
        for prompt in prompts
    ]
    *_, reading = model.read(tokens := model.index.encode(joins).with_end_marks())
    chances = tokens.previous(reading.chance, 1)[tokens.is_last].reshape(len(texts), -1)
    return np.asarray(np.log(chances) * np.array([[bool(text)] for text in texts]))


def _by_shared_words(rows: Sequence[Sequence[Sentence]], texts: Sequence[Sentence]) -> Floats:
    """In nats: the surprise that a prompt should have those of the text's words that it has."""
    holders = Counter(chain.from_iterable(set(prompts[0]) for prompts in rows))
    surprise = {word: log(len(rows) / count) for word, count in holders.items()}
    return np.array(
        [
            [sum(map(surprise.__getitem__, words.intersection(prompt))) for prompt in prompts]
            for prompts, text in zip(rows, texts, strict=True)
            for words in [_own_words(prompts[0], text)]
        ]
    )


def _own_words(prompt: Sentence, text: Sentence) -> set[str]:
    """Those outside any run that repeats the prompt."""
    runs = {prompt[start : start + _ORDER] for start in range(len(prompt) - _ORDER + 1)}
    starts = (start for start in range(len(text)) if text[start : start + _ORDER] in runs)
    repeated = {start + step for start in starts for step in range(_ORDER)}
    return {word for place, word in enumerate(text) if place not in repeated}


def _new_share(prompt: Sentence, text: Sentence) -> float:
    """Of its words, those that neither the prompt nor the text has used before."""
    return len(set(text).difference(prompt)) / max(1, len(text))


def _lead(fits: Floats) -> Floats:
    """For each row, the share of the other columns that the first beats, less that it loses to."""
    return np.asarray(np.sign(fits[:, :1] - fits[:, 1:]).mean(axis=1))
