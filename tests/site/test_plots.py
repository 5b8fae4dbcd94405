import random
from itertools import combinations
from xml.etree import ElementTree

import pytest

from support import record
from textgen_bench._site.curves import sweep_plots
from textgen_bench._site.labels import Box, placed
from textgen_bench._site.layout import boards_of
from textgen_bench._site.outliers import outliers
from textgen_bench._site.trade_offs import trade_off_plots


def at(model, variety, **qualities):
    scores = {"self-bleu-4": variety, "bleu-4/test": 0.3, **qualities}
    better = dict.fromkeys(scores, "higher") | {"self-bleu-4": "lower"}
    return record(model, 0, scores=scores, better=better)


def test_quality_is_plotted_first_with_real_text_and_the_rows_that_have_it():
    records = [at("real-text", 0.5, quality=0.8), at("a", 0.4, quality=0.6), at("b", 0.3)]
    plots = trade_off_plots(records)
    assert [*plots] == ["trade-off-quality.svg", "trade-off.svg"]
    quality, bleu = plots.values()
    assert [(each.label, each.points) for each in quality.series] == [("a", [(0.4, 0.6)])]
    assert (quality.real_text, len(bleu.series)) == ((0.5, 0.8), 2)


def test_an_outlier_is_named_and_does_not_stretch_the_axes():
    records = [at(f"m{n}", 0.5 + n / 100, quality=0.6 + n / 100) for n in range(6)]
    plot = trade_off_plots([*records, at("far", 1, quality=0.01)])["trade-off-quality.svg"]
    texts = [node.text for node in ElementTree.fromstring(plot.svg()).findall(".//{*}text")]
    ticks = [float(text) for text in texts if text[0].isdigit()]
    assert 0.48 < min(ticks) < max(ticks) < 0.67
    assert "far, off the scale at (1, 0.01)" in texts


@pytest.mark.parametrize(
    ("values", "real", "far"),
    [
        ([1, 2, 3, 4, 5, 6], [], set()),
        ([1, 2, 3, 40], [], {3}),
        ([1, 2, 40], [], set()),
        ([1, 2, 3, 40], [39], set()),
        ([5, 5, 5, 5], [], set()),
        ([-90, *range(10), 90], [], {0, 11}),
        ([*range(10), 90, 91], [], {10, 11}),
    ],
)
def test_which_points_are_outliers(values, real, far):
    assert outliers([[(0, y)] for y in values], [(0, y) for y in real]) == far


def test_labels_of_a_crowd_are_apart_and_those_with_no_room_are_left_out():
    noise = random.Random(0)
    points = [(noise.gauss(200, 25), noise.gauss(150, 20)) for _ in range(20)]
    boxes = placed(points, [(70, 11)] * 19 + [(500, 11)], Box(0, 0, 400, 300))
    assert boxes.pop() is None
    assert all(0 <= b.left < b.right <= 400 and 0 <= b.bottom < b.top <= 300 for b in boxes)
    for a, b in combinations(boxes, 2):
        assert a.right <= b.left or b.right <= a.left or a.top <= b.bottom or b.top <= a.bottom
    assert not any(b.left < x < b.right and b.bottom < y < b.top for b in boxes for x, y in points)


def variant(label, steps, distance, seed=0, **options):
    scores = {"target-distance": distance, "ppl/valid": 100 / steps}
    return record(label, 0, seed=seed, options={"steps": steps, "size": 4} | options, scores=scores)


SWEEP = [
    variant("m[steps=2]", 2, 0.5),
    variant("m[steps=32]", 32, 0.1),
    variant("m", 8, 0.2),
    variant("m", 8, 0.4, seed=1),
    variant("m[size=9,steps=4]", 4, 0.9, size=9),
    variant("m[steps=4] (temperature 0.5)", 4, 0.9),
    variant("other[steps=4]", 4, 0.9),
]


def test_a_sweep_plots_rows_that_differ_in_one_option_alone(tmp_path):
    plots = sweep_plots(SWEEP, "ppl/valid")
    assert [*plots] == ["sweep-m-steps-target-distance.svg", "sweep-m-steps-ppl-valid.svg"]
    ranking, asked = plots.values()
    (series,) = ranking.series
    assert series.points == [(2, 0.5), (8, pytest.approx(0.3)), (32, 0.1)]
    assert series.spans[1] == pytest.approx((8, 0.3 - 1.2706, 0.3 + 1.2706), abs=1e-4)
    assert asked.series[0].points == [(2, 50), (8, 12.5), (32, 3.125)]
    assert ranking.logarithmic
    assert "target-distance (lower is better)" in ranking.svg()
    (board,) = boards_of({tmp_path / str(n): each for n, each in enumerate(SWEEP)})
    assert [*board.plots.values()] == [ranking]


def test_evenly_spaced_values_get_a_linear_axis():
    (plot,) = sweep_plots([variant(f"m[steps={n}]", n, 0.1) for n in (1, 2, 3, 4)]).values()
    assert not plot.logarithmic


def test_two_values_are_no_sweep():
    assert sweep_plots(SWEEP[1:]) == sweep_plots([]) == {}


def test_a_name_never_chooses_a_plots_path():
    (name,) = sweep_plots([variant(f"../..\\m[steps={n}]", n, 0.1) for n in (1, 2, 3)])
    assert name.removesuffix(".svg").replace("-", "").isalnum()
