from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.distributions import Normal, kl_divergence

from support import MemoryTraining, build, fitted, scenes, tiny
from textgen_bench import Decoding, Evaluation, NotApplicableError, Split, discover
from textgen_bench._plugins.choices import choose
from textgen_bench.toolkit import Batch
from textgen_bench.toolkit.vae import BagOfWords, Losses
from textgen_bench.toolkit.vae._objective import kl_weight, objective
from tgbench_vae.length_prior import LengthPrior
from tgbench_vae.options import VaeOptions

# Taken from an encoder's output, it leaves the means and makes the variances nothing.
NO_NOISE = torch.tensor([[0.0], [100.0]])


def learner_of(name="aggressive-vae", device="cpu", **options):
    model = tiny(name, **options)
    model.device = device
    model.start(scenes(), 0)
    model.network.train()
    return model.learner(scenes()), model.batcher(scenes().train).for_inference()


def weights(module):
    return torch.nn.utils.parameters_to_vector(module.parameters()).detach()


def test_kl_equals_torch_distributions():
    learner, (batch, *_) = learner_of()
    mean, log_variance = learner.network.encoder(batch).unbind(1)
    expected = kl_divergence(Normal(mean, (log_variance / 2).exp()), Normal(0.0, 1.0))
    torch.testing.assert_close(learner.network.losses(batch).kl, expected)


def test_annealing():
    linear = VaeOptions(kl_start=0.1, kl_epochs=10)
    assert [kl_weight(linear, e) for e in (0, 5, 10, 25)] == pytest.approx([0.1, 0.55, 1, 1])
    cyclical = VaeOptions(kl_start=0, kl_epochs=2, kl_cycles=2)
    assert [kl_weight(cyclical, e) for e in range(10)] == [0, 0.5, 1, 1, 0, 0.5, 1, 1, 1, 1]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"kl_schedule": "tanh-3000"}, [0.000123, 0.00669, 0.0474, 0.0474]),
        ({"kl_schedule": "linear-10000"}, [0, 0.01, 0.015, 0.05]),
        ({"kl_schedule": "constant", "kl_weight": 0.001}, [0.001] * 4),
    ],
)
def test_the_schedules_of_the_slides_stop_rising(options, expected):
    weights = [kl_weight(VaeOptions(**options), step / 625) for step in (0, 2000, 3000, 99_000)]
    assert weights == pytest.approx(expected, rel=0.005)


def test_word_dropout_rises_to_its_rate():
    learner, _ = learner_of("vae", word_dropout=0.5, word_dropout_epochs=2)
    rates = []
    for epoch in range(4):
        next(learner.train_epoch([{"mutual-information": 0}] * epoch))
        rates.append(learner.network.decoder.word_dropout)
    assert rates == [0, 0.25, 0.5, 0.5]


@pytest.mark.parametrize("bypass", [False, True])
@pytest.mark.parametrize("shape", [{}, {"bidirectional": True, "layers": 2}])
def test_only_a_bypass_reaches_the_decoder_past_the_latent(bypass, shape):
    learner, (batch, *_) = learner_of("vae", bypass=bypass, **shape)
    encoder = learner.network.encoder
    encoder.gaussian.weight.data.zero_()
    learner.network.losses(batch).reconstruction.sum().backward()
    assert encoder.embedding.weight.grad.any() == bypass


def test_the_forget_bias_keeps_an_lstm_cell():
    lstm = learner_of("vae", forget_bias=20, init_range=1e-6)[0].network.decoder.lstm
    state = torch.ones(1, 1, lstm.hidden_size)
    _, (_, cell) = lstm(torch.zeros(9, 1, lstm.input_size), (state, state))
    torch.testing.assert_close(cell, state, atol=1e-3, rtol=0)


