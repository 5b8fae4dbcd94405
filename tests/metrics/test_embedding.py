import numpy as np
import pytest
from scipy.linalg import sqrtm
from scipy.special import beta
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from support import SENTENCES, build, downloads, scenes, sentences
from textgen_bench import Evaluation, NotApplicableError
from textgen_bench._plugins import choices
from tgbench_metrics.judges.embedding import (
    frechet,
    frontier_area,
    mauve,
    reduced,
    share_inside,
    vendi,
)
from tgbench_metrics.judges.meaning import meaning
from tgbench_metrics.pretrained.encoder import Encoder

AGAINST_REAL = ["meaning", "mauve", "frechet-distance", "precision", "recall"]


def peer(name):
    return pytest.importorskip(name, reason="needs the peers extra")


def measured(metric, samples, real=()):
    pytest.importorskip("sentence_transformers", reason="needs the embeddings extra")
    return build("metrics", metric).measure(Evaluation(samples=samples, real=real))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_frechet_distance_equals_the_formula_with_a_matrix_root(rng):
    a, b = rng.normal(size=(200, 5)), rng.normal(1, 2, size=(150, 5)) @ rng.normal(size=(5, 5))
    p, q = np.cov(a.T), np.cov(b.T)
    expected = np.sum((a.mean(0) - b.mean(0)) ** 2) + np.trace(p + q - 2 * sqrtm(p @ q).real)
    assert frechet(a, b) == pytest.approx(expected)


def test_frechet_distance_with_fewer_sentences_than_dimensions(rng):
    points = rng.normal(size=(5, 40))
    assert frechet(points, points + 2) == pytest.approx(4 * 40)


def test_the_frontier_has_its_closed_forms():
    assert frontier_area(np.array([0.3, 0.7]), np.array([0.3, 0.7])) == pytest.approx(1)
    # With no overlap the curve is ((1 - w) ** 5, w ** 5).
    assert frontier_area(np.array([1.0, 0]), np.array([0, 1.0])) == pytest.approx(
        5 * beta(5, 6), rel=1e-3
    )


def test_mauve_falls_as_two_clouds_part(rng):
    values = [mauve(rng.normal(size=(300, 8)), rng.normal(s, size=(300, 8))) for s in (0, 0.5, 9)]
    assert values[0] > 0.85 > values[1] > 0.05 > values[2]


def test_mauve_is_near_that_of_the_authors_package(rng):
    a, b = rng.normal(size=(500, 8)), rng.normal(0.3, size=(500, 8))
    compute = peer("mauve").compute_mauve
    theirs = np.mean([compute(a, b, seed=seed, kmeans_num_redo=1).mauve for seed in range(5)])
    assert 0.2 < theirs < 0.8
    assert mauve(a, b) == pytest.approx(theirs, abs=0.05)


def test_precision_and_recall_equal_the_authors_method(rng):
    """Le Bronnec et al. call the functions of the package prdc, after this PCA."""
    scales = 0.8 ** np.arange(20)
    own, real = rng.normal(0.8, 0.6, (200, 20)) * scales, rng.normal(size=(200, 20)) * scales
    points = PCA(0.9, svd_solver="full").fit_transform(normalize(np.vstack([own, real])))
    theirs = peer("prdc").compute_prdc(points[200:], points[:200], nearest_k=4)
    own, real = reduced(own, real)
    assert share_inside(own, real, 4) == theirs["precision"] < 1
    assert share_inside(real, own, 4) == theirs["recall"] < 0.8


def test_vendi_counts_unrelated_texts_and_equals_the_authors_package(rng):
    assert vendi(np.ones((30, 5))) == pytest.approx(1)
    assert vendi(np.repeat(np.eye(7), 3, axis=0)) == pytest.approx(7)
    points = rng.normal(1, size=(60, 10))
    assert vendi(points) == pytest.approx(peer("vendi_score.vendi").score_dual(points))


