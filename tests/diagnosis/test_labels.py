import random

import pytest

import textgen_bench as tgb
from diagnosis.support_requests import requests, with_wrong_labels, write_table

pytestmark = pytest.mark.usefixtures("unscored")
REAL, FRESH = requests(500, 0), requests(400, 1)


def about_labels(samples, real=REAL):
    return [f for f in tgb.diagnose(samples, references=real).findings if f.kind == "labels"]


@pytest.mark.parametrize("count", [20, 300])
def test_real_text_draws_no_finding_though_some_classes_are_rare(count):
    rng = random.Random(0)
    rows = [row for row in requests(3000, 2, 40) if rng.random() < 1 / (1 + int(row[1][1:]))]
    for _ in range(4):
        rng.shuffle(rows)
        assert not about_labels(rows[:count], rows[count:])


def test_missing_classes_are_named_even_by_few_samples():
    samples = [row for row in requests(200, 1, 35) if int(row[1][1:]) >= 12]
    (finding,) = about_labels(samples, requests(700, 0, 35))
    assert "lack 12 of the 35 classes" in finding.summary
    assert all(f"'c{number}'" in finding.summary for number in range(12))


def test_an_unknown_class_is_named_with_its_rows():
    (finding,) = about_labels([*FRESH, (FRESH[0][0] + " too", "c 1")])
    assert "unknown class" in finding.summary and "'c 1' (1)" in finding.summary
    assert finding.samples == [401]


def test_a_skew_is_named_and_blames_no_row():
    (finding,) = about_labels(FRESH + [row for row in requests(1600, 2) if row[1] == "c3"])
    assert finding.summary.startswith("The classes are skewed, in samples against real texts: 'c3'")
    assert finding.samples == []


def test_planted_wrong_labels_are_listed_with_the_right_ones():
    noisy, wrong = with_wrong_labels(FRESH, 10)
    found = tgb.diagnose(noisy, references=REAL)
    listed = {row.sample for row in found.mislabelled}
    assert len(listed & wrong) >= 0.9 * max(len(listed), len(wrong))
    assert [(f.kind, set(f.samples)) for f in found.findings] == [("labels", listed)]
    for row in found.mislabelled:
        assert row.label == noisy[row.sample - 1][1]
        assert row.sample not in wrong or row.likely == FRESH[row.sample - 1][1]


def test_a_class_that_is_wrong_throughout_shows_against_real_text():
    swapped = [(text, {"c0": "c1", "c1": "c0"}.get(label, label)) for text, label in FRESH[:100]]
    listed = tgb.diagnose(swapped, references=REAL).mislabelled
    assert {row.label for row in listed} == {"c0", "c1"}


def test_every_way_to_give_labels_agrees(tmp_path):
    noisy = with_wrong_labels(FRESH[:150], 5)[0]
    write_table(samples := tmp_path / "s.csv", noisy)
    write_table(real := tmp_path / "r.csv", REAL)
    texts, labels = zip(*noisy, strict=True)
    found = [
        tgb.diagnose(noisy, references=REAL),
        tgb.diagnose(texts, labels=labels, dataset=REAL),
        tgb.diagnose(samples, references=real, labels="intent"),
        tgb.diagnose(samples, dataset=real, labels="intent"),
    ]
    assert len({tuple((m.label, m.likely) for m in each.mislabelled) for each in found}) == 1
    assert found[0].mislabelled


def test_labels_that_cannot_be_checked_are_refused():
    with pytest.raises(tgb.InputError, match="real text has none"):
        tgb.diagnose(FRESH, references=[text for text, _ in REAL])
    with pytest.raises(tgb.InputError, match="column of classes"):
        tgb.diagnose(FRESH, references=[(f"text {n}", n) for n in range(1001)])


def test_a_few_labelled_rows_get_a_report():
    assert "1 sample against 2 real texts" in str(tgb.diagnose(FRESH[:1], references=REAL[:2]))
    (finding,) = about_labels([(text, "other") for text, _ in FRESH[:50]])
    assert finding.summary.startswith("100% of samples have an unknown class")
