"""`lm-ppl`: a trigram model of one side reads the other."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from textgen_bench import Evaluation, Measurement, Metric, Options, Sentence
from textgen_bench.text import CountModel, Tokens
from tgbench_metrics.sides import against_held_out, against_training, batches, draw

# This bounds the time and memory that a large corpus takes.
_MOST_COUNTED = 30_000
# Rarer words are one word. Held-out text has words that no model saw, so otherwise a model could
# look more real by sprinkling made-up words into its samples.
_LEAST_COUNT = 3


class ForwardAndReversePerplexity(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        forward, reverse = against_training(evaluation), against_held_out(evaluation)
        of_real = forward.prepared(_of_real_text)
        scores = {
            "forward-ppl": of_real.perplexity(forward.samples),
            "reverse-ppl": Trigrams(reverse.samples, of_real.lexicon).perplexity(reverse.real),
        }
        details = {"model": "trigram", "vocabulary": str(of_real.size)}
        return Measurement(scores, details, headline=[])


class Trigrams:
    def __init__(self, texts: Sequence[Sentence], lexicon: Sequence[str]) -> None:
        self.lexicon, self.size = lexicon, len(lexicon) + 2  # With the rare word and the end mark.
        self._model = CountModel(self._encoded(texts), 3, self.size)

    def perplexity(self, texts: Sequence[Sentence]) -> float:
        nats = 0.0
        for batch in batches(texts):
            *_, trigrams = self._model.read(self._encoded(texts[batch]))
            nats -= np.log(trigrams.chance).sum()
        return float(np.exp(nats / (sum(map(len, texts)) + len(texts))))

    def _encoded(self, texts: Sequence[Sentence]) -> Tokens:
        tokens = Tokens.of(texts, self.lexicon)
        words = np.minimum(tokens.words, len(self.lexicon))
        return Tokens(words, tokens.lengths, [*self.lexicon, "<rare>"]).with_end_marks()


def _of_real_text(real: Sequence[Sentence]) -> Trigrams:
    real = draw(real, _MOST_COUNTED) if len(real) > _MOST_COUNTED else real
    counts = Counter(chain.from_iterable(real))
    return Trigrams(real, [word for word, count in counts.items() if count >= _LEAST_COUNT])
