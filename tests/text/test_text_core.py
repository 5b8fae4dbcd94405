"""The text core against plain definitions and NLTK."""

import doctest
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk import edit_distance, ngrams
from rapidfuzz.distance import Levenshtein

import textgen_bench.text
from textgen_bench.text import (
    CountModel,
    NearestTexts,
    NgramIndex,
    Numbering,
    Tokens,
    sort_together,
)

TEXTS = st.lists(st.lists(st.sampled_from("abcd"), max_size=9).map(tuple), min_size=1, max_size=7)


@pytest.mark.parametrize("largest", [5, 2**40, 2**62])
def test_keys_of_any_width_are_sorted_with_their_places(largest):
    rng = np.random.default_rng(0)
    keys, places = rng.choice(rng.integers(largest, size=40), 500), rng.integers(2**24, size=500)
    found = sort_together(keys, places, 2**24)
    assert list(zip(*found, strict=True)) == sorted(zip(keys, places, strict=True))


@given(TEXTS, TEXTS, st.booleans())
def test_equal_ngrams_get_equal_ids_and_their_counts(real, samples, padded):
    index = NgramIndex(Tokens.of(real), padded=padded)
    for order, found in enumerate(index.find(index.encode(samples), 4), 1):
        ending = [g for s in real + samples for g in ngrams(s, order, pad_left=True)]
        ending = [g if padded or g[0] else None for g in ending]
        ids = [*index.ids(order), *found]
        assert len({*zip(ending, ids, strict=True)}) == len({*ending}) == len({*ids})
        assert [i < 0 for i in ids] == [g is None for g in ending]
        counts = Counter(filter(None, ending[: len(ids) - len(found)]))
        assert index.counts(order, np.array(ids, int)).tolist() == [counts[g] for g in ending]
        assert index.distinct(order) == len(counts) / max(1, counts.total())


@given(TEXTS, TEXTS, TEXTS, st.booleans())
def test_a_numbering_agrees_with_real_text_whatever_samples_came_before(real, old, new, padded):
    numbering = Numbering(real)
    numbering.samples(old)
    for order in range(1, 5):
        pads = ("^",) * (order - 1) * padded, ("$",) * padded
        texts = [list(ngrams((*pads[0], *text, *pads[1]), order)) for text in real + new[::-1]]
        sides = numbering.real(real), numbering.samples(new).select(slice(None, None, -1))
        found = [side.ngrams(order, padded=padded) for side in sides]
        ids, grams = [i for side in found for i in side.words], [g for t in texts for g in t]
        assert len({*zip(grams, ids, strict=True)}) == len({*grams}) == len({*ids})
        earlier = [text[:i].count(gram) for text in texts for i, gram in enumerate(text)]
        assert [times for side in found for times in side.earlier] == earlier
        holding = [sum(gram in text for text in texts[: len(real)]) for gram in grams]
        assert found[0].holders().take(np.array(ids, int), mode="clip").tolist() == holding


def test_a_token_may_be_respelled_as_none_or_several():
    tokens = Tokens.of([("a-b", "-"), ("-",), ("b",)]).respelled(lambda t: t.strip("-")[::2])
    assert [tokens.vocabulary[word] for word in tokens.words] == ["a", "b", "b"]
    assert tokens.lengths.tolist() == [2, 0, 1]


def chances(fitted, text, size):
    """Interpolated trigrams with absolute discounting, written out."""
    seen = [g for s in fitted for g in ngrams(["^", "^", *s, "$"], 3)]
    for gram in ngrams(["^", "^", *text, "$"], 3):
        chance = 1 / size
        for start in (2, 1, 0):
            if after := Counter(g[2] for g in seen if g[start:2] == gram[start:2]):
                chance = (
                    max(after[gram[2]] - 0.75, 0) + 0.75 * len(after) * chance
                ) / after.total()
        yield chance


@given(TEXTS, TEXTS)
def test_the_count_model_reads_no_text_with_its_own_counts(real, samples):
    model = CountModel(Tokens.of(real).with_end_marks(), 3, vocabulary_size=9)
    *_, new = model.read(model.index.encode(samples).with_end_marks())
    assert new.chance == pytest.approx([c for s in samples for c in chances(real, s, 9)])
    *_, own = model.read()
    apart = [c for i, s in enumerate(real) for c in chances(real[:i] + real[i + 1 :], s, 9)]
    assert own.chance == pytest.approx(apart)


def similarity(first, second):
    return 1 - edit_distance(first, second) / max(len(first), len(second), 1)


@settings(max_examples=200)
@given(TEXTS, TEXTS)
def test_the_nearest_text_is_that_of_a_full_search_with_nltk(samples, real):
    found = NearestTexts(real).find(samples)
    for sample, value, place in zip(samples, *found, strict=True):
        best = max(similarity(sample, text) for text in real)
        assert value == pytest.approx(best * (best >= 0.75))
        assert similarity(sample, real[place]) == best if value else place == -1


@given(st.lists(st.text("abc", min_size=3, max_size=9).map(tuple), min_size=2, max_size=9))
def test_a_text_left_out_is_near_only_to_the_others(real):
    apart = [NearestTexts(real[:i] + real[i + 1 :]).find([s])[0][0] for i, s in enumerate(real)]
    assert NearestTexts(real).find(real, leave_out=True).similarity.tolist() == apart


@pytest.mark.parametrize("words", [12, 2000])
@pytest.mark.parametrize("template", [0, 40])
def test_texts_of_any_length_are_searched_exactly(words, template):
    rng, vocabulary = random.Random(0), [f"w{i}" for i in range(words)]
    opening = rng.choices(vocabulary, k=template)
    real = [(*opening, *rng.choices(vocabulary, k=rng.randint(2, 120))) for _ in range(80)]

    def edited(text):
        text = list(text)
        # Evenly spread edits break the most pairs.
        for place in np.linspace(len(text) - 1, 0, int(rng.uniform(0.15, 0.45) * len(text))):
            text[int(place) : int(place) + rng.choice([0, 1, 1])] = ["x"] * rng.choice([0, 1, 1])
        return tuple(text)

    samples = [edited(text) for text in real * 2]
    best = np.array([max(Levenshtein.normalized_similarity(s, r) for r in real) for s in samples])
    assert 0 < np.mean(best >= 0.75) < 1
    assert NearestTexts(real).find(samples).similarity == pytest.approx(best * (best >= 0.75))


@pytest.mark.parametrize(
    "name", ["Tokens", "NgramIndex", "Numbering", "NearestTexts", "Classifier", "RarePhrases"]
)
def test_the_examples_run(name):
    example, *_ = doctest.DocTestFinder().find(getattr(textgen_bench.text, name), name)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried and not failed
