"""Ranges of ranks hold the truth, and noise can only widen them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from stats.rank_simulation import simulate
from textgen_bench.stats._differences import runs_needed
from textgen_bench.stats._ranks import Rival, beats, rank_ranges

rivals = st.lists(
    st.builds(Rival, st.floats(0, 30), st.floats(0, 2), st.sampled_from([0, 1, 2, 3, 5, 20])),
    min_size=2,
    max_size=8,
)


@pytest.mark.parametrize("gap", [0.001, 3])
def test_ranges_hold_the_true_rank_with_unequal_variances_and_seeds(gap):
    hits, widths, _ = simulate(10, gap, 3, (1, 2, 3, 5, 10), boards=300)
    assert hits.mean(axis=0).min() >= 0.95
    # Ranges of every rank would hold it too.
    assert gap < 1 or widths.mean() < 4


@settings(max_examples=200)
@given(rivals, st.floats(0, 5))
def test_more_noise_in_one_row_narrows_no_range(before, more):
    after = [before[0]._replace(squared_error=before[0].squared_error + more), *before[1:]]
    for place, (old, new) in enumerate(
        zip(*map(rank_ranges, map(beats, (before, after))), strict=True)
    ):
        assert new[0] <= old[0] <= 1 + sum(r.cost < before[place].cost for r in before) <= old[1]
        assert old[1] <= new[1]


def test_known_errors_give_holms_test():
    def apart(errors_away, others):
        far = [Rival(100.0 * n, 0) for n in range(1, 1 + others)]
        return beats([Rival(0, 1), Rival(errors_away, 0), *far])[0, 1]

    assert apart(1.97, 0) and not apart(1.95, 0)
    # Rows that are plainly worse cost nothing, and nine close rivals cost a factor of nine.
    assert apart(1.97, 5)
    edge = stats.norm.isf(0.025 / 9)
    for gap, is_apart in ((edge + 0.01, True), (edge - 0.01, False)):
        assert beats([Rival(0, 1), *[Rival(gap, 0)] * 9])[0, 1] == is_apart


@pytest.mark.parametrize(("effect", "runs"), [(0.2, 394), (0.5, 64), (0.8, 26), (1, 17), (2, 6)])
def test_runs_needed_give_a_t_test_its_power(effect, runs):
    def power(n):
        return stats.nct.sf(stats.t.isf(0.025, 2 * n - 2), 2 * n - 2, effect * np.sqrt(n / 2))

    assert power(runs - 1) < 0.8 <= power(runs)
    assert runs - 1 <= runs_needed(effect, [1, 1]) <= runs


def test_no_number_of_runs_sees_past_a_fixed_error():
    assert runs_needed(1, [1], fixed=0.2) is None
