from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel

import textgen_bench as tgb
from support import (
    TINY,
    TINY_GAN,
    MemoryTraining,
    StoppedError,
    build,
    fitted,
    scenes,
    sentences,
    tiny,
)
from textgen_bench.toolkit import draw_from
from textgen_bench.toolkit._softmax import draw_in_blocks
from tgbench_gan.critic import CnnCritic, LstmCritic
from tgbench_gan.game import area_under_curve
from tgbench_gan.leakgan import rescaled, signals
from tgbench_gan.options import GanOptions, GsganOptions
from tgbench_gan.reinforced import action_values, importance_weights, rank_scores
from tgbench_gan.relaxed import annealed_temperature, discrepancy, slopes, soft_argmax
from tgbench_gan.sentences import roll_out, word_losses, write

GANS = [spec.name for spec in tgb.discover().groups["gans"]]
TOY = tgb.Split(sentences("a b", "a c") * 20)
TOY_CORPUS = replace(scenes(), train=TOY, valid=TOY)


@pytest.mark.parametrize("name", GANS)
def test_the_adversarial_step_alone_moves_the_generator_towards_the_data(name):
    options = {"max_epochs": 0, "rounds": 80, "adversarial_batch": 32, "critic_warmup": 20}
    options |= {"generator_rate": 0.01, "critic_rate": 0.003, "critic_filters": 8}
    if name == "leakgan":
        options |= {"interleave": None, "generator_rate": 0.003, "critic_rate": 0.01}
    model = fitted(name, TOY_CORPUS, **options)
    before, after = (
        sum(text in ("a b", "a c") for text in each.sample(500, 0, tgb.Decoding())) / 500
        for each in (model.pretrained(), model)
    )
    assert before < 0.05 and after > 0.25


def toy_generator(name):
    return fitted(name, TOY_CORPUS, rounds=0, max_epochs=4, shortlist=3, learning_rate=0.05).network


@pytest.mark.parametrize("name", ["seqgan", "leakgan"])
def test_roll_outs_follow_the_generators_own_probabilities(name):
    generator, draws = toy_generator(name), 3000
    words = torch.tensor([[2, 3, 4, 0], [4, 0, 0, 0], [0, 0, 0, 0]]).T
    prefixes = [[2], [4], [2, 3], [2, 3, 4]]
    torch.manual_seed(0)
    completed = roll_out(generator, words, draws).permute(1, 2, 0).tolist()
    fresh = write(generator, draws, 4).T.tolist()
    for prefix, rows in zip([*prefixes, []], [*completed, fresh], strict=True):
        assert all(row[: len(prefix)] == prefix for row in rows)
        for row, count in Counter(map(tuple, rows)).most_common(3):
            nats = word_losses(generator, torch.tensor([row]).T)[len(prefix) :].sum()
            assert count / draws == pytest.approx((-nats).exp().item(), abs=0.03)


def test_each_word_is_valued_by_what_it_leads_to():
    words = torch.tensor([[2, 3, 0, 0], [4, 3, 4, 4]]).T
    values = action_values(toy_generator("seqgan"), words, 200, lambda w: w[0].float())
    assert values.T.tolist() == [[2] * 4, [4] * 4]


def test_a_sentence_is_judged_alike_however_it_is_filled_up():
    critic, words = (
        CnnCritic(GanOptions(), 9).eval(),
        torch.tensor([[2, 3, 0, 0, 0], [4, 5, 6, 7, 8]]).T,
    )
    torch.testing.assert_close(critic(words)[0], critic(words[:3, :1])[0])


@pytest.mark.parametrize("lstm", [False, True])
def test_a_slope_is_the_norm_of_the_gradient_by_one_hot_words(lstm):
    critic = (LstmCritic(GanOptions(), 9, 4) if lstm else CnnCritic(GanOptions(), 9)).eval()
    critic.reads_filling, words = True, torch.tensor([[2, 3, 0, 0, 0], [4, 5, 6, 7, 8]]).T
    one_hot = torch.nn.functional.one_hot(words, 9).float().requires_grad_()
    odds = critic.logits(critic(words, one_hot @ critic.embedding.weight))
    (gradient,) = torch.autograd.grad(odds.sum(), one_hot)
    torch.testing.assert_close(found := slopes(critic, words, words), gradient.norm(dim=(0, 2)))
    # The filling has a say, and the penalty can train the critic.
    assert gradient[3:, 0].any()
    assert torch.autograd.grad(found.sum(), critic.embedding.weight)[0].any()


