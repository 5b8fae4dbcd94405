from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from support import MemoryTraining, build, fitted, scenes, sentences
from textgen_bench import Evaluation, Prefixes, Split, TrainingData, discover, tokenise

WORDS = "a b c d".split()
SMALL = Split(sentences("a b c", "a b d", "a b d a", "b c a d", "c c b", "d a b c", "a c"))
TAGGER = discover().taggers["scenes-lexicon"].resolve()


def small(name):
    return fitted(name, TrainingData(train=SMALL, valid=SMALL))


def prefixes(*texts, words, **more):
    known = Split(sentences(*texts))
    return Prefixes(
        known=known, words=words, lengths=[len(s) + words for s in known.sentences], **more
    )


@pytest.mark.parametrize("name", ["ngram", "lstm", "length-vae", "double-vae"])
@pytest.mark.parametrize("forced", [True, False])
def test_a_beam_wide_enough_is_an_exhaustive_search(name, forced):
    model, every = small(name), list(product(WORDS, repeat=3))
    texts = ["a b", "c", "d a"]
    found = model.complete(prefixes(*texts, words=3, forced=forced), 100)
    for text, guesses in zip(texts, found, strict=True):
        losses = model.completion_loss(prefixes(*[text] * 64, words=3, forced=forced), every)
        loss_of = dict(zip(every, losses, strict=True))
        assert sorted(map(tokenise, guesses)) == every
        assert [loss_of[tokenise(g)] for g in guesses] == pytest.approx(sorted(losses), abs=1e-5)


def test_a_beam_finds_what_greedy_search_misses():
    split = Split(sentences(*[f"x a {word}" for word in "cdefgh"] * 2, *["x b z"] * 10))
    model = build("models", "ngram")
    model.fit(TrainingData(train=split, valid=split), MemoryTraining())
    (greedy,), (beam,) = (model.complete(prefixes("x", words=2), width) for width in (1, 2))
    assert (greedy[0][0], beam[0]) == ("a", "b z")


@pytest.mark.parametrize("name", ["ngram", "lstm"])
def test_the_loss_obeys_the_chain_rule(name):
    """Two sentences that differ only in hidden words, and end alike within the model's reach."""
    model = small(name)
    whole = model.negative_log_likelihood(Split(sentences("a b c d", "a c c d")))
    hidden = model.completion_loss(prefixes("a", "a", words=3), sentences("b c d", "c c d"))
    assert (hidden < whole).all()
    one, then_two = (
        model.completion_loss(prefixes(known, words=len(tokenise(rest))), sentences(rest))
        for known, rest in (("a", "b"), ("a b", "c d"))
    )
    assert one + then_two == pytest.approx(hidden[0], abs=1e-5)
    if name == "ngram":
        assert np.diff(hidden) == pytest.approx(np.diff(whole))


def test_free_decoding_without_a_latent_ignores_the_known_words():
    model = small("lstm")
    for forced, distinct in ((True, 2), (False, 1)):
        losses = model.completion_loss(prefixes("a b", "c c", words=1, forced=forced), [("d",)] * 2)
        assert len(set(losses.round(6))) == distinct


class Watched:
    """Passes calls on to a model, and keeps what it was asked and what it guessed."""

    def __init__(self, model):
        self.completion_loss, self._complete, self.calls = model.completion_loss, model.complete, []

    def complete(self, prefixes, count):
        self.calls.append((prefixes, self._complete(prefixes, count)))
        return self.calls[-1][1]


@pytest.mark.parametrize("name", ["ngram", "length-bow-vae", "disentangled-vae"])
def test_changing_a_hidden_word_changes_no_prediction(name):
    model, seen = fitted(name), []

    def looking_ahead(texts):
        """As a real tagger does, it lets the last word change an earlier tag."""
        return [
            ("NOUN" if "sofa" in s else "DET", *tags[1:])
            for s, tags in zip(texts, TAGGER(texts), strict=True)
        ]

    for last in ("sofa", "field"):
        test = Split(sentences(f"a goat licks several turnips near the {last} ."))
        watched = Watched(model)
        evaluation = Evaluation(
            corpus=replace(scenes(), test=test), model=watched, tagger=looking_ahead
        )
        seen.append((watched.calls, build("metrics", "completion").measure(evaluation).scores))
    (calls, scores), (other_calls, other_scores) = seen
    assert len(calls) == 6
    assert calls == other_calls
    assert scores["completion-loss/forced-1"] != other_scores["completion-loss/forced-1"]


class Fixed:
    def complete(self, prefixes, count):
        return [[" ".join(["the"] * prefixes.words)]] * len(prefixes.known)

    def completion_loss(self, prefixes, hidden):
        return np.full(len(hidden), 6.0)


def test_scores_are_per_hidden_word_and_skip_the_full_stop():
    test = Split(sentences("a dog on the sofa .", "it is the the", "too short ."))
    evaluation = Evaluation(corpus=replace(scenes(), test=test), model=Fixed())
    found = build("metrics", "completion").measure(evaluation)
    accuracies = [found.scores[f"completion-accuracy/forced-{words}"] for words in (1, 2, 3)]
    assert accuracies == [1 / 2, 3 / 4, 3 / 6]
    assert found.scores["completion-accuracy"] == pytest.approx(np.mean(accuracies))
    assert found.scores["completion-ppl/free-3"] == pytest.approx(np.exp(2))
    assert not found.notes
