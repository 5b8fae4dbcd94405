"""`texygen_coco.csv` holds the COCO scores that Zhu et al. 2018 published, and the exact values."""

import csv
from pathlib import Path

import pytest

from support import BLEU

with Path(__file__).with_name("texygen_coco.csv").open() as table:
    EXPECTED = {
        (row.pop("file"), row.pop("kind")): {name: float(value) for name, value in row.items()}
        for row in csv.DictReader(table)
    }

DISTANCES = {
    "mle.txt": 0.013,
    "maligan.txt": 0.072,
    "seq.txt": 0.073,
    "rank.txt": 0.140,
    "textgan.txt": 0.209,
    "leakgan.txt": 0.234,
}


def test_texygen_samples_give_the_published_scores(tgbench, texygen_samples):
    files = [str(texygen_samples / name) for name in DISTANCES]
    entries = tgbench("score", *files, "--dataset", "coco", "--metrics", BLEU, "--json").json
    assert [entry["file"] for entry in entries] == files
    for name, entry in zip(DISTANCES, entries, strict=True):
        scores = entry["scores"]
        assert scores.pop("target-distance") == pytest.approx(DISTANCES[name], abs=6e-4)
        assert scores == pytest.approx(EXPECTED[name, "exact"], abs=1e-6)
        assert scores == pytest.approx(EXPECTED[name, "published"], abs=0.0011)
        assert entry["flags"] == (["mode-collapse"] if name == "textgan.txt" else [])


@pytest.mark.slow
def test_the_real_text_row_of_coco(tgbench, real_data):
    arguments = "run --models ngram --datasets coco --metrics bleu,self-bleu --format json"
    rows = {row["model"]: row for row in tgbench(*arguments.split()).json}
    assert rows["real-text"]["scores"] == pytest.approx(EXPECTED["real-text", "exact"], abs=1e-6)