def test_the_autoencoder_has_no_neighbourhood_and_no_likelihood():
    evaluation = Evaluation(corpus=scenes(), model=fitted("autoencoder"))
    variety = build("metrics", "neighbourhood", neighbours=10).measure(evaluation).scores
    assert variety["distinct-2/neighbours"] <= 0.1
    with pytest.raises(NotApplicableError):
        build("metrics", "ppl").measure(evaluation)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, 20 + 0.5 * 2 * 3),
        ({"kl_floor": 2.9}, 20 + 0.5 * 2 * 3),
        ({"kl_floor": 3.1}, 20),
        ({"free_bits": 1}, 20 + 0.5 * 2 * 3.5),
        ({"kl_schedule": "constant"}, 20 / 4 + 0.5 * 2 * 3),
    ],
)
def test_the_objective(options, expected):
    kl = torch.tensor([[0.0, 2.0], [1.0, 3.0]])
    losses = Losses(torch.tensor([5.0, 11.0]), kl, [torch.tensor([3.0, 1.0])], steps=4)
    assert objective(losses, VaeOptions(**options), 0.5).item() == pytest.approx(expected)


def test_the_bag_of_words_counts_each_distinct_word_once():
    head = BagOfWords(2, 10, weight=0.5)
    for parameter in head.parameters():
        parameter.data.zero_()
    batch = Batch(torch.arange(2), torch.tensor([[0, 5, 3, 5, 0], [0, 4, 4, 4, 0]]).T)
    torch.testing.assert_close(
        head(batch, torch.randn(2, 2)), torch.tensor([1.0, 0.5]) * np.log(10)
    )


def test_inner_steps_move_the_encoder_alone():
    learner, batches = learner_of("length-bow-vae")
    network = learner.network
    before = [weights(part) for part in (network.encoder, network.decoder, network.bag_of_words)]
    learner._fit_encoder(batches[0], batches, 1.0)
    after = [weights(part) for part in (network.encoder, network.decoder, network.bag_of_words)]
    assert [a.equal(b) for a, b in zip(before, after, strict=True)] == [False, True, True]
    assert all(parameter.grad is None for parameter in network.parameters())


@pytest.mark.parametrize("exact", [False, True])
def test_an_exact_step_starts_on_the_outer_batch_and_clips_both_parts_as_one(exact):
    sgd = {"optimiser": "sgd", "learning_rate": 1, "clip_norm": 0.01}
    learner, (outer, other, *_) = learner_of(exact_steps=exact, inner_steps=1, **sgd)
    network, before = learner.network.eval(), weights(learner.network.encoder)
    network.encoder.forward = lambda batch: network.encoder.with_state(batch)[0] - NO_NOISE
    objective(network.losses(outer if exact else other), learner.options, 1).backward()
    clipped = list((network if exact else network.encoder).parameters())
    torch.nn.utils.clip_grad_norm_(clipped, 0.01 * learner.options.batch_size)
    gradient = torch.cat([each.grad.flatten() for each in network.encoder.parameters()])
    network.zero_grad()
    learner._fit_encoder(outer, [other], 1.0)
    expected = before - gradient / learner.options.batch_size
    torch.testing.assert_close(weights(network.encoder), expected, atol=1e-6, rtol=0)
    assert all(parameter.grad is None for parameter in network.parameters())


def test_a_recipe_lies_between_the_preset_and_what_the_user_sets():
    spec = discover().models["aggressive-vae"]
    choice = choose(spec, "quick", {"recipe": "paper", "dropout": 0.3, "inner_steps": 100})
    assert choice.label == "aggressive-vae[dropout=0.3,recipe=paper]"
    options = choice.options
    assert (options.hidden_size, options.optimiser, options.kl_floor) == (64, "sgd", 0)


