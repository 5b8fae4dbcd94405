"""The public statistics, against SciPy and against what repeated samples really do."""

import subprocess
import sys

import numpy as np
import pytest
import scipy.stats

from textgen_bench import stats


def test_a_mean_has_students_interval():
    values = [0.3, 0.9, 0.4, 0.7]
    theirs = scipy.stats.ttest_1samp(values, 0).confidence_interval()
    assert stats.mean_interval(values) == pytest.approx(tuple(theirs))
    assert stats.standard_error(values) == pytest.approx(scipy.stats.sem(values))
    assert stats.mean_interval([0.3]) is None
    assert stats.standard_error([0.1] * 7) == 0


def test_a_mean_per_token_is_covered_as_often_as_promised():
    rng = np.random.default_rng(0)
    covered = 0
    for _ in range(1000):
        sizes = rng.integers(1, 30, 100).astype(float)
        low, high = stats.mean_interval(sizes * rng.normal(3, 1, 100), sizes)
        covered += low <= 3 <= high
    assert 930 <= covered <= 970


def test_limits_cut_an_interval_but_never_leave_its_value_out():
    assert stats.error_interval(0.9, 0.1, limits=(0, 1)) == pytest.approx((0.704004, 1))
    assert stats.error_interval(-0.1, 0.01, limits=(0, 1))[0] == -0.1
    assert stats.percentile_interval(200, np.arange(101)) == pytest.approx((2.5, 200))


def test_the_bootstrap_and_its_stand_in_agree_with_the_formula():
    values = np.random.default_rng(0).normal(size=400)
    formula = pytest.approx(stats.mean_interval(values), abs=0.015)
    means = [counts @ values / 400 for counts in stats.resample_counts(400)]
    assert stats.percentile_interval(values.mean(), means) == formula
    drawn = stats.redraw(
        {"up": stats.Statistic.of_mean(values), "down": stats.Statistic.of_mean(-values)}
    )
    assert stats.percentile_interval(drawn["up"][0], drawn["up"]) == formula
    assert drawn["down"] == pytest.approx(-drawn["up"], abs=1e-6)


def test_it_loads_neither_torch_nor_scipy():
    code = (
        "from textgen_bench.stats import *; import sys; print({'torch', 'scipy'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
