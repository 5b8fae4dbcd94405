from dataclasses import replace

import pytest
import torch

from support import build, scenes, sentences, tiny
from textgen_bench import Decoding, Evaluation, Split
from textgen_bench.toolkit import (
    BOUNDARY,
    UNKNOWN,
    Batch,
    DecoderOptions,
    Given,
    LstmDecoder,
    WordSoftmax,
)

IDS = torch.tensor([[0, 5, 3, 9, 2, 0], [0, 4, 8, 8, 7, 0]]).T


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_a_uniform_model_over_ten_symbols_has_perplexity_ten():
    split = Split(sentences("a", "a b c d e f g h", "b c", "h h h"))
    corpus = replace(scenes(), train=split, valid=split, test=split)
    model = tiny("lstm", shortlist=None)
    model.start(corpus, 0)
    for parameter in model.network.softmax.parameters():
        parameter.data.zero_()
    scores = build("metrics", "ppl").measure(Evaluation(corpus=corpus, model=model)).scores
    assert scores["ppl/test"] == pytest.approx(10)


def test_the_unknown_word_is_never_sampled():
    model = tiny("lstm")
    model.start(scenes(), 0)
    bias = model.network.softmax.head.linear.bias.data
    bias[UNKNOWN], bias[2] = 60, 30
    commonest = next(iter(scenes().word_counts))
    for decoding in (Decoding(), Decoding(greedy=True)):
        assert set(" ".join(model.sample(5, 0, decoding)).split()) == {commonest}


@pytest.mark.parametrize("shortlist", [None, 4, 9, 10, 50])
@pytest.mark.parametrize("gate_size", [0, 3])
@pytest.mark.parametrize("is_cpu", [True, False])
def test_the_softmax_sums_to_one_and_its_loss_agrees(shortlist, gate_size, is_cpu, monkeypatch):
    monkeypatch.setattr(torch.Tensor, "is_cpu", is_cpu, raising=False)
    softmax = WordSoftmax(6, 10, shortlist, gate_size)
    features = torch.randn(10, 6 + gate_size)
    log_probabilities = softmax.log_probabilities(features)
    torch.testing.assert_close(log_probabilities.exp().sum(1), torch.ones(10))
    torch.testing.assert_close(softmax.loss(features, torch.arange(10)), -log_probabilities.diag())


@pytest.fixture(params=["input", "output", "dot"])
def guided(request):
    options = DecoderOptions(embedding_size=4, hidden_size=6, layers=2, shortlist=6)
    decoder = LstmDecoder(
        options, 10, latent_size=3, longest=4, guide_size=2, coupling=request.param
    )
    return decoder.eval(), Given(torch.tensor([4, 4]), torch.randn(2, 3), torch.rand(5, 2, 2))


def test_the_decoder_does_not_see_the_future(guided):
    decoder, given = guided
    changed = IDS.clone()
    changed[3] = 6
    before, after = (decoder.features(ids[:-1], given, 0, None)[0] for ids in (IDS, changed))
    assert before[:6].equal(after[:6])
    assert not before[6:8].equal(after[6:8])


def test_decoding_step_by_step_gives_the_training_loss(guided):
    decoder, given = guided
    state, total = None, 0
    for position in range(5):
        features, state = decoder.features(IDS[position, None], given, position, state)
        log_probabilities = decoder.softmax.log_probabilities(features)
        total -= log_probabilities[torch.arange(2), IDS[position + 1]]
    torch.testing.assert_close(total, decoder.loss(Batch(torch.arange(2), IDS), given))


@pytest.mark.parametrize("part", ["lengths", "latent", "guide"])
def test_each_thing_given_reaches_the_loss(guided, part):
    decoder, given = guided
    batch, changed = Batch(torch.arange(2), IDS), replace(given, **{part: getattr(given, part) - 1})
    assert not decoder.loss(batch, given).allclose(decoder.loss(batch, changed))


def test_word_dropout_changes_only_the_inputs_and_only_in_training():
    decoder, batch = (
        LstmDecoder(DecoderOptions(word_dropout=1), 10),
        Batch(torch.arange(2), IDS.clone()),
    )
    assert decoder.train().inputs(batch).T.tolist() == [[BOUNDARY, *[UNKNOWN] * 4]] * 2
    assert batch.targets.equal(IDS[1:])
    assert decoder.eval().inputs(batch).equal(IDS[:-1])
