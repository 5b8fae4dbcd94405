import os
import subprocess
import sys
from dataclasses import replace
from functools import cache
from itertools import chain, pairwise

import numpy as np
import pytest
import torch

from support import MemoryTraining, StoppedError, build, fitted, scenes, tiny
from textgen_bench import Decoding, Evaluation, LatentModel, Sampler, Split, discover, tokenise
from textgen_bench.toolkit import Given, truncated
from textgen_bench.toolkit.vae._objective import word_loss

NAMES = [spec.name for spec in discover().groups["all"] if issubclass(spec.resolve(), Sampler)]
WITH_LIKELIHOOD = [name for name in NAMES if name != "autoencoder"]
trained = cache(fitted)


def perplexities(model, corpus):
    return build("metrics", "ppl").measure(Evaluation(corpus=corpus, model=model)).scores


@pytest.mark.parametrize("name", NAMES)
def test_samples_are_known_words_and_follow_the_seed(name):
    model = trained(name)
    samples = model.sample(50, 1, Decoding())
    assert len(samples) == 50
    assert {word for text in samples for word in tokenise(text)} <= set(scenes().word_counts)
    assert samples == model.sample(50, 1, Decoding()) != model.sample(50, 2, Decoding())


@pytest.mark.parametrize("name", ["lstm", "awd-lstm", "transformer", "leakgan"])
def test_word_by_word_a_decoder_gives_what_it_gives_for_the_whole_sentence(name):
    decoder, split = fitted(name, layers=1 + (name != "leakgan")), scenes().valid
    for batch in decoder.batcher(split).for_inference():
        given, state, nats = Given.of(batch), None, 0
        for position, (previous, word) in enumerate(pairwise(batch.ids)):
            features, state = decoder.network.features(previous[None], given, position, state)
            log_probabilities = decoder.network.softmax.log_probabilities(features)
            nats -= log_probabilities.gather(1, word[:, None])[:, 0]
        assert nats.allclose(decoder.network.loss(batch, given), atol=1e-4)


@pytest.mark.parametrize("name", WITH_LIKELIHOOD)
def test_training_beats_a_uniform_guess(name):
    assert perplexities(trained(name), scenes())["ppl/valid"] < 0.8 * len(scenes().word_counts)


@pytest.mark.parametrize("name", WITH_LIKELIHOOD)
def test_a_length_and_words_never_seen_cost_a_finite_amount(name):
    odd = Split([("zebra",) * 90, ("a",)], tags=[("SYM",) * 90, ("DET",)])
    assert np.isfinite(perplexities(trained(name), replace(scenes(), test=odd))["ppl/test"])


