"""Each method on a corpus so simple that it must work, unless our code is wrong."""

import numpy as np
import pytest
from nltk.translate.bleu_score import corpus_bleu

from support import MemoryTraining, build
from textgen_bench import Corpus, Evaluation, Split, tokenise

SMALL = {"embedding_size": 16, "hidden_size": 32, "dropout": 0}


def trained(name, data, **options):
    model = build("models", name, "cpu", **SMALL | options)
    return model, model.fit(data, MemoryTraining()).history


def corpus_of(draw, size):
    rng = np.random.default_rng(0)
    train, valid = draw(rng, size), draw(rng, 100)
    return Corpus(train=train, valid=valid, test=valid)


def words_near_a_hidden_point(rng, size):
    """As in He et al.'s synthetic corpus, each sentence comes from a point in a plane."""
    angles = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    logits = 3 * rng.standard_normal((size, 1, 2)) @ np.stack([np.cos(angles), np.sin(angles)])
    rows = (logits + rng.gumbel(size=(size, 8, 20))).argmax(2)
    return Split([tuple(f"w{word}" for word in row) for row in rows])


def test_aggressive_training_alone_keeps_open_a_latent_that_joint_updates_lose():
    data = corpus_of(words_near_a_hidden_point, 512)
    no_annealing = {"recipe": "paper", "kl_start": 1, "max_epochs": 5, "inner_check": 5}
    narrow = {"hidden_size": 16, "latent_size": 2, "init_range": 0.35}
    plain, aggressive = (
        trained(name, data, **no_annealing, **narrow)[1][-1] for name in ("vae", "aggressive-vae")
    )
    assert max(plain["kl"], plain["mutual-information"]) < 0.05
    assert min(aggressive["kl"], aggressive["mutual-information"]) > 0.15


def topics_in_patterns(rng, size):
    """A word is a tag and a topic. A sentence draws its topic and its pattern independently."""
    patterns = rng.choice(["NVAN", "ANNV", "VANN", "NNVA"], size).tolist()
    topics = rng.integers(4, size=size)
    words = [
        tuple(f"{tag}{topic}".lower() for tag in p)
        for p, topic in zip(patterns, topics, strict=True)
    ]
    return Split(words, list(map(tuple, patterns)))


def test_a_sentence_takes_its_tags_from_one_latent_and_its_topic_from_the_other():
    data = corpus_of(topics_in_patterns, 512)
    model, _ = trained("disentangled-vae", data, latent_size=4, learning_rate=0.02, max_epochs=10)
    posterior = model.encode(data.valid)
    crossed, grammar = posterior.mean.copy(), posterior.parts["grammar"]
    crossed[:, grammar] = posterior.mean[::-1, grammar]
    expected = [
        " ".join(f"{tag.lower()}{sentence[0][1]}" for tag in tags)
        for sentence, tags in zip(data.valid.sentences, data.valid.tags[::-1], strict=True)
    ]
    assert np.mean(np.array(model.decode(crossed, [4] * 100)) == expected) > 0.9


def letters(rng, size):
    return Split([tuple(rng.permutation(list("abcdefgh"))[:3].tolist()) for _ in range(size)])


def test_a_bypass_empties_the_latent_and_halves_the_variety_of_neighbours():
    data = corpus_of(letters, 1024)
    options = {"kl_schedule": "constant", "kl_weight": 0.05, "latent_size": 8, "word_dropout": 0}
    variety, kl = {}, {}
    for bypass in (False, True):
        model, history = trained(
            "vae", data, bypass=bypass, learning_rate=0.02, decay=0.9, max_epochs=12, **options
        )
        scores = build("metrics", "neighbourhood").measure(Evaluation(corpus=data, model=model))
        variety[bypass], kl[bypass] = scores.scores["distinct-2/neighbours"], history[-1]["kl"]
    assert kl[True] < 0.1 < 4 < kl[False]
    assert variety[True] < variety[False] / 2


@pytest.mark.parametrize("related", [True, False])
def test_variational_attention_reads_a_source_only_if_it_tells_of_the_target(related):
    def pairs(rng, size):
        sources = letters(rng, size).sentences
        targets = sources if related else letters(rng, size).sentences
        return Split([target[::-1] for target in targets], sources=sources)

    data = corpus_of(pairs, 1024)
    model, history = trained(
        "ved-vattn-mean", data, learning_rate=0.02, word_dropout=0, max_epochs=10
    )
    replies = list(map(tokenise, model.respond(data.valid.sources, None)))
    targets = [[target] for target in data.valid.sentences]
    own, shuffled = (corpus_bleu(each, replies, (0.5, 0.5)) for each in (targets, targets[::-1]))
    if related:
        assert own > 0.9 > 0.3 > shuffled and history[-1]["attention-kl"] > 2
    else:
        assert history[-1]["attention-kl"] < 1
