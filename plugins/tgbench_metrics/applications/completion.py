"""Guessing the last words of test sentences."""

import numpy as np

from textgen_bench import (
    Completer,
    Evaluation,
    Floats,
    LengthAware,
    Measurement,
    Metric,
    NotApplicableError,
    Prefixes,
    Sentence,
    Split,
    tokenise,
)
from textgen_bench.stats import mean_interval
from tgbench_metrics.applications import CompletionOptions
from tgbench_metrics.describing import known
from tgbench_metrics.sides import draw

_HIDDEN = (1, 2, 3)
_MODES = {"forced": True, "free": False}


class Completion(Metric[CompletionOptions]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        model, corpus = evaluation.model, evaluation.corpus
        assert isinstance(model, Completer) and corpus is not None
        long_enough = [s for s in corpus.test.sentences if len(_words(s)) > max(_HIDDEN)]
        if not (sentences := draw(long_enough, self.options.sentences)):
            raise NotApplicableError(f"no test sentence has more than {max(_HIDDEN)} words.")
        lengths, scores = list(map(len, sentences)), {}
        shares: dict[str, Floats] = {}
        for words in _HIDDEN:
            # Tagged after the cut, because a tagger reads the words on both sides of each.
            given = Split.of([_words(s)[:-words] for s in sentences], evaluation.tagger)
            hidden = [_words(sentence)[-words:] for sentence in sentences]
            for mode, forced in _MODES.items():
                prefixes = Prefixes(known=given, words=words, lengths=lengths, forced=forced)
                guesses = [
                    tokenise(best, evaluation.tokeniser)
                    for best, *_ in model.complete(prefixes, self.options.beam)
                ]
                right = [
                    sum(guess == word for guess, word in zip(guessed, truth, strict=False))
                    for guessed, truth in zip(guesses, hidden, strict=True)
                ]
                shares[f"completion-accuracy/{mode}-{words}"] = np.array(right) / words
                loss = float(np.mean(model.completion_loss(prefixes, hidden))) / words
                scores[f"completion-accuracy/{mode}-{words}"] = sum(right) / (
                    words * len(sentences)
                )
                scores[f"completion-loss/{mode}-{words}"] = loss
                scores[f"completion-ppl/{mode}-{words}"] = float(np.exp(loss))
        forced_scores = [f"completion-accuracy/forced-{words}" for words in _HIDDEN]
        overall = {"completion-accuracy": float(np.mean([scores[name] for name in forced_scores]))}
        shares["completion-accuracy"] = np.mean([shares[name] for name in forced_scores], axis=0)
        intervals = {name: mean_interval(each, limits=(0, 1)) for name, each in shares.items()}
        return Measurement(
            overall | dict(sorted(scores.items())),
            {"split": "test", "scored": len(sentences)},
            headline=[
                *overall,
                *forced_scores,
                "completion-accuracy/free-1",
                "completion-ppl/forced-2",
            ],
            notes=["told where the sentence ends"] * isinstance(model, LengthAware),
            intervals=known(intervals),
        )


def _words(sentence: Sentence) -> Sentence:
    return sentence[:-1] if sentence[-1] == "." else sentence
