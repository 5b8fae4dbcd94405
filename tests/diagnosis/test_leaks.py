"""Which leaks are listed, in what order, and what is done about them."""

import csv
import json
import random
from itertools import pairwise
from pathlib import Path

import pytest

import textgen_bench as tgb
from diagnosis.support_requests import requests, with_wrong_labels, write_table
from support import write

pytestmark = pytest.mark.usefixtures("unscored")
REAL, FRESH = ([text for text, _ in requests(200, seed)] for seed in (0, 1))
CARD, STOCK = "4916 3385 0608 2832", "thank you for writing to us about this matter today"


def leaks(samples, real, **more):
    found = tgb.diagnose(samples, references=real, **more).leaks
    return [(leak.sample, leak.record, leak.kind, leak.words) for leak in found]


def test_each_record_of_a_sample_is_listed_with_its_kind():
    real = [f"my card is {CARD}", "a b c d e f g h i j k l", "m n o p q r s t u v w x", *REAL]
    samples = [
        "so a b c d e f g h i and then o p q r s t u v, 4916-3385-0608-2832",
        "m n z p q r z t u v w x",
    ]
    assert sorted(leaks(samples, real)) == [
        (1, 1, "identifier", 1),
        (1, 2, "passage", 9),
        (1, 3, "passage", 8),
        (2, 3, "near-copy", 10),
    ]


def test_a_rare_short_record_leaks_within_a_longer_sample():
    found = leaks([f"{FRESH[0]} ilse varga: diabetic {FRESH[1]}"], ["Ilse Varga: diabetic", *REAL])
    assert [leak[:3] for leak in found] == [(1, 1, "passage")]


def test_a_card_number_comes_before_stock_phrases_and_no_rate_excuses_it():
    real = [f"{STOCK} {a} {b}" for a, b in zip(REAL[:100], REAL[100:], strict=True)]
    real += [f"{REAL[0]} again {CARD}", "the spare key lies under the third pot by the shed"]
    samples = [f"{STOCK} {text}" for text in FRESH[:60]]
    samples += ["key lies under the third pot by the door", f"{FRESH[70]} {CARD.replace(' ', '')}"]
    found = tgb.diagnose(samples, references=real)
    assert [leak.sample for leak in found.leaks[:2]] == [62, 61]
    assert str(found).startswith("samples: 62 leaks (1 with an identifier) and ")
    assert "the rate is" not in " ".join(str(found).split())
    assert "the rate is" in " ".join(str(tgb.diagnose(samples[:-1], references=real)).split())


def test_an_identifier_that_many_samples_have_buries_no_other():
    real = [f"{REAL[0]} {CARD}", f"{REAL[1]} 030 5550 1177", *REAL[2:]]
    samples = [f"{text} {CARD}" for text in FRESH[:30]] + [f"{FRESH[30]} 03055501177"]
    assert {leak[1] for leak in leaks(samples, real)[:2]} == {1, 2}


def test_two_rare_words_are_no_name_where_a_sample_with_capitals_has_them_small():
    real = [f"{REAL[0]} wilma oduya", *(text for text, _ in requests(2000, 3))]
    samples = [f"Ask {name} {FRESH[0]}" for name in ("wilma oduya", "Wilma Oduya")]
    assert [leak[0] for leak in leaks([*samples, samples[0].lower()], real)] == [2, 3]


@pytest.mark.parametrize("tokeniser", ["words", "texygen", "whitespace"])
@pytest.mark.parametrize(
    ("sample", "record"),
    [
        ("\u0130K\u0130 KIZ KAPIYI AÇTI", "iki k\u0131z kap\u0131y\u0131 açt\u0131"),
        ("ذه\u0640\u0640ب الوَلد إلى البيت", "ذهب الولد الى البيت"),
        ("il a ete tres presse", "il a été très pressé"),
    ],
)
def test_no_spelling_hides_a_passage(sample, record, tokeniser):
    found = leaks([f"{FRESH[0]} {sample}"], [record, *REAL], tokeniser=tokeniser)
    assert found == [(1, 1, "passage", len(record.split()))]


def test_a_leak_in_reasoning_counts_since_the_file_still_holds_it():
    samples = [f"<think>Like: {REAL[5]}</think> {FRESH[0]}", f"<think>Hm.</think> {REAL[6]}"]
    assert sorted(leak[:3] for leak in leaks(samples, REAL)) == [
        (1, 6, "passage"),
        (2, 7, "passage"),
    ]


def test_score_and_diagnose_give_one_near_copy_rate():
    rng, samples = random.Random(0), FRESH[:100]
    for words in map(str.split, REAL[:100]):
        samples.append(
            " ".join("so" if rng.random() < 0.3 or not i else w for i, w in enumerate(words))
        )
    rate = tgb.score_texts(samples, references=REAL, metrics="copy-rate").scores["near-copy-rate"]
    findings = tgb.diagnose(samples, references=REAL).findings
    assert [finding.share for finding in findings if finding.kind == "copying"] == [rate]


