"""With one seed, a main score has an interval over the samples or the test items."""

import numpy as np
import pytest

import textgen_bench as tgb
from support import build, evaluation_of, fitted, scenes


@pytest.mark.parametrize(
    ("model", "dataset", "metrics", "score", "over"),
    [
        ("ngram", "scenes[size=200]", "realism", "realism", "samples"),
        ("ngram", "scenes[size=200]", "dataset-target", "target-distance", "samples"),
        ("ngram", "scenes[size=200]", "ppl", "ppl/valid", "test items"),
        ("ngram", "scenes[size=200]", "completion", "completion-accuracy", "test items"),
        ("ngram", "arithmetic[size=200]", "oracle-nll", "grammatical", "samples"),
        ("ngram", "arithmetic[size=200]", "oracle-nll", "oracle-nll", "samples"),
        ("ngram", "arithmetic[size=200]", "test-nll", "test-nll", "test items"),
        ("nearest", "scenes-pairs[size=200]", "corpus-bleu", "corpus-bleu-2/map", "test items"),
    ],
)
def test_a_row_of_one_seed_is_ranked_with_an_interval(
    tmp_path, model, dataset, metrics, score, over
):
    grid = tgb.Grid(
        models=model, datasets=dataset, metrics=metrics, rank_by=score, protocol="texygen"
    )
    *_, row = tgb.run(grid, out=tmp_path, jobs=1, progress=False).rows
    assert (row.rank, row.ranked_by, row.interval_over[score]) == (1, score, over)
    assert row.intervals[score][0] < row.scores[score] < row.intervals[score][1]
    assert "leaves out training's variance" in tgb.render([row])
    assert tgb.leaderboard(tmp_path, rank_by=score)[-1] == row


@pytest.mark.parametrize(
    ("metric", "score"), [("reconstruction-bleu", "reconstruction-bleu-2"), ("latent", "kl")]
)
def test_an_autoencoders_scores_have_intervals(metric, score):
    found = build("metrics", metric).measure(tgb.Evaluation(model=fitted("vae"), corpus=scenes()))
    assert found.intervals[score][0] < found.scores[score] < found.intervals[score][1]


def test_the_interval_of_target_distance_is_about_as_wide_as_draws_differ():
    model, metric = fitted("ngram", order=2), build("metrics", "dataset-target")
    draws = (map(tgb.tokenise, model.sample(200, seed, tgb.Decoding())) for seed in range(30))
    found = [metric.measure(evaluation_of([*each], scenes())) for each in draws]
    spread = np.std([each.scores["target-distance"] for each in found], ddof=1)
    widths = [np.ptp(each.intervals["target-distance"]) for each in found]
    assert np.mean(widths) == pytest.approx(2 * 1.96 * spread, rel=0.35)