@pytest.mark.filterwarnings("error")
def test_two_sets_of_one_same_text_are_alike():
    same = np.ones((40, 6))
    assert mauve(same, same) == pytest.approx(1)
    assert share_inside(*reduced(same, same), 4) == 1
    assert meaning(same, same) == (1, (1, 1))


@pytest.mark.parametrize("gap", [0, 0.5, 1, 3, 6, 12])
def test_meaning_has_its_closed_form_for_two_gaussians(rng, gap):
    own, other = rng.normal(size=(2, 2000, 4))
    own[:, 0] += gap
    value, (low, high) = meaning(own, other)
    assert value == pytest.approx(1 / (1 + gap**2), rel=0.1)
    assert low <= 1 / (1 + gap**2) <= high


def test_meaning_is_near_1_for_two_draws_that_arrive_sorted_and_are_few_and_wide(rng):
    draws = rng.normal(size=(10, 2, 150, 100)) * 0.9 ** np.arange(100)
    values = [meaning(*(normalize(s[s[:, 0].argsort()]) for s in sides))[0] for sides in draws]
    assert min(values) > 0.85
    assert np.mean(values) > 0.96


def test_without_the_extra_the_remedy_is_named(tgbench, corpus_file, monkeypatch):
    monkeypatch.setattr(choices, "find_spec", lambda _: None)
    result = tgbench("score", corpus_file, "--dataset", "scenes", "--metrics", "mauve")
    assert result.refused("[embeddings]")


@downloads
def test_a_pretrained_encoder_sees_a_missing_topic():
    texts = scenes(2000).train.sentences
    real, fresh, rest = texts[:100], texts[100:200], texts[200:]
    narrow = [words for words in rest if "kitchen" in words][:100]
    broad, one_topic = (
        {name: measured(name, side, real).scores[name] for name in [*AGAINST_REAL, "vendi"]}
        for side in (fresh, narrow)
    )
    assert broad["meaning"] > 0.9 > 0.3 > one_topic["meaning"] > 0.001
    assert broad["frechet-distance"] < one_topic["frechet-distance"] - 0.1
    for name in ("mauve", "recall", "vendi"):
        assert broad[name] > one_topic[name] + 0.1
    assert one_topic["precision"] > one_topic["recall"]


@downloads
def test_texts_that_differ_only_after_600_words_are_told_apart():
    opening = "it was a long and quiet day by the sea " * 60
    own, real = (
        sentences(*(opening + f"{ending} {number}. " * 20 for number in range(2)))
        for ending in ("The cat slept on mat", "Interest rates rose by")
    )
    assert measured("mauve", own * 10, real * 10).scores["mauve"] < 0.01


@downloads
def test_each_text_is_embedded_once_as_written_for_all_metrics(monkeypatch):
    seen, read = [], Encoder._read_batch
    monkeypatch.setattr(Encoder, "_read_batch", lambda m, t: seen.extend(t) or read(m, t))
    texts = ["", *(f"Once, {text}" for text in SENTENCES[:39])]
    for name in [*AGAINST_REAL, "vendi"]:
        measured(name, sentences(*texts[:20]), sentences(*texts[20:]))
    assert sorted(seen) == sorted(texts)
    with pytest.raises(NotApplicableError, match="20 samples"):
        measured("meaning", sentences(*texts[:19]), sentences(*texts[20:]))


@downloads
def test_mauve_says_on_how_few_texts_it_rests():
    count, warning = measured("mauve", sentences(*SENTENCES[:39]), sentences(*SENTENCES[:20])).notes
    assert "20 texts a side, of 39 samples" in count
    assert "mauve means little on 20 texts" in warning


@downloads
def test_words_that_the_encoder_does_not_know_draw_a_note():
    assert not measured("vendi", sentences(*SENTENCES[:3])).notes
    (note,) = measured("vendi", sentences("她喜欢喝咖啡", "我们坐火车")).notes
    assert "does not know" in note
