"""What a reader meets on pages made from records of every kind."""

import json

import pytest
from playwright.sync_api import expect

import textgen_bench as tgb
from support import measured
from textgen_bench._site.excerpts import as_people_write
from textgen_bench._site.pages import pages_of
from textgen_bench._site.settings import Settings
from textgen_bench._store.disk import write_bytes
from textgen_bench._store.documents import (
    Origin,
    PageExamples,
    StoredExample,
    StoredFinding,
    TrainingSummary,
    Tuning,
)
from textgen_bench._store.records import place_of


@pytest.fixture
def site(tmp_path):
    """Writes the pages of records, and gives the folder of their first board."""

    def publish(*records):
        for path, page in pages_of({place_of(r): r for r in records}, Settings()).items():
            write_bytes(tmp_path / path, (page if isinstance(page, str) else page.svg()).encode())
        return tmp_path / place_of(records[0]).parents[-3]

    return publish


def saying(model, *examples, **changes):
    shown = PageExamples(
        examples=[StoredExample(title=title, texts=[text]) for title, text in examples]
    )
    return measured(model, 0.1, task="conditional", showing=shown, **changes)


def test_replies_are_paired_by_their_prompt(site, visit):
    board = site(
        saying("a", ("Likeliest reply to “two”", "a2"), ("Drawn replies", "a2 again")),
        saying("b", ("Replies to “one”", "b1"), ("Replies to “two”", "b2")),
    )
    page = visit(board / "compare.html")
    tops = {e.inner_text(): e.bounding_box()["y"] for e in page.locator("#texts .example").all()}
    a2, b1, b2 = (next(y for text, y in tops.items() if n in text) for n in ("a2", "b1", "b2"))
    assert a2 == b2 != b1


def test_chinese_is_shown_as_people_write_it(site, visit):
    page = visit(
        site(saying("a", ("Replies to “诗”", "春 风 \N{FULLWIDTH COMMA} 明 月"))) / "a/index.html"
    )
    expect(page.locator("p[lang=zh]")).to_have_text("春风\N{FULLWIDTH COMMA}明月")
    assert as_people_write("두 사람 saw 2 猫 today") == "두 사람 saw 2 猫 today"


def test_a_row_without_its_text_shows_none(site):
    finding = StoredFinding(kind="copying", summary="secret", share=0.5, samples=[])
    board = site(saying("a", ("Replies to “x”", "secret"), diagnosis=[finding], text_withheld=True))
    assert not any("secret" in page.read_text("utf-8") for page in board.rglob("*.html"))
    assert "the corpus is private" in (board / "compare.html").read_text("utf-8")


def test_close_scores_get_the_digits_that_part_them(site, visit):
    rows = (measured(m, v, 1e-5, seed=None) for m, v in (("a", 0.0101), ("b", 0.0104)))
    cells = visit(site(*rows) / "compare.html").locator(".differences td").all_inner_texts()
    assert (cells[0], cells[1], cells[-1]) == ("0.0101", "0.0104", "a")


def test_a_tuned_row_shows_its_temperature_and_its_search(site, visit):
    tuning = Tuning(score="target-distance", curve=[(0.9, 0.3), (1.04, 0.1), (1.1, 0.2)])
    how = {"protocol": "tuned", "tuning": tuning, "decoding": tgb.Decoding(temperature=1.04)}
    board = site(measured("a", 0.1, **how), measured("b", 0.1), measured("c", 0.2))
    page = visit(board.parents[1] / "index.html")
    expect(page.locator(".card.main h3")).to_contain_text("tuned protocol")
    page.get_by_role("link", name="All rows").first.click()
    expect(page.locator("[data-name=a]")).to_contain_text("1.04")
    page.get_by_role("link", name="a", exact=True).click()
    assert page.locator("img[src='temperature.svg']").evaluate("image => image.naturalWidth")
    assert "seed 0: 1.04" in (board / "a/temperature.svg").read_text("utf-8")


def test_a_command_comes_with_its_extras_and_the_release_that_trained_its_row(site, visit):
    old = {"textgen-bench": "0.1.0"}
    training = TrainingSummary(seconds=1, parameters=1, history=[], environment=old)
    board = site(measured("ngram", 0.1, metrics={"quality": "1"}, training=training))
    for path in (board.parents[1], board / "ngram"):
        page = visit(path / "index.html")
        expect(page.locator("#install")).to_contain_text("pip install '.[huggingface]'")
    expect(page.locator("#reproduce + p")).to_contain_text("trained by tgbench 0.1.0")


def test_a_published_row_links_to_its_samples_on_every_page(site):
    origin = Origin(name="a.txt", column=None, url="https://example.org/a.txt", sha256="0" * 64)
    board = site(measured("a (published)", 0.1, seed=None, origin=origin))
    pages = [page.read_text("utf-8") for page in board.rglob("*.html")]
    assert [f'href="{origin.url}"' in page for page in pages] == [True] * 3


def test_an_oracle_board_points_to_its_own_measure_and_names_its_controls(site, visit):
    scores = {"realism": 0.4, "oracle-nll": 9}
    board = site(measured("seqgan[shuffled_rewards=true]", 0, scores=scores))
    page = visit(board / "index.html")
    page.get_by_role("link", name="oracle-nll").click()
    expect(page.locator("#order")).to_contain_text("sorted by oracle-nll")
    expect(page.locator(".board tbody")).to_contain_text("A control")


def test_a_signature_says_that_a_score_is_a_bound(site):
    signatures = {"ppl/valid": "ppl:1|estimate:upper-bound|data:abc"}
    board = site(measured("vae", 0, scores={"ppl/valid": 25}, signatures=signatures))
    (row,) = json.loads(next(board.glob("*.json")).read_bytes())
    assert row["notes"] == ["ppl is an upper bound"]
