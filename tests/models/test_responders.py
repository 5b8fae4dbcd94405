import os
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from torch.distributions import Normal, kl_divergence

from support import MemoryTraining, StoppedError, build, fitted, load_corpus, sentences, tiny
from textgen_bench import Split, TrainingData, discover, tokenise
from tgbench_seq2seq.learner import objective
from tgbench_seq2seq.network import Losses

NAMES = [spec.name for spec in discover().groups["veds"]]
SHORT, LONG = sentences("a goat sleeps", "three young students tune a trumpet in a warm kitchen .")


@cache
def pairs():
    return load_corpus("scenes-pairs", size=200)


@cache
def trained(name, **options):
    return fitted(name, pairs(), **options)


def attended(model, sources, sampled=False):
    """What the decoder makes of the same three inputs for each source."""
    given, kl = model.network.read(model.source_ids(sources), sampled)
    inputs = torch.tensor([[0], [3], [4]]).expand(-1, len(sources))
    return model.network.decoder.attend(inputs, given, 0, None)[0], given.memory, kl


def test_the_kl_of_the_latent_equals_torch_distributions():
    model = trained("ved-attn")
    _, memory, kl = attended(model, [SHORT, LONG])
    mean, log_variance = model.network.gaussian(memory.last).chunk(2, dim=1)
    expected = kl_divergence(Normal(mean, (log_variance / 2).exp()), Normal(0.0, 1.0))
    torch.testing.assert_close(kl, expected.sum(1))


@pytest.mark.parametrize("name", ["ved-vattn-zero", "ved-vattn-mean"])
def test_the_kl_of_the_context_equals_torch_distributions(name):
    model = trained(name)
    found, memory, _ = attended(model, [SHORT, LONG])
    for row, source in enumerate([SHORT, LONG]):
        states = memory.states[row, : len(source)]
        context = found.weights[row, :, : len(source)] @ states
        posterior = Normal(context, model.network.decoder.attention.log_deviation(context).exp())
        prior = Normal(states.mean(0) if name.endswith("mean") else 0.0, 1.0)
        torch.testing.assert_close(found.kl[row], kl_divergence(posterior, prior).sum(1))


def test_padding_gets_no_attention_and_stays_out_of_the_mean_state():
    found, memory, _ = attended(trained("ved-vattn-mean"), [SHORT, LONG])
    assert not found.weights[0, :, len(SHORT) :].any()
    torch.testing.assert_close(found.weights.sum(2), torch.ones(2, 3))
    torch.testing.assert_close(memory.mean[0], memory.states[0, : len(SHORT)].mean(0))


@pytest.mark.parametrize("name", NAMES)
def test_a_source_reads_the_same_alone_and_beside_a_longer_one(name):
    (together, *_), (alone, *_) = (attended(trained(name), s) for s in ([SHORT, LONG], [SHORT]))
    torch.testing.assert_close(together.features[0], alone.features[0])
    torch.testing.assert_close(together.kl[0], alone.kl[0])


def test_the_encoder_equals_torchs_bidirectional_lstm():
    model = trained("ded")
    encoder, both = model.network.encoder, torch.nn.LSTM(8, 6, bidirectional=True)
    backward = {f"{name}_reverse": value for name, value in encoder.leftward.state_dict().items()}
    both.load_state_dict(encoder.rightward.state_dict() | backward)
    states, (last, _) = both(encoder.embedding(model.source_ids([SHORT])))
    memory = encoder(model.source_ids([SHORT, LONG]))
    torch.testing.assert_close(memory.states[0, : len(SHORT)], states[:, 0])
    torch.testing.assert_close(memory.last[0], last.flatten())


def test_gamma_weighs_the_context_beside_the_latent():
    losses = Losses(*torch.tensor([2.0, 3.0, 10.0]))
    options = tiny("ved-vattn-mean", gamma=0.2).options
    assert objective(losses, options, 0.5).item() == pytest.approx(2 + 0.5 * (3 + 0.2 * 10))


@pytest.mark.parametrize("name", NAMES)
def test_only_a_gaussian_makes_replies_vary(name):
    # Untrained, as training may teach the decoder to ignore the latent.
    model, sources = tiny(name, init_range=1), [LONG] * 40
    model.start(pairs(), 0)
    assert len(set(model.respond(sources, None))) == 1
    assert model.respond(sources, 1) == model.respond(sources, 1)
    varies = model.respond(sources, 1) != model.respond(sources, 2)
    assert varies == name.startswith("ved")


