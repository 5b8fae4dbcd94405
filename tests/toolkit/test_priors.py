"""The manual's VAE with a mixture prior, as a stranger's file."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy import integrate, special, stats

import textgen_bench as tgb
from support import BLEU, TINY, MemoryTraining, build, scenes
from textgen_bench.testing import assert_conforms
from textgen_bench.toolkit import vae

PAGE = (Path(__file__).parents[2] / "docs/toolkit.md").read_text("utf-8")
SOURCE = PAGE.split("Save it as `mixture.py`.\n\n```python\n")[1].partition("```")[0]
SMALL = "mixture-vae[embedding_size=8,hidden_size=12,max_epochs=2]"


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    path = tmp_path_factory.mktemp("plugin") / "mixture.py"
    path.write_text(SOURCE)
    return path


@pytest.fixture(scope="module")
def model(plugin):
    options = vae.VaeOptions(**TINY, latent_size=1, learning_rate=0.02, kl_weight=0.1)
    model = runpy.run_path(plugin)["MixtureVae"](options)
    model.fit(scenes(), MemoryTraining())
    # Far from the standard normal, so that a score which assumed that one would show.
    model.network.prior.means.data *= 3
    return model


def log_prior(model, latent):
    prior = model.network.prior
    shares = special.log_softmax(prior.logits.detach().numpy())
    return special.logsumexp(shares + stats.norm.logpdf(latent, prior.means.detach()[:, 0]), -1)


def test_its_kl_is_that_of_numerical_integration(model):
    posterior = model.encode(scenes().valid)
    points = np.linspace(-20, 20, 4001)
    q = stats.norm(posterior.mean, np.exp(posterior.log_variance / 2))
    ratios = q.logpdf(points) - log_prior(model, points[:, None])
    expected = integrate.trapezoid(q.pdf(points) * ratios, points).mean()
    scores = build("metrics", "latent").measure(tgb.Evaluation(corpus=scenes(), model=model)).scores
    assert scores["kl"] == pytest.approx(expected, rel=0.05)
    standard = tgb.Posterior(posterior.mean, posterior.log_variance).kl().mean()
    assert standard != pytest.approx(expected, rel=0.3)

    torch.manual_seed(0)
    batcher = model.batcher(scenes().valid)
    drawn = [batcher.per_sentence(lambda b: model.network.losses(b).kl) for _ in range(30)]
    assert np.mean(drawn) == pytest.approx(expected, rel=0.15)


def test_its_perplexity_is_that_of_numerical_integration(model):
    split, points = tgb.Split(scenes().valid.sentences[:4]), np.linspace(-12, 12, 241)
    nats = 0
    for sentence in split.sentences:
        losses = model.reconstruction_loss(tgb.Split([sentence] * len(points)), points[:, None])
        nats -= special.logsumexp(log_prior(model, points[:, None]) - losses, b=0.1)
    corpus = tgb.Corpus(train=scenes().train, valid=split, test=split)
    metric = build("metrics", "ppl", importance_samples=200)
    bound = metric.measure(tgb.Evaluation(corpus=corpus, model=model)).scores["ppl/valid"]
    assert bound == pytest.approx(np.exp(nats / split.token_count), rel=0.05)


def test_the_prior_learns_and_samples_come_from_it(model, plugin):
    assert model.network.prior.logits.any()
    points = np.linspace(-20, 20, 4001)
    shares = np.exp(log_prior(model, points[:, None])).cumsum() / 100
    drawn = model.draw_latents(2000, np.random.default_rng(0))[:, 0]
    assert stats.kstest(drawn, lambda x: np.interp(x, points, shares)).pvalue > 0.001


@pytest.mark.slow
def test_it_is_short_and_public_and_passes_check_and_gets_a_row(plugin, tgbench):
    assert len([line for line in SOURCE.splitlines() if line]) <= 30
    assert "._" not in SOURCE.replace("().__init__", "")
    assert_conforms(SMALL, plugins=[plugin])
    flags = f"--models {SMALL} --metrics {BLEU},ppl,latent --datasets scenes[size=200]".split()
    _, row = tgbench(
        "run", "--plugin", plugin, *flags, "--preset", "quick", "--format", "json"
    ).json
    assert {"kl", "ppl/valid"} <= row["scores"].keys()


def test_check_catches_a_model_that_samples_past_its_prior(tmp_path):
    faulty = (
        "    def draw_latents(self, count, rng):\n        return rng.normal(size=(count, 32))\n"
    )
    path = tmp_path / "faulty.py"
    path.write_text(SOURCE.replace("(vae.Vae):\n", f"(vae.Vae):\n{faulty}"))
    failed = [each.name for each in tgb.check(SMALL, plugins=[path]) if each.problem]
    assert failed == ["its samples come from its prior"]


def test_a_prior_over_single_units_is_refused():
    class Units(vae.Prior):
        def distribution(self):
            return torch.distributions.Normal(torch.zeros(3), 1)

    with pytest.raises(tgb.TgbenchError, match="Wrap one over single units in Independent"):
        Units().log_density(np.zeros((3, 3)))