@pytest.mark.slow
def test_a_model_reloaded_in_a_new_process_gives_the_same_samples(tmp_path):
    for name in NAMES:
        (tmp_path / name).mkdir()
        trained(name).save(tmp_path / name)
    code = (
        "from pathlib import Path; from support import tiny; from textgen_bench import Decoding\n"
        f"for name in {NAMES}:\n"
        "    model = tiny(name); model.load(Path(name)); print(model.sample(20, 3, Decoding()))"
    )
    environment = {
        **os.environ,
        "PYTHONHASHSEED": "99",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
    expected = [str(trained(name).sample(20, 3, Decoding())) for name in NAMES]
    assert printed.decode().splitlines() == expected


@pytest.mark.parametrize(
    ("name", "checkpoints", "options"),
    [
        ("lstm", 1, {}),
        ("awd-lstm", 1, {}),
        ("disentangled-vae", 1, {}),
        ("disentangled-vae", 3, {}),
        ("disentangled-vae", 1, {"joint": True}),
    ],
)
def test_resuming_gives_the_weights_of_an_unbroken_run(name, checkpoints, options):
    training = MemoryTraining(stop_after=checkpoints)
    with pytest.raises(StoppedError):
        tiny(name, **options).fit(scenes(), training)
    resumed = tiny(name, **options)
    resumed.fit(scenes(), training)
    for key, value in trained(name, **options).network.state_dict().items():
        assert value.equal(resumed.network.state_dict()[key])


@pytest.mark.parametrize(
    "name", [name for name in NAMES if name not in ("ngram", "masked-diffusion")]
)
def test_a_sentence_has_the_same_loss_alone_and_in_a_batch(name):
    model, split = trained(name), scenes().valid
    rows = [Split([s], [t]) for s, t in zip(split.sentences, split.tags, strict=True)]
    if isinstance(model, LatentModel):
        means = model.encode(split).mean
        np.testing.assert_allclose(means, [model.encode(row).mean[0] for row in rows], atol=1e-5)
        latents = np.random.default_rng(0).normal(size=means.shape)
        together = model.reconstruction_loss(split, latents)
        alone = [model.reconstruction_loss(row, latents[[i]])[0] for i, row in enumerate(rows)]
    else:
        together = model.negative_log_likelihood(split)
        alone = [model.negative_log_likelihood(row)[0] for row in rows]
    np.testing.assert_allclose(together, alone, rtol=1e-5)


@pytest.mark.parametrize("name", ["ngram", "lstm", "transformer", "leakgan"])
def test_samples_follow_the_models_own_likelihood(name):
    texts = ["a b", "a b", "a c", "b", "b a c"] * 20
    split = Split([tokenise(text) for text in texts])
    corpus = replace(scenes(), train=split, valid=split)
    # Sampling rules out the unknown word, so training must go on until that has no chance left.
    thorough = {"learning_rate": 0.03, "decay": 1, "max_epochs": 20, "shortlist": 3}
    options = {} if name == "ngram" else thorough
    model = fitted(name, corpus, **options)
    samples = model.sample(5000, 0, Decoding())
    chances = np.exp(-model.negative_log_likelihood(Split(split.sentences[1:5])))
    np.testing.assert_allclose([samples.count(t) / 5000 for t in texts[1:5]], chances, atol=0.025)
    assert set(model.sample(20, 0, Decoding(temperature=0.005))) == set(
        model.sample(1, 0, Decoding(greedy=True))
    )


def test_the_paper_preset_is_the_full_algorithm_at_the_thesis_sizes():
    for spec in discover().groups["vaes"]:
        options = build("models", spec.name, "paper").options
        assert (options.embedding_size, options.hidden_size, options.latent_size) == (512, 1024, 32)
        assert (options.inner_steps, options.inner_check, options.aggressive_epochs) == (
            100,
            15,
            None,
        )
        assert (options.optimiser, options.kl_floor, options.shortlist) == ("sgd", 0, None)
        assert (options.word_dropout, options.dropout) == (0, 0.5)


def test_the_paper_algorithm_runs():
    sizes = {"embedding_size": 4, "hidden_size": 4, "max_epochs": 1, "batch_size": 100}
    model = build("models", "length-bow-vae", "paper", **sizes)
    report = model.fit(scenes(100), MemoryTraining())
    assert (report.history[0]["aggressive"], report.notes) == (1, [])


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({"top_k": 2}, [0, 0.5, 0, 0.3]),
        ({"top_p": 0.5}, [0, 0.5, 0, 0]),
        ({"top_p": 0.85}, [0.15, 0.5, 0, 0.3]),
        ({"top_k": 2, "top_p": 0.6}, [0, 0.5, 0, 0]),
        ({"top_k": 9, "top_p": 1}, [0.15, 0.5, 0.05, 0.3]),
    ],
)
def test_top_k_and_nucleus(limits, expected):
    weights = np.array([[0.15, 0.5, 0.05, 0.3]] * 2)
    assert truncated(weights, Decoding(**limits)).tolist() == [expected] * 2


@pytest.mark.parametrize("name", ["ngram", "lstm", "length-vae"])
def test_the_narrowest_top_k_and_nucleus_are_greedy(name):
    greedy = trained(name).sample(10, 0, Decoding(greedy=True))
    for decoding in (Decoding(top_k=1), Decoding(top_p=1e-6)):
        assert trained(name).sample(10, 0, decoding) == greedy


@cache
def paragraphs():
    """Of 61 to 110 words, and no two of one length."""
    train = scenes().train
    words, tags = (tuple(chain.from_iterable(side)) for side in (train.sentences, train.tags))
    cuts = [slice(9 * length, 10 * length) for length in range(61, 111, 7)]
    split = Split([words[c] for c in cuts], [tags[c] for c in cuts], [words[c][:5] for c in cuts])
    return replace(scenes(), train=split, valid=split)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("lstm", {}),
        ("awd-lstm", {}),
        ("transformer", {}),
        ("autoencoder", {"bidirectional": True}),
        ("length-bow-vae", {"kl_schedule": "constant"}),
        ("double-vae", {"bypass": True}),
        ("disentangled-vae", {}),
        ("ved-vattn-mean", {"target_tokens": 200}),
    ],
)
def test_padding_changes_no_paragraphs_loss(name, options, monkeypatch):
    model, split = tiny(name, **options), paragraphs().train
    model.start(paragraphs(), 0)
    monkeypatch.setattr(torch, "randn_like", torch.zeros_like)

    def losses(batch):
        if name.startswith("ved"):
            sources = model.source_ids(split.sources)[:, batch.rows]
            return torch.stack(model.network.losses(batch, sources), 1)
        if name.endswith("vae"):
            found = model.network.losses(batch)
            return torch.stack([word_loss(found, model.options), found.kl.sum(1)], 1)
        return model.loss(batch)

    batcher = model._guided(split) if name == "disentangled-vae" else model.batcher(split)
    alone, batches = batcher.per_sentence(losses), batcher.for_training(32, 0)
    assert len(batches) <= 2
    for batch in batches:
        np.testing.assert_allclose(
            losses(batch).detach(), alone[batch.rows.tolist()], rtol=1e-4, atol=1e-6
        )


def test_a_gan_plays_on_the_start_of_paragraphs():
    model = fitted("leakgan", paragraphs(), max_epochs=1, rounds=1)
    assert model.examples(paragraphs()).real.draw(3).shape == (61, 3)