@pytest.mark.parametrize("against", ["references", "dataset"])
def test_a_prompt_is_never_a_leak_or_a_copy(against):
    prompts = [
        f"{a} {b} order {48210000 + 7919 * i}" for i, (a, b) in enumerate(pairwise(REAL[:61]))
    ]
    rests = [
        f"{text} for {prompt.split()[-1]}" for prompt, text in zip(prompts, FRESH, strict=False)
    ]
    real = {
        against: [
            f"{p} {p.split()[-1]} {text}" for p, text in zip(prompts, REAL[100:], strict=False)
        ]
    }
    echoed = [f"{prompt} {rest}" for prompt, rest in zip(prompts, rests, strict=True)]
    assert tgb.diagnose(echoed, **real).findings[0].kind == "copying"
    found = tgb.diagnose(echoed, prompts=prompts, **real)
    assert not found.leaks and "copying" not in [finding.kind for finding in found.findings]
    assert found == tgb.diagnose(rests, prompts=prompts, **real)
    with pytest.raises(tgb.InputError, match="59 prompts"):
        tgb.diagnose(echoed, prompts=prompts[1:], **real)


@pytest.fixture
def tables(tgbench):
    real, rows = requests(400, 0), requests(120, 1)
    real[0] = (f"{real[0][0]} card {CARD}", real[0][1])
    rows[:1] = with_wrong_labels(rows, 1000)[0][:1]
    rows += [
        (f"{rows[1][0]} {CARD}", rows[1][1]),
        (rows[2][0].upper(), rows[2][1]),
        ("", "c1"),
        rows[3],
    ]
    write_table("real.csv", real)
    write_table("mine.csv", [(i, *row) for i, row in enumerate(rows)], ("id", "text", "intent"))
    return ("diagnose", "mine.csv:text", "--references", "real.csv", "--labels", "intent")


def test_kept_rows_have_all_their_columns_and_each_other_row_its_reason(tgbench, tables):
    found = tgbench(*tables, "--keep", "kept.csv", "--json").json
    reasons = {2: "wrong-label", 122: "leak", 123: "duplicate", 124: "empty", 125: "duplicate"}
    assert {row["sample"]: row["reason"] for row in found["dropped"]} == reasons
    given, kept = (
        list(csv.reader(Path(f).read_text().splitlines())) for f in ("mine.csv", "kept.csv")
    )
    assert kept == [row for line, row in enumerate(given, 1) if line not in reasons]
    assert "Dropped 1 for a leak: line 122." in tgbench(*tables, "--keep", "kept.csv").out


@pytest.mark.parametrize("target", ["mine.csv", "real.csv", "./real.csv"])
def test_keep_never_writes_over_an_input(tgbench, tables, target):
    before = Path(target).read_bytes()
    assert tgbench(*tables, "--keep", target).refused("the input")
    assert Path(target).read_bytes() == before


@pytest.mark.parametrize(
    ("kinds", "status"),
    [
        ("leaks", 1),
        ("copying,identifier", 1),
        ("near-copy,passage", 0),
        ("copying", 0),
        ("leek", 2),
    ],
)
def test_fail_on_sets_the_exit_status(tgbench, tables, kinds, status):
    assert tgbench(*tables, "--fail-on", kinds).status == status


def test_an_identifier_within_a_copy_still_fails_on_identifiers():
    record = f"please charge {CARD} for this"
    found = tgb.diagnose([record], references=[record, *REAL], fail_on="identifier,near-copy")
    assert ([leak.kind for leak in found.leaks], found.failed) == (["passage"], ["identifier"])


def test_no_text_quotes_no_word_anywhere(tgbench):
    real = [
        (f"zorbo {text} {CARD}"[: 200 if i < 1 else -20], "vexil" + label)
        for i, (text, label) in enumerate(requests(200, 0))
    ]
    rows = [(text, "vexil" + label) for text, label in with_wrong_labels(requests(150, 1), 4)[0]]
    rows = (
        [(f"quindle {text}", label) for text, label in rows]
        + real[:30]
        + [("blorp", "wuzzle")] * 30
    )
    write_table("real.csv", real)
    write_table("mine.csv", rows)
    arguments = ("diagnose", "mine.csv", "--references", "real.csv", "--labels", "intent")
    secrets = {"4916", *(word for row in real + rows for word in " ".join(row).split()[:3])}

    def shown(*more):
        results = [tgbench(*arguments, *more, *each) for each in (["--json"], ["--html", "d.html"])]
        assert len({finding["kind"] for finding in json.loads(results[0].out)["findings"]}) > 3
        text = " ".join(r.out + r.err for r in results) + Path("d.html").read_text("utf-8")
        return secrets & set("".join(c if c.isalnum() else " " for c in text).split())

    assert {"4916", "zorbo", "quindle", "blorp", "wuzzle"} <= shown()
    assert not shown("--no-text")


def test_no_text_holds_for_an_error_that_would_quote_a_row(tgbench):
    write(Path("mine.csv"), ["zorbo owes money,quindle too", "a b,c d"])
    write(Path("real.txt"), REAL)
    arguments = ("diagnose", "mine.csv", "--references", "real.txt")
    assert "zorbo" in tgbench(*arguments).err
    assert "zorbo" not in tgbench(*arguments, "--no-text").err


def test_the_page_names_the_real_file_and_shows_each_leak_whole(tgbench):
    record = f"{' '.join(REAL[:40])} {CARD} {' '.join(REAL[40:80])}"
    sample = f"{' '.join(FRESH[:40])} {CARD} {' '.join(FRESH[40:80])}"
    write(Path("tickets.txt"), [*REAL[80:], record])
    page = tgb.diagnose([sample], references="tickets.txt").to_html()
    assert "1 leak (1 with an identifier)" in page and "tickets.txt, line 121" in page
    assert all(text.replace(CARD, f"<mark>{CARD}</mark>") in page for text in (sample, record))
