"""Texygen's arithmetic grammar: S → S + v | S - v | S * v | S / v | ( S ) | v, with v → x | y."""

import math
import random
from collections.abc import Sequence

from textgen_bench import Dataset, Sentence, Texts
from tgbench_datasets import SyntheticOptions

_OPERATORS, _VARIABLES = ("+", "-", "*", "/"), ("x", "y")
_RULES = len(_OPERATORS) + 2
_MOST_TOKENS = 20


class Arithmetic(Dataset[SyntheticOptions]):
    def load(self) -> Texts:
        """Distinct expressions, so that a model cannot do well on the shortest alone."""
        rng, size = random.Random(0), self.options.size
        found: dict[str, None] = {}
        while len(found) < size + size // 10:
            if len(tokens := _expression(rng)) <= _MOST_TOKENS:
                found[" ".join(tokens)] = None
        # Short ones are found first.
        texts = sorted(found, key=lambda _: rng.random())
        return Texts(train=texts[:size], test=texts[size:])


def _expression(rng: random.Random) -> list[str]:
    """Each rule is as likely as another. Only `random()` is stable across Python versions."""
    rule, variable = int(rng.random() * _RULES), _VARIABLES[rng.random() < 0.5]
    if rule < len(_OPERATORS):
        return [*_expression(rng), _OPERATORS[rule], variable]
    return ["(", *_expression(rng), ")"] if rule == len(_OPERATORS) else [variable]


def log_probabilities(sentences: Sequence[Sentence]) -> list[float]:
    return list(map(_log_probability, sentences))


def _log_probability(tokens: Sentence) -> float:
    """The last token tells which rule was applied, so there is one parse at most."""
    start, stop, rules = 0, len(tokens), 1
    while stop - start > 2:
        if (tokens[start], tokens[stop - 1]) == ("(", ")"):
            start, stop = start + 1, stop - 1
        elif tokens[stop - 2] in _OPERATORS and tokens[stop - 1] in _VARIABLES:
            stop -= 2
        else:
            return -math.inf
        rules += 1
    if stop - start != 1 or tokens[start] not in _VARIABLES:
        return -math.inf
    variables = sum(token in _VARIABLES for token in tokens)
    return -rules * math.log(_RULES) - variables * math.log(len(_VARIABLES))
