import csv
import random
import shutil
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import textgen_bench as tgb
from support import skip_without, write
from textgen_bench._commands import diagnose

WORDS = [f"{a}{b}{c}" for a in "bdfglmnprst" for b in "aeiou" for c in ("n", "ck", "ll", "sh")]


def texts(count, seed):
    rng = random.Random(seed)
    return [
        " ".join(rng.choices(WORDS, k=rng.randint(3, 14))).capitalize() + "." for _ in range(count)
    ]


REAL, FRESH = texts(150, 0), texts(100, 1)


@pytest.fixture
def unscored(monkeypatch):
    """Scoring takes most of the time, and one test of it is enough."""
    monkeypatch.setattr(diagnose, "_scores", lambda *_: [])


@pytest.fixture
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if program is None:
        skip_without("Chromium", "put `chromium` or `google-chrome` on the PATH")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--no-first-run"]
        yield playwright.chromium.launch(executable_path=program, args=quiet)


def test_the_json_is_as_promised_and_its_scores_are_those_of_score(tgbench, tmp_path):
    write(tmp_path / "mine.txt", FRESH[:60] + [f"Sure! Here is {text}" for text in FRESH[60:]])
    write(tmp_path / "real.txt", REAL)
    found = tgbench("diagnose", "mine.txt", "--references", "real.txt", "--json").json
    assert (found["file"], found["leaks"]) == ("mine.txt", [])
    assert found["findings"] == [
        {
            "kind": "overused",
            "summary": "40% of samples start with 'sure ! here is'; no real text does.",
            "share": 0.4,
            "samples": list(range(61, 101)),
        }
    ]
    (scored,) = tgb.score("mine.txt", references="real.txt", metrics="self-bleu")
    assert found["scores"]["self-bleu-4"] == scored.scores["self-bleu-4"]


def test_every_copy_from_a_corpus_is_a_leak_whichever_split_it_fell_in(unscored, tgbench, tmp_path):
    write(tmp_path / "corpus.txt", ["", *REAL])
    write(tmp_path / "mine.txt", [*FRESH, "", *REAL[:15], *REAL[15:]])
    found = tgbench("diagnose", "mine.txt", "--dataset", "corpus.txt", "--json").json
    assert sorted(found["leaks"], key=lambda leak: leak["sample"]) == [
        {"sample": 102 + i, "record": 2 + i, "kind": "passage", "words": len(text.split())}
        for i, text in enumerate(REAL)
    ]
    assert (found["leak_rate"], found["real_leak_rate"]) == (150 / 251, 0)


