import numpy as np
import pytest
import torch
from torch.distributions import Normal, kl_divergence

from support import build, sentences
from textgen_bench import (
    Corpus,
    Decoding,
    Evaluation,
    NotApplicableError,
    Posterior,
    Split,
    TgbenchError,
)

NINE_WORDS = Split([tuple("abcdefghi")] * 400)


def measure(name, model, split=NINE_WORDS, test=None, tagger=None, **options):
    corpus = Corpus(train=NINE_WORDS, valid=split, test=test or split)
    evaluation = Evaluation(corpus=corpus, model=model, tagger=tagger, decoding=Decoding())
    return build("metrics", name, **options).measure(evaluation)


class ExactPosterior:
    """Reconstruction 20 and KL 5, with the true posterior, so that every bound is tight."""

    def encode(self, split):
        signs = np.where(np.arange(len(split)) < len(split) / 2, 1, -1)[:, None]
        return Posterior(signs * np.sqrt(10), np.zeros((len(split), 1)))

    def reconstruction_loss(self, split, latents):
        return 25 - self.encode(split).log_ratio(latents)

    def decode(self, latents, lengths):
        raise NotImplementedError


class ToldTheLength(ExactPosterior):
    written = staticmethod(lambda length: length)

    def sample_at_lengths(self, lengths, seed, decoding):
        return ["word " * self.written(length) for length in lengths]

    def length_loss(self, lengths):
        return np.full(len(lengths), 2.0)


def test_perplexity_pays_for_kl():
    assert measure("ppl", ExactPosterior()).scores["ppl/valid"] == pytest.approx(12.18, abs=0.005)
    measurement = measure("latent", ExactPosterior())
    assert measurement.scores["kl"] == pytest.approx(5)
    assert measurement.scores["reconstruction-ppl"] == pytest.approx(7.39, rel=0.05)
    assert measurement.scores["mutual-information"] == pytest.approx(np.log(2), abs=0.02)
    assert measurement.scores["active-units"] == 1
    assert not measurement.flags


class UniformOverBytes:
    spells_every_word = True

    def negative_log_likelihood(self, split):
        return np.array([len(" ".join(s).encode()) + 1 for s in split.sentences]) * np.log(256)


def test_a_model_that_spells_gets_bits_per_byte_and_no_perplexity():
    found = measure("ppl", UniformOverBytes(), Split(sentences("naïve art", "猫 と 犬 です")))
    assert found.scores == pytest.approx({"bits-per-byte/valid": 8, "bits-per-byte/test": 8})
    assert found.intervals["bits-per-byte/test"] == pytest.approx((8, 8))


def test_perplexity_pays_for_the_length():
    assert measure("ppl", ToldTheLength()).scores["ppl/test"] == pytest.approx(np.exp(2.7))


def test_importance_weighting_closes_on_the_true_likelihood():
    class Gaussian(ExactPosterior):
        """z ~ N(0, 1) and x | z ~ N(z, 1), seen at x = 1 through a posterior that is wrong."""

        def encode(self, split):
            return Posterior(np.zeros((len(split), 1)), np.full((len(split), 1), 0.5))

        def reconstruction_loss(self, split, latents):
            return (1 - latents[:, 0]) ** 2 / 2 + np.log(2 * np.pi) / 2

    truth = 1 / 4 + np.log(4 * np.pi) / 2
    loose, tight = (
        10 * np.log(measure("ppl", Gaussian(), importance_samples=n).scores["ppl/valid"])
        for n in (1, 300)
    )
    assert loose > truth + 0.5
    assert tight == pytest.approx(truth, abs=0.01)


def test_each_split_has_its_own_loss_and_unknown_rate():
    class Counting:
        def negative_log_likelihood(self, split):
            return np.array([10.0 * sentence.count("z") for sentence in split.sentences])

    scores = measure("ppl", Counting(), test=Split(sentences("a b c z"))).scores
    assert scores == pytest.approx(
        {"ppl/valid": 1, "ppl/test": np.exp(2), "unknown-rate/valid": 0, "unknown-rate/test": 0.25}
    )


class Uniform:
    """Each token is one of 300, and `report` turns the true loss into what the model returns."""

    def __init__(self, report=lambda nats, tokens: nats):
        self.report = report

    def negative_log_likelihood(self, split):
        tokens = np.array([len(sentence) + 1 for sentence in split.sentences])
        return self.report(tokens * np.log(300), tokens)