def test_importance_weights_are_normalised_odds_less_the_baseline():
    beliefs = torch.tensor([0.2, 0.5, 0.75])
    expected = np.array([0.25, 1, 3]) / 4.25 - 0.5 / 3
    np.testing.assert_allclose(importance_weights(beliefs.logit(), 0.5), expected, rtol=1e-5)


def test_a_rank_score_is_a_softmax_over_cosines_with_a_reference():
    ranked, rivals = torch.tensor([[2.0, 0]]), torch.tensor([[0, 3.0], [-1, 0]])
    expected = (np.e**2 / (np.e**2 + 1 + np.e**-2) + 1 / (2 + np.e**2)) / 2
    assert rank_scores(ranked, rivals, torch.eye(2), 2).item() == pytest.approx(expected)


def test_the_discrepancy_equals_one_from_scikit_learns_kernels():
    real, fake = np.random.default_rng(0).normal([[[0]], [[1]]], size=(2, 20, 3))
    scale = euclidean_distances(real, squared=True).mean()

    def kernel(a, b):
        return np.mean([rbf_kernel(a, b, 1 / (scale * 2.0**power)) for power in range(-2, 3)])

    expected = kernel(real, real) + kernel(fake, fake) - 2 * kernel(real, fake)
    assert discrepancy(torch.tensor(real), torch.tensor(fake)).item() == pytest.approx(expected)


def test_the_soft_argmax_draws_exactly_and_has_torchs_gradient():
    torch.manual_seed(0)
    logits = torch.tensor([0.2, 0.3, 0.5]).log().requires_grad_()
    ours = soft_argmax(logits.expand(40_000, 3), 2).mean(0)
    theirs = torch.nn.functional.gumbel_softmax(logits.expand(40_000, 3), 2, hard=True).mean(0)
    np.testing.assert_allclose(ours.detach(), [0.2, 0.3, 0.5], atol=0.01)
    gradients = [torch.autograd.grad(each[0], logits)[0] for each in (ours, theirs)]
    np.testing.assert_allclose(*gradients, atol=0.002)
    assert [annealed_temperature(GsganOptions(), done) for done in (0, 0.25, 0.5, 1)] == [
        5,
        3,
        1,
        1,
    ]


def test_leakgan_reads_its_critic_and_only_its_manager_answers_for_goals():
    generator, words = toy_generator("leakgan"), torch.tensor([[2, 3, 4, 0]]).T
    found = signals(generator, words)
    parts = [
        generator.manager.weight_ih_l0,
        generator.worker.weight_ih_l0,
        generator.critic.pairs.weight,
    ]
    for loss, reached in (
        (found.foresight, [True, False, False]),
        (found.word_losses, [False, True, False]),
    ):
        gradients = torch.autograd.grad(loss.sum(), parts, retain_graph=True, allow_unused=True)
        assert [gradient is not None for gradient in gradients] == reached
    generator.critic.pairs.weight.detach().neg_()
    assert not torch.allclose(signals(generator, words).word_losses, found.word_losses)


def test_leakgans_rewards_depend_on_rank_alone():
    rewards = rescaled(torch.tensor([[1e-9, 3e-9, 1e-9, 0]]), torch.tensor([[2, 2, 2, 2]]))
    middle_ranks = np.array([2, 0.5, 2, 3.5])
    np.testing.assert_allclose(rewards[0], 1 / (1 + np.exp(3 * middle_ranks - 6)), rtol=1e-5)