@pytest.mark.parametrize(
    ("per_word", "steps"), [([3, 2, 2.5], 45), ([3, 3], 30), (range(9, 0, -1), 100)]
)
def test_the_inner_loop_stops_when_the_loss_stops_falling(per_word, steps):
    learner, batches = learner_of(inner_steps=100, inner_check=15)
    taken = []

    def step(batch, *_):
        taken.append(batch)
        return torch.tensor(per_word[(len(taken) - 1) // 15] * batch.targets.numel(), dtype=float)

    learner.step = step
    learner._fit_encoder(batches[0], batches, 1.0)
    assert len(taken) == steps


@pytest.mark.parametrize(("aggressive", "expected"), [(True, ["e", "e", "d"]), (False, ["ed"])])
def test_the_order_of_updates(aggressive, expected):
    learner, _ = learner_of(aggressive=aggressive, inner_steps=2)
    names, moved = dict(zip(learner.optimisers, "ed", strict=True)), []
    learner.step = lambda _, __, *parts: moved.append("".join(map(names.get, parts)))
    next(learner.train_epoch([]))
    assert moved == expected


@pytest.mark.parametrize(
    ("information", "most", "expected"),
    [
        ([], None, True),
        ([1, 2], None, True),
        ([1, 2, 1.9], None, False),
        ([2, 1, 3], None, False),
        ([1, 2], 2, False),
    ],
)
def test_aggressive_training_ends_for_good_when_information_stops_rising(
    information, most, expected
):
    history = [{"mutual-information": value} for value in information]
    assert learner_of(aggressive_epochs=most)[0].is_aggressive(history) == expected


def test_an_inner_step_never_reads_a_tensor_back():
    # A meta tensor has no values, so anything that would wait for a GPU raises here.
    options = {"optimiser": "sgd", "kl_floor": 2, "word_dropout": 0.1}
    learner, batches = learner_of("length-bow-vae", "meta", **options)
    assert learner.network.decoder.softmax.tail is not None
    assert learner.step(batches[0], 1.0, learner.encoder).is_meta


@pytest.mark.parametrize("kind", ["normal", "empirical", "uniform"])
def test_a_length_prior_is_a_distribution_that_its_draws_follow(kind):
    prior = LengthPrior(kind, {3: 10, 4: 60, 6: 30})
    chances = np.exp(-prior.loss(range(300)))
    assert chances.sum() == pytest.approx(1)
    assert chances.min() > 0
    drawn = np.bincount(prior.draw(20_000, np.random.default_rng(0)), minlength=300) / 20_000
    np.testing.assert_allclose(drawn, chances, atol=0.012)
    normal = Normal(4.5, 1.05**0.5).log_prob(torch.arange(1, 7)).softmax(0)[2:]
    expected = {
        "normal": normal,
        "empirical": [0.1, 0.6, 0, 0.3],
        "uniform": [1 / 3, 1 / 3, 0, 1 / 3],
    }
    np.testing.assert_allclose(chances[3:7], expected[kind], atol=0.003)


def test_a_corpus_of_one_length_has_a_normal_prior():
    assert set(LengthPrior("normal", {5: 9}).draw(100, np.random.default_rng(0))) == {5}


def test_a_length_aware_model_learns_to_obey():
    model = fitted("length-vae", scenes(1000), hidden_size=32, max_epochs=6, aggressive=False)
    evaluation = Evaluation(corpus=scenes(1000), model=model, decoding=Decoding(greedy=True))
    scores = build("metrics", "length-correlation").measure(evaluation).scores
    assert scores["length-correlation"] > 0.95


@pytest.mark.parametrize("joint", [False, True])
@pytest.mark.parametrize("coupling", ["input", "output", "dot"])
def test_tags_reach_the_words_only_through_the_grammar_latent(coupling, joint):
    model, split = fitted("disentangled-vae", coupling=coupling, joint=joint), scenes().valid
    wrong = Split(split.sentences, [("X",) * len(tags) for tags in split.tags])
    posterior = model.encode(split)
    loss = model.reconstruction_loss(split, posterior.mean)
    np.testing.assert_array_equal(loss, model.reconstruction_loss(wrong, posterior.mean))
    differs = (model.encode(wrong).mean != posterior.mean).any(axis=0)
    assert differs[posterior.parts["grammar"]].all()
    assert not differs[posterior.parts["content"]].any()
    moved = posterior.mean.copy()
    moved[:, posterior.parts["grammar"]] += 3
    assert not np.array_equal(loss, model.reconstruction_loss(split, moved))


def test_the_grammar_vae_is_frozen_while_the_words_train():
    model, snapshots = tiny("disentangled-vae"), []

    class Watching(MemoryTraining):
        def save_checkpoint(self, name, data):
            snapshots.append((name, weights(model.network.grammar)))

    model.fit(scenes(), Watching())
    assert [name for name, _ in snapshots] == ["tags", "tags", "words", "words"]
    assert not snapshots[0][1].equal(snapshots[1][1])
    assert snapshots[2][1].equal(snapshots[3][1])


def test_joint_training_charges_padded_paragraphs_what_scoring_does():
    texts = scenes().train
    paragraphs = Split(
        *([sum(part[i : i + 12], ()) for i in range(40)] for part in (texts.sentences, texts.tags))
    )
    corpus = replace(scenes(), train=paragraphs, valid=paragraphs)
    model = fitted("disentangled-vae", corpus, joint=True, max_epochs=1)
    means, batcher = model.encode(paragraphs).mean, model._guided(paragraphs)
    expected = model.reconstruction_loss(paragraphs, means)
    for encoder in (model.network.encoder, model.network.grammar.encoder):
        encoder.forward = lambda batch, encoder=encoder: encoder.with_state(batch)[0] - NO_NOISE
    batches = batcher.for_training(8, 0)
    assert any(batch.padded for batch in batches)
    for batch in batches:
        losses = model.network.losses(batch)
        np.testing.assert_allclose(losses.reconstruction.detach(), expected[batch.rows], rtol=1e-4)


def test_training_guides_are_those_of_generation():
    model, split = fitted("disentangled-vae"), scenes(2000).train
    # With no posterior noise, the guide drawn for training must be what the mean unrolls to.
    encoder = model.network.grammar.encoder
    encoder.register_forward_hook(lambda _, __, out: out - NO_NOISE)
    batcher = model._guided(split)
    means = torch.tensor(model.encode(split).mean).float()
    for batch in batcher.for_training(64, 0):
        given = model.network.given(means[batch.rows], batch.lengths)
        torch.testing.assert_close(batch.guide, given.guide, atol=1e-4, rtol=0)


def test_a_vae_whose_decoder_ignores_the_latent_is_flagged():
    model = fitted("aggressive-vae")
    model.network.decoder.first_cell.weight.data.zero_()
    model.network.decoder.lstm.weight_ih_l0.data[:, model.options.embedding_size :] = 0
    measurement = build("metrics", "latent").measure(Evaluation(corpus=scenes(), model=model))
    assert measurement.flags == ["posterior-collapse"]


@pytest.mark.parametrize(
    ("options", "notes"),
    [({}, []), ({"kl_floor": 2}, ["KL floor 2"]), ({"free_bits": 0.1}, ["free bits 0.1"])],
)
def test_a_row_says_what_props_its_kl_up(options, notes):
    corpus = replace(scenes(), train=scenes().valid)
    assert tiny("vae", **options).fit(corpus, MemoryTraining()).notes == notes


def test_one_optimiser_owns_a_tied_embedding():
    network = fitted("vae", tied=True).network
    owned = network.inference_parameters() + network.generative_parameters()
    assert sorted(map(id, owned)) == sorted(map(id, network.parameters()))
    assert network.encoder.embedding is network.decoder.embedding


def test_pre_training_keeps_the_encoder_and_gives_it_a_new_decoder():
    model, fresh = tiny("remedied-vae", max_epochs=1), tiny("remedied-vae")
    fresh.start(scenes(), 0)
    starts = []

    class Watching(MemoryTraining):
        def load_checkpoint(self, name):
            parts = ((m.network.encoder.lstm, m.network.decoder.lstm) for m in (model, fresh))
            starts.append([weights(a).equal(weights(b)) for a, b in zip(*parts, strict=True)])

    model.fit(scenes(), Watching())
    assert starts == [[True, True], [False, True]]