def perplexity_of(model, vocabulary=299, count=12):
    words = np.random.default_rng(0).integers(vocabulary, size=(2000, 9)).astype(str).tolist()
    train, held_out = (Split(list(map(tuple, side))) for side in (words, words[:count]))
    corpus = Corpus(train=train, valid=held_out, test=held_out)
    return build("metrics", "ppl").measure(Evaluation(corpus=corpus, model=model))


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        (lambda nats, tokens: -nats, "negative"),
        (lambda nats, tokens: nats * np.nan, "finite"),
        (lambda nats, tokens: nats.sum(), "shape"),
        (lambda nats, tokens: nats[:, None], "shape"),
        (lambda nats, tokens: 0.9 * nats / tokens, "per token"),
    ],
)
def test_an_impossible_loss_is_an_error(report, cause):
    with pytest.raises(TgbenchError, match=cause) as error:
        perplexity_of(Uniform(report))
    assert not isinstance(error.value, NotApplicableError)


def test_a_loss_per_token_is_seen_in_a_small_vocabulary_by_chances_that_sum_past_one():
    with pytest.raises(TgbenchError, match="per token"):
        perplexity_of(Uniform(lambda nats, tokens: np.full(len(nats), np.log(10))), 9, 100)


def test_every_bound_is_marked():
    class Bounded(Uniform):
        likelihood_is_bound = True

    exact = perplexity_of(Uniform())
    assert exact.scores["ppl/test"] == pytest.approx(300)
    assert (exact.details["estimate"], exact.notes) == ("exact", [])
    for bound in (perplexity_of(Bounded()), measure("ppl", ExactPosterior())):
        assert (bound.details["estimate"], bound.notes) == (
            "upper-bound",
            ["ppl is an upper bound"],
        )


def test_a_posterior_at_the_prior_is_flagged_with_its_evidence():
    class Collapsed(ExactPosterior):
        def encode(self, split):
            return Posterior(np.zeros((len(split), 4)), np.zeros((len(split), 4)))

    measurement = measure("latent", Collapsed())
    assert measurement.flags == ["posterior-collapse"]
    for name in ("kl", "mutual-information", "active-units"):
        assert measurement.scores[name] == pytest.approx(0, abs=1e-9)


def test_a_decoder_that_ignores_a_full_latent_is_flagged():
    class Deaf(ExactPosterior):
        def reconstruction_loss(self, split, latents):
            return np.full(len(split), 20.0)

    measurement = measure("latent", Deaf())
    assert measurement.scores["kl"] == pytest.approx(5)
    assert measurement.flags == ["posterior-collapse"]


def test_posterior_statistics_equal_torch_distributions():
    mean, log_variance, latents = np.random.default_rng(0).normal(size=(3, 7, 4))
    posterior = Posterior(mean, log_variance)
    q, p = Normal(torch.tensor(mean), torch.tensor(log_variance / 2).exp()), Normal(0.0, 1.0)
    np.testing.assert_allclose(posterior.kl(), kl_divergence(q, p).sum(1))
    ratio = q.log_prob(torch.tensor(latents)) - p.log_prob(torch.tensor(latents))
    np.testing.assert_allclose(posterior.log_ratio(latents), ratio.sum(1))


def test_mutual_information_equals_that_of_a_gaussian_channel():
    rng = np.random.default_rng(0)
    posterior = Posterior(rng.normal(size=(2000, 1)) * 2, np.zeros((2000, 1)))
    assert posterior.mutual_information(rng) == pytest.approx(np.log(1 + 4) / 2, abs=0.06)


@pytest.mark.parametrize(
    ("written", "expected"), [(lambda n: n, 1), (lambda n: 9 - n, -1), (lambda n: 4, 0)]
)
def test_length_correlation(written, expected):
    model = ToldTheLength()
    model.written = written
    scores = measure("length-correlation", model, Split(sentences("a", "a b", "a b c d"))).scores
    assert scores["length-correlation"] == pytest.approx(expected)


def test_length_correlation_needs_lengths_that_vary():
    with pytest.raises(NotApplicableError, match="same length"):
        measure("length-correlation", ToldTheLength())


def test_tag_change_tells_the_latent_that_moves_tags():
    class Parted(ExactPosterior):
        def encode(self, split):
            zeros = np.zeros((len(split), 2))
            return Posterior(zeros, zeros, {"content": slice(0, 1), "grammar": slice(1, 2)})

        def decode(self, latents, lengths):
            return [f"{'dog' if c else 'cat'} {'runs' if g else 'food'}" for c, g in latents]

    def tagger(tokenised):
        return [tuple("VERB" if word == "runs" else "NOUN" for word in s) for s in tokenised]

    scores = measure("disentanglement", Parted(), tagger=tagger).scores
    assert scores == {"tag-change/content": 0, "tag-change/grammar": 0.5}
