"""Plugins that each break one term of the contract."""

import json
import random
from itertools import count

import numpy as np

import textgen_bench as tgb

CALLS = count()
SENTENCES = [f"sentence number {number}" for number in range(100)]


class Sound(tgb.Model):
    def fit(self, data, training):
        self.words = list(data.word_counts)

    def save(self, folder):
        (folder / "words.json").write_text(json.dumps(self.words))

    def load(self, folder):
        self.words = json.loads((folder / "words.json").read_text())

    def sample(self, count, seed, decoding):
        return random.Random(f"{seed} {decoding}").choices(self.words, k=count)


class Short(Sound):
    def sample(self, count, seed, decoding):
        return super().sample(count - 1, seed, decoding)


class WordLists(Sound):
    def sample(self, count, seed, decoding):
        return [[word] for word in super().sample(count, seed, decoding)]


class Raising(Sound):
    def fit(self, data, training):
        raise KeyError("oops")


class Unseeded(Sound):
    def sample(self, count, seed, decoding):
        return super().sample(count, next(CALLS), decoding)


class UnseededFit(Sound):
    def fit(self, data, training):
        self.words = random.Random(next(CALLS)).sample(list(data.word_counts), 30)


class OneSeed(Sound):
    def sample(self, count, seed, decoding):
        return super().sample(count, 0, decoding)


class Forgetful(Sound):
    def load(self, folder):
        pass


class KeptInTheClass(Forgetful):
    def fit(self, data, training):
        KeptInTheClass.words = list(data.word_counts)


class Uniform(Sound):
    def negative_log_likelihood(self, split):
        return np.log(len(self.words) + 2) * np.array([len(each) + 1 for each in split.sentences])


class PerToken(Uniform):
    def negative_log_likelihood(self, split):
        return np.full(len(split), np.log(len(self.words) + 2))


class Undecoded(Sound):
    def sample(self, count, seed, decoding):
        return super().sample(count, seed, None)


class Speller(Sound):
    def negative_log_likelihood(self, split):
        return np.log(257) * np.array([len(" ".join(each)) + 1 for each in split.sentences])


class NoSpeller(Uniform):
    spells_every_word = True


class Classless(Sound):
    def sample_labelled(self, labels, seed, decoding):
        return self.sample(len(labels), seed, decoding)


class Deaf(Sound):
    def continue_prompts(self, prompts, seed, decoding):
        return self.sample(len(prompts), seed, decoding)


class Echoing(Sound):
    def continue_prompts(self, prompts, seed, decoding):
        return [" ".join([*prompt, "too"]) for prompt in prompts]


class Shifted:
    """A normal prior about 0.5."""

    def log_density(self, latents):
        return -((latents - 0.5) ** 2 + np.log(2 * np.pi)).sum(1) / 2

    def draw(self, count, rng):
        return 0.5 + rng.standard_normal((count, 1))


class Latent(Sound):
    prior = Shifted()

    def encode(self, split):
        return tgb.Posterior(*np.zeros((2, len(split), 1)), prior=self.prior)

    def reconstruction_loss(self, split, latents):
        return np.ones(len(split))

    def decode(self, latents, lengths):
        return [self.words[int(latent > 0)] for (latent,) in latents]

    def sample(self, count, seed, decoding):
        if not decoding.greedy:
            return super().sample(count, seed, decoding)
        return self.decode(Shifted().draw(count, np.random.default_rng(seed)), [])


class HiddenPrior(Latent):
    prior = None


class Unnormalised(Latent):
    prior = Shifted()
    prior.log_density = lambda latents: -((latents - 0.5) ** 2).sum(1) / 2


class OtherDensity(Latent):
    prior = Shifted()
    prior.log_density = lambda latents: Shifted().log_density(latents + 1)


class Tokenised(tgb.Dataset):
    def load(self):
        return tgb.Texts(train=[sentence.split() for sentence in SENTENCES])


class Drifting(tgb.Dataset):
    def load(self):
        return tgb.Texts(train=random.Random(next(CALLS)).sample(SENTENCES, 80))


class Leaking(tgb.Dataset):
    def load(self):
        return tgb.Texts(train=SENTENCES[:80], valid=SENTENCES[80:90], test=SENTENCES[:10])


class Plain(tgb.Dataset):
    def load(self):
        return tgb.Texts(train=SENTENCES)


class Bare(tgb.Metric):
    def measure(self, evaluation):
        return 0.5


class Counting(tgb.Metric):
    def measure(self, evaluation):
        return tgb.Measurement({"calls": next(CALLS)})


class StaleReferences(tgb.Metric):
    size = None

    def measure(self, evaluation):
        StaleReferences.size = self.size or len(evaluation.real)
        return tgb.Measurement({"size": self.size})


class Sorting(tgb.Metric):
    def measure(self, evaluation):
        evaluation.samples.sort()
        return tgb.Measurement({"first": len(evaluation.samples[0])})


class Dividing(tgb.Metric):
    def measure(self, evaluation):
        return tgb.Measurement({"unique": min(len({*s}) / len(s) for s in evaluation.samples)})


@tgb.hookimpl
def tgbench_models():
    kinds = [Sound, Short, WordLists, Raising, Unseeded, UnseededFit, OneSeed, Forgetful]
    kinds += [KeptInTheClass, Uniform, PerToken, Undecoded, Speller, NoSpeller, Classless, Deaf]
    kinds += [Echoing, Latent, HiddenPrior, Unnormalised, OtherDensity]
    return [tgb.ModelSpec(name=kind.__name__, load=kind) for kind in kinds]


@tgb.hookimpl
def tgbench_datasets():
    specs = [tgb.DatasetSpec(name=k.__name__, load=k) for k in (Tokenised, Drifting, Leaking)]
    return [*specs, tgb.DatasetSpec(name="NoCollection", load=Plain, tasks=["retrieval"])]


@tgb.hookimpl
def tgbench_metrics():
    kinds = [Bare, Counting, StaleReferences, Sorting, Dividing]
    return [tgb.MetricSpec(name=kind.__name__, load=kind) for kind in kinds]
