"""Two rows side by side, in a real Chromium."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from support import HOSTILE
from textgen_bench._store.samples import Written, read_samples

pytestmark = pytest.mark.slow


def table_of(page):
    rows = page.locator(".differences tbody tr:visible").all()
    return {row.get_attribute("data-score"): row.locator("td").all_text_contents() for row in rows}


@pytest.mark.parametrize(
    "pair", [("lstm", "vae"), ("ngram", "lstm"), ("gsgan", "ngram"), ("vae", "real-text")]
)
def test_it_shows_what_the_command_prints(visit, long_board, tgbench, pair):
    query = urlencode(dict(zip("ab", pair, strict=True)))
    shown = table_of(visit(f"{long_board.with_name('compare.html').as_uri()}?{query}"))
    found = tgbench("compare", *pair, long_board.parent, "--json").json
    printed = tgbench("compare", *pair, long_board.parent, "--all-scores").out
    assert {each["score"] for each in found if each["headline"]} <= shown.keys()
    for each in (each for each in found if each["score"] in shown):
        first, second, difference, p, verdict = shown[each["score"]]
        (line,) = re.findall(rf"^{each['score']} .*", printed, re.MULTILINE)
        figures = " ".join(
            [first.split()[0], second.split()[0], *re.sub("[()]", "", difference).split()]
        )
        assert figures in " ".join(line.split())
        if each["p_value"] is None:
            assert (p.strip(), verdict) == ("no test", "cannot be told")
        else:
            assert set(p.split()) <= set(line.split())
            assert verdict == {"first": pair[0], "second": pair[1], None: "neither"}[each["winner"]]


def test_two_rows_are_picked_on_the_board(visit, long_board):
    page = visit(long_board)
    for name in ("vae", "ngram", "lstm"):
        page.get_by_label(f"Pick {name} to compare").check()
    expect(page.get_by_label("Pick vae to compare")).not_to_be_checked()
    page.get_by_role("link", name="Compare these two").click()
    expect(page.locator("#verdict")).to_contain_text("lstm is significantly better than ngram")
    page.locator("#a").select_option("vae")
    expect(visit(page.url).locator("#verdict")).to_contain_text("neither is significantly better")
    page.locator("#a").select_option("lstm")
    expect(page.locator("#verdict")).to_have_text("Choose two different rows.")
    assert table_of(page) == {}


def test_samples_stand_side_by_side(visit, run_board):
    query = urlencode({"a": "ngram", "b": f"{HOSTILE} (imported)"})
    page = visit(f"{run_board.with_name('compare.html').as_uri()}?{query}")
    samples = read_samples(run_board.parent / "ngram/seed-0")
    own = next(each.text for each in samples if isinstance(each, Written))
    left, right = page.locator("#texts .sample").all()[:2]
    assert (left.text_content(), right.text_content()) == (own, f"{HOSTILE} 0")
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    expect(page.locator("#verdict")).to_contain_text(HOSTILE)


def test_replies_to_the_same_prompt_stand_side_by_side(visit, run_site):
    page = visit(next(run_site.glob("*/conditional-*/compare.html")))
    left, right = page.locator("#texts .example h3").all_text_contents()[:2]
    assert left == right
    assert "a goat in a green orchard" in left


def test_an_unknown_name_gets_no_verdict(visit, long_board):
    page = visit(f"{long_board.with_name('compare.html').as_uri()}?a=lstn&b=vae")
    expect(page.locator("#verdict")).to_contain_text("No such row: “lstn”")
    assert table_of(page) == {}
    page.locator("#a").select_option("lstm")
    expect(page.locator("#verdict")).to_contain_text("neither is significantly better")


def test_without_scripts_it_leads_to_each_rows_tests(visit, long_board):
    page = visit(long_board.with_name("compare.html"), java_script_enabled=False)
    page.get_by_role("link", name="ngram").click()
    expect(page.locator("#against")).to_be_in_viewport()
    lines = [line.split("\t") for line in page.locator("#against tbody tr").all_inner_texts()]
    assert {name for name, verdict, *_ in lines if verdict == "worse"} == {"lstm", "vae", "gsgan"}
    assert ["lstm", "worse", "-0.100"] in [line[:3] for line in lines]