def test_replies_are_known_words_within_the_limit():
    replies = trained("ved-vattn-zero", target_tokens=4).respond([("zebra",) * 500, SHORT] * 9, 0)
    assert max(len(reply.split()) for reply in replies) <= 4
    assert {word for reply in replies for word in tokenise(reply)} <= set(pairs().word_counts)


def test_attention_learns_to_point_at_the_word_that_it_copies():
    rng = np.random.default_rng(0)
    sources = [tuple(rng.permutation(list("abcdefgh"))[:4].tolist()) for _ in range(700)]
    train, valid = (
        Split([source[::-1] for source in part], sources=part)
        for part in (sources[:650], sources[650:])
    )
    options = {"hidden_size": 32, "max_epochs": 12, "learning_rate": 0.02, "word_dropout": 0}
    model = fitted("ded-attn", TrainingData(train=train, valid=valid), dropout=0, **options)
    replies = list(map(tokenise, model.respond(valid.sources, None)))
    assert np.mean([a == b for a, b in zip(replies, valid.sentences, strict=True)]) > 0.9
    weights = np.mean([model.attention(source, source[::-1]) for source in valid.sources], axis=0)
    assert weights.shape == (4, 4)
    assert (weights @ np.arange(4)).argsort().tolist() == [3, 2, 1, 0]


def test_the_first_of_two_stages_leaves_attention_untouched():
    options = {"two_stage": True, "first_stage_epochs": 1}
    model, untrained = tiny("ved-attn", **options), tiny("ved-attn", **options)
    untrained.start(pairs(), 0)
    before = untrained.network.decoder.attention.query.weight
    with pytest.raises(StoppedError):
        model.fit(pairs(), MemoryTraining(stop_after=1))
    assert model.network.decoder.attention.query.weight.equal(before)
    assert not trained("ved-attn", **options).network.decoder.attention.query.weight.equal(before)


@pytest.mark.parametrize("checkpoints", [1, 2])
def test_resuming_in_either_stage_gives_the_weights_of_an_unbroken_run(checkpoints):
    options = {"two_stage": True, "first_stage_epochs": 1}
    training, resumed = MemoryTraining(stop_after=checkpoints), tiny("ved-attn", **options)
    with pytest.raises(StoppedError):
        tiny("ved-attn", **options).fit(pairs(), training)
    resumed.fit(pairs(), training)
    for key, value in trained("ved-attn", **options).network.state_dict().items():
        assert value.equal(resumed.network.state_dict()[key])


def test_a_model_reloaded_in_a_new_process_gives_the_same_replies(tmp_path):
    for name in NAMES:
        (tmp_path / name).mkdir()
        trained(name).save(tmp_path / name)
    code = (
        f"from pathlib import Path; from support import tiny\nfor name in {NAMES}:\n"
        f"    model = tiny(name); model.load(Path(name)); print(model.respond([{LONG}] * 9, 3))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "9", "PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
    expected = [str(trained(name).respond([LONG] * 9, 3)) for name in NAMES]
    assert printed.decode().splitlines() == expected


def test_nearest_weighs_rare_words_most(tmp_path):
    sources = sentences("the cat sat", "the dog sat", "the the the bird sat")
    train = Split(sentences("one", "two", "three"), sources=sources)
    model, loaded = build("models", "nearest"), build("models", "nearest")
    model.fit(replace(pairs(), train=train), MemoryTraining())
    model.save(tmp_path)
    loaded.load(tmp_path)
    assert loaded.respond(sentences("the the dog", "a bird", "zebra"), 0) == ["two", "three", "one"]


def test_a_tied_model_reads_words_that_only_sources_have():
    model = trained("ved-attn")
    only_read = next(w for w in model.counts["source_words"] if w not in model.vocabulary.counts)
    written = next(iter(model.vocabulary.counts))
    ids = model.source_vocabulary.encode((written, only_read))
    assert ids[1] == model.vocabulary.encode((written,))[1]
    assert ids[2] >= len(model.vocabulary)
    assert model.network.encoder.embedding is model.network.decoder.embedding
