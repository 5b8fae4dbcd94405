import pytest
import torch

from support import MemoryTraining, scenes
from textgen_bench import TgbenchError
from textgen_bench.toolkit import (
    BOUNDARY,
    UNKNOWN,
    Batcher,
    Optimiser,
    TrainingOptions,
    Vocabulary,
    train,
)


def test_words_after_the_end_mark_are_dropped():
    assert Vocabulary({"a": 1, "cat": 1, "dog": 1}).text([2, 3, BOUNDARY, 4]) == "a cat"


def test_an_epoch_holds_each_sentence_once_and_hides_only_once_seen_words():
    split = scenes().train
    vocabulary = Vocabulary(scenes().word_counts)
    batches = Batcher(split.sentences, vocabulary, "cpu").for_training(8, unknown_rate=1)
    assert sorted(row for batch in batches for row in batch.rows.tolist()) == list(
        range(len(split))
    )
    for batch in batches:
        assert batch.size <= 8
        for row, ids in zip(batch.rows.tolist(), batch.ids[1:-1].T.tolist(), strict=True):
            once = [scenes().word_counts[word] == 1 for word in split.sentences[row]]
            assert [index == UNKNOWN for index in ids] == once


def test_paragraphs_fill_their_batches_with_little_padding():
    texts = [("a",) * length for length in [*range(80, 300), 2000]]
    batches = Batcher(texts, Vocabulary.of(texts), "cpu").for_training(32, 0)
    assert sorted(row for batch in batches for row in batch.rows.tolist()) == list(range(221))
    for batch in batches:
        assert batch.lengths.tolist() == [len(texts[row]) for row in batch.rows]
        assert batch.size == 1 or batch.ids.numel() <= 32 * 24
    assert len(batches) < len(texts) / 3
    assert sum(batch.ids[1:-1].numel() for batch in batches) < 1.02 * sum(map(len, texts))


@pytest.mark.parametrize(("name", "kind"), [("adam", torch.optim.AdamW), ("sgd", torch.optim.SGD)])
def test_steps_equal_those_of_torchs_optimisers_across_a_reload(name, kind):
    options = TrainingOptions(optimiser=name, learning_rate=0.1, weight_decay=0.2)
    starts = torch.randn(2, 5, generator=torch.Generator().manual_seed(0))
    ours, theirs = ([torch.nn.Parameter(row.clone()) for row in starts] for _ in range(2))
    optimiser, reference = Optimiser(ours, options), kind(theirs, lr=0.1, weight_decay=0.2)
    for step in range(6):
        # The second parameter has a gradient in every other step only.
        for parameters in (ours, theirs):
            sum(each.sin().sum() for each in parameters[: 1 + step % 2]).backward()
        optimiser._step()
        reference.step()
        reference.zero_grad()
        state, optimiser = optimiser._state(), Optimiser(ours, options)
        optimiser._load_state(state)
    torch.testing.assert_close(ours, theirs)
    assert not torch.allclose(torch.stack(ours), starts)


class Scripted:
    """Its one weight counts the epochs it has kept, and its losses are given."""

    def __init__(self, losses, options):
        self.network = torch.nn.Linear(1, 1, bias=False)
        self.network.weight.data.zero_()
        self.optimisers = [Optimiser(self.network.parameters(), options)]
        self.losses, self.seen = losses, []

    def train_epoch(self, history):
        self.seen.append((self.network.weight.item(), self.optimisers[0]._rate))
        self.network.weight.data += 1
        yield 1

    def validate(self, history):
        return {"loss": self.losses[len(history)]}


def test_stalling_restores_the_best_weights_and_halves_the_rate():
    options = TrainingOptions(learning_rate=1, halve_after=3, patience=2, halvings=2)
    learner = Scripted([5, 6, 6, 6, 6, 4, 7, 7, 1], options)
    history = train(learner, options, MemoryTraining())
    assert learner.seen == [(0, 1), (1, 1), (2, 1), (3, 1), (4, 1), (1, 0.5), (2, 0.5), (3, 0.5)]
    assert len(history) == 8
    assert learner.network.weight.item() == 2


def test_the_average_is_validated_and_kept_while_training_goes_on_from_its_own_weights():
    options = TrainingOptions(averaging=0.25, max_epochs=4)
    learner = Scripted([4, 3, 2, 1], options)
    train(learner, options, MemoryTraining())
    assert [weight for weight, _ in learner.seen] == [0, 1, 2, 3]
    # The first two steps have the shares 1 and 0.8, and the rest 0.75.
    assert learner.network.weight.item() == pytest.approx(0.25 * (0.25 * 1.8 + 0.75 * 3) + 0.75 * 4)


def test_each_epoch_is_tracked_under_its_stage():
    options, training, tracked = TrainingOptions(max_epochs=2), MemoryTraining(), []
    training.track = lambda *call: tracked.append(call)
    train(Scripted([4, 3], options), options, training, "tags")
    train(Scripted([2, 1], options), options, training)
    assert tracked == [
        (1, {"tags/loss": 4}),
        (2, {"tags/loss": 3}),
        (1, {"loss": 2}),
        (2, {"loss": 1}),
    ]


@pytest.mark.parametrize("loss", [float("nan"), float("inf")])
def test_a_diverged_loss_stops_training_even_after_good_epochs(loss):
    with pytest.raises(TgbenchError, match="epoch 2"):
        train(Scripted([5, loss], TrainingOptions()), TrainingOptions(), MemoryTraining())