def test_a_leak_from_a_folder_of_tables_names_the_file_and_its_line(unscored, tgbench, tmp_path):
    (tmp_path / "data").mkdir()
    secret = "the spare key is under the third pot by the shed"
    for name, rows in {"train": REAL, "test": ["one\nor two lines", f"Mind: {secret}!"]}.items():
        with (tmp_path / "data" / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([["id", "text"], *enumerate(rows)])
    write(tmp_path / "mine.txt", [FRESH[0], f"{FRESH[1]} </s> {secret} {FRESH[2]}"])
    arguments = ("diagnose", "mine.txt", "--dataset", "data:text")
    leak = {"sample": 2, "record": 4, "kind": "passage", "words": 11, "file": "data/test.csv"}
    assert tgbench(*arguments, "--json").json["leaks"] == [leak]
    assert "line 2, 11 words of record 4 in data/test.csv: " in tgbench(*arguments).out


def test_the_sources_of_pairs_can_leak_too(unscored):
    pairs = [tgb.Pair(source, target) for source, target in zip(REAL, FRESH, strict=False)]
    (leak,) = tgb.diagnose(["new", REAL[7]], dataset=tgb.Texts(train=pairs)).leaks
    assert (leak.sample, leak.record) == (2, 8)


def test_sources_in_a_file_of_their_own_are_no_model_of_style(unscored, tmp_path):
    sources = write(tmp_path / "in.txt", [f"Translate: {text}" for text in REAL])
    targets = write(tmp_path / "out.txt", texts(150, 2))
    found = tgb.diagnose([*FRESH, f"translate {REAL[7]}"], dataset=f"{sources}+{targets}")
    assert not found.findings
    assert [(leak.record, leak.file) for leak in found.leaks] == [(8, str(sources))]


def test_blank_lines_are_no_fault_if_real_text_has_as_many(unscored):
    samples, real = ([line for text in side for line in ("", text)] for side in (FRESH, REAL))
    assert not tgb.diagnose(samples, references=real).findings
    (finding,) = tgb.diagnose(samples, references=REAL).findings
    assert finding.summary == "50% of samples have no text at all; no real text does."


def test_a_series_is_read_as_a_list_is_and_prints_well(unscored):
    samples = [None, *REAL[:30], *FRESH]
    found = tgb.diagnose(pd.Series(samples, index=range(500, 631)), dataset=pd.Series(REAL))
    assert found == tgb.diagnose(["", *samples[1:]], references=REAL)
    assert found.findings[0].samples == list(range(2, 32))
    assert "1. [copying] 23% of samples repeat a real text word for word" in repr(found)
    assert "30 of 131 samples (23%)" in str(found)
    assert max(map(len, found.to_text(80).splitlines())) <= 80


@pytest.mark.parametrize(
    "samples", [["a"], ["...", "!"], ["</s>"], ["a " * 9000] * 3, ["\x1b[2J"] * 200]
)
@pytest.mark.parametrize("real", [["a"], ["?"], REAL])
def test_odd_texts_get_a_report(unscored, samples, real):
    report = str(tgb.diagnose(samples, references=real))
    assert "Leaks: " in report and "\x1b" not in report


def test_a_stored_model_is_diagnosed_by_its_samples(unscored, tgbench, tmp_path):
    write(tmp_path / "corpus.txt", REAL)
    grid = tgb.Grid(models=["copy"], datasets=["corpus.txt"], metrics="distinct")
    assert not tgb.run(grid, out="mine", jobs=1, progress=False).failures
    found = tgbench("diagnose", "copy/corpus.txt", "--out", "mine", "--json").json
    assert (found["findings"][0]["kind"], found["leak_rate"]) == ("copying", 1)
    with_file = tgb.diagnose("copy", out="mine", dataset="corpus.txt")
    words = {leak["sample"]: leak["words"] for leak in found["leaks"]}
    assert {leak.sample: leak.words for leak in with_file.leaks} == words
    assert all(len(REAL[leak.record - 1].split()) == leak.words for leak in with_file.leaks)
    assert tgbench("diagnose", "lstm/coco", "--out", "mine").refused("No such file", "stored model")


def test_bad_usage_is_refused(tgbench, corpus_file):
    assert tgbench("diagnose", corpus_file).refused("--dataset or --references")
    assert tgbench("diagnose", "gone.txt", "--references", corpus_file).refused("gone.txt")
    both = ("--references", corpus_file, "--dataset", corpus_file)
    assert tgbench("diagnose", corpus_file, *both).refused("either")
    assert tgbench("diagnose", corpus_file, *both[:2], "--html", corpus_file).refused("no page")


def test_the_page_stands_alone_and_keeps_text_as_text(unscored, tgbench, tmp_path, browser):
    attack = '<img src="x" onerror="document.title=1"></p><script>document.title=1</script>'
    write(tmp_path / "<b>mine.txt", [f"{attack} {text}" for text in REAL[:40]] + FRESH)
    write(tmp_path / "real.txt", [f"{REAL[0]} {attack} {'x' * 300}", *REAL[1:]])
    assert (
        tgbench("diagnose", "<b>mine.txt", "--references", "real.txt", "--html", "d.html").status
        == 0
    )

    page, asked = browser.new_page(viewport={"width": 360, "height": 700}), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(address := Path("d.html").resolve().as_uri())
    assert [url for url in asked if not url.startswith("data:")] == [address]
    assert page.locator("script, b").count() == 0
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 2
    assert "<b>mine.txt" in page.title() and attack in page.locator(".suspect").first.inner_text()
    ours, theirs = (page.locator(".suspect").first.locator(".text").nth(i) for i in (0, 1))
    assert ours.locator("mark").all_inner_texts() == theirs.locator("mark").all_inner_texts() != []
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.close()
