import random

import pytest
import torch

from support import build, scenes, sentences
from textgen_bench import Evaluation
from tgbench_metrics.ngrams.embsim import neighbour_counts, skip_gram


def scores(name, samples, real=()):
    return build("metrics", name).measure(Evaluation(samples=samples, real=real)).scores


def test_words_of_the_same_company_get_like_vectors():
    text = sentences("the cat sleeps", "the dog sleeps", "we run far", "we walk far")
    ids = {word: i for i, word in enumerate("cat dog run the sleeps we walk far".split())}
    counts = neighbour_counts([*text, ("cat", "zebra")], ids)
    assert counts[0].tolist() == [0, 0, 0, 1, 1, 0, 0, 0, 1]
    cat, dog, run = skip_gram(neighbour_counts(text, ids))[:3]
    assert torch.cosine_similarity(cat, dog, 0) > 0.9 > 0.3 > torch.cosine_similarity(cat, run, 0)


def test_embsim_is_0_for_the_text_itself_and_falls_with_damage():
    real, other = scenes(1000).train.sentences[:500], scenes(1000).train.sentences[500:]
    shuffled = [tuple(random.Random(i).sample(s, len(s))) for i, s in enumerate(other)]
    same, alike, broken = (
        scores("embsim", each, real)["embsim"] for each in (real[::-1], other, shuffled)
    )
    assert same == pytest.approx(0, abs=1e-12)
    assert broken + 0.05 < alike < 0


def test_unique_ngrams_are_counted_for_each_sample():
    found = scores("unique-ngrams", sentences("a b a b", "a b c"))
    assert found == {"unique-1": 1.5, "unique-2": 1.5, "unique-3": 1.5, "unique-4": 0.5}