@pytest.mark.parametrize(("name", "checkpoints"), [("rankgan", 3), ("leakgan", 1), ("leakgan", 3)])
def test_resuming_gives_the_weights_of_an_unbroken_run(name, checkpoints):
    training, options = MemoryTraining(stop_after=checkpoints), {"rounds": 11}
    with pytest.raises(StoppedError):
        tiny(name, **options).fit(TOY_CORPUS, training)
    resumed, unbroken = tiny(name, **options), fitted(name, TOY_CORPUS, **options)
    resumed.fit(TOY_CORPUS, training)
    for ours, theirs in ((resumed, unbroken), (resumed.pretrained(), unbroken.pretrained())):
        torch.testing.assert_close(
            ours.network.state_dict(), theirs.network.state_dict(), rtol=0, atol=0
        )


@pytest.mark.slow
def test_pre_training_is_shared_and_scores_as_the_lstm_does(tmp_path, capfd):
    grid = tgb.Grid(
        models=["lstm", "seqgan", "maligan"],
        datasets=["arithmetic[size=200]"],
        metrics=["realism", "ppl", "oracle-nll", "test-nll", "pretrained"],
        protocol="texygen",
        preset="quick",
        options={"all": TINY, "gans": TINY_GAN},
    )
    rows = {
        row.model.partition("[")[0]: row.scores
        for row in tgb.run(grid, out=tmp_path, jobs=1, verbose=True).rows
    }
    progress = capfd.readouterr().err
    assert progress.count("words: epoch 1,") == 2
    assert progress.index("] lstm") < progress.index("] maligan") < progress.index("] seqgan")
    assert f", realism {rows['lstm']['realism']:.3f}" in progress
    assert rows["lstm"]["test-nll"] == pytest.approx(np.log(rows["lstm"]["ppl/test"]))
    for name in ("seqgan", "maligan"):
        assert rows[name]["ppl/valid"] != rows["lstm"]["ppl/valid"]
        for score in ("realism", "ppl/valid", "oracle-nll"):
            assert rows[name][f"pretrained-{score}"] == rows["lstm"][score]


@pytest.mark.parametrize(
    ("name", "own"),
    [
        ("seqgan", {"rollouts": 16, "critic_l2": 0.2}),
        ("maligan", {"critic_l2": 0.2}),
        ("rankgan", {"rollouts": 16}),
        (
            "leakgan",
            {"rollouts": 4, "interleave": 10, "interleaved_epochs": 5, "critic_rate": 5e-5},
        ),
        ("textgan", {"generator_steps": 100}),
        ("gsgan", {"max_epochs": 0, "generator_steps": 10, "generator_rate": 0.001}),
    ],
)
def test_the_paper_preset_has_texygens_settings(name, own):
    expected = {"embedding_size": 32, "hidden_size": 32, "rounds": 100, "max_epochs": 80} | own
    assert build("models", name, "paper").options.model_dump(include=set(expected)) == expected


@pytest.mark.parametrize("words", [256, 300, 5000])
def test_drawing_in_blocks_gives_the_words_of_a_running_sum(words):
    torch.manual_seed(0)
    weights = torch.rand(2000, words) ** 8 * (torch.rand(words) < 0.5)
    drawn = []
    for draw in (draw_in_blocks, draw_from):
        torch.manual_seed(1)
        drawn.append(draw(weights))
    assert (drawn[0] == drawn[1]).float().mean() > 0.995
    assert weights.gather(1, drawn[0][:, None]).all()


def test_the_area_under_the_curve_is_scikit_learns():
    real, fake = np.random.default_rng(0).integers([[1], [0]], 5, size=(2, 30)).astype(float)
    expected = roc_auc_score([1] * 30 + [0] * 30, [*real, *fake])
    assert area_under_curve(torch.tensor(real), torch.tensor(fake)) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["seqgan", "rankgan"])
def test_the_critics_auc_is_taken_on_text_that_it_never_saw(name):
    def auc(valid):
        train = tgb.Split(sentences("a b") * 40 + sentences("c c c"))
        corpus = replace(TOY_CORPUS, train=train, valid=tgb.Split(sentences(valid) * 100))
        model = tiny(name, max_epochs=0, rounds=1, critic_warmup=60, critic_rate=0.01)
        return model.fit(corpus, MemoryTraining()).history[-1]["critic-auc"]

    assert auc("a b") > 0.95 and auc("b a") < 0.85
