"""With one seed, whatever ranks a board has an interval over the samples or the test items."""

import numpy as np
import pytest
from scipy import stats

import textgen_bench as tgb
from support import TOYS, build, evaluation_of, fitted, scenes, write
from textgen_bench._scoring.batch_means import batch_means_interval
from textgen_bench._store.disk import write_document
from textgen_bench._store.records import read_record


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
        ("ngram", "scenes[size=200]", "distinct", "distinct-2", "samples"),
        ("nearest", "scenes-pairs[size=200]", "corpus-bleu", "corpus-bleu-2/map", "test items"),
        ("nearest", "scenes-pairs[size=200]", "corpus-bleu", "corpus-bleu-1/map", "test items"),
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


def test_a_plugins_score_gets_an_interval_that_verify_checks(tmp_path):
    lines = [f"{'A' * (n % 7)} text of {n} words" for n in range(100)]
    how = {"dataset": "scenes[size=100]", "metrics": "capitals", "plugins": [TOYS]}
    *_, row = tgb.enter(write(tmp_path / "mine.txt", lines), name="mine", out=tmp_path, **how)
    assert (row.rank, row.interval_over["capitals"]) == (1, "samples")
    (path,) = tmp_path.glob("results/*/*/mine*/record.json")
    assert tgb.verify(path.parent, plugins=[TOYS], jobs=1).problems == []
    wider = {"intervals": {"capitals": (0, 1)}}
    write_document(path, read_record(path.parent).model_copy(update=wider))
    (problem,) = tgb.verify(path.parent, plugins=[TOYS], jobs=1).problems
    assert "capitals has another interval" in problem


def test_an_interval_from_batches_holds_the_truth_95_times_in_100():
    def mean_length(evaluation):
        return float(np.mean(list(map(len, evaluation.samples))))

    held = 0
    for lengths in np.random.default_rng(0).poisson(9, (400, 100)):
        evaluation = tgb.Evaluation(samples=[("a",) * length for length in lengths])
        low, high = batch_means_interval(lengths.mean(), evaluation, mean_length, None)
        held += low < 9 < high
    assert stats.binomtest(held, 400, 0.95).pvalue > 0.01


def test_the_interval_of_target_distance_is_about_as_wide_as_draws_differ():
    model, metric = fitted("ngram", order=2), build("metrics", "dataset-target")
    draws = (map(tgb.tokenise, model.sample(200, seed, tgb.Decoding())) for seed in range(30))
    found = [metric.measure(evaluation_of([*each], scenes())) for each in draws]
    spread = np.std([each.scores["target-distance"] for each in found], ddof=1)
    widths = [np.ptp(each.intervals["target-distance"]) for each in found]
    assert np.mean(widths) == pytest.approx(2 * 1.96 * spread, rel=0.35)
