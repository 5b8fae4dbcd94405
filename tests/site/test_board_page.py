"""A board's page, in a real Chromium."""

import pytest
from playwright.sync_api import expect

import textgen_bench as tgb

pytestmark = pytest.mark.slow

PHONE = {"width": 360, "height": 700}
LAPTOP = {"width": 1280, "height": 600}
# Whether each corner of the focused element is on the screen, with nothing drawn over it.
FOCUS_SHOWS = """() => {
    const focused = document.activeElement, box = focused.getClientRects()[0];
    const inset = Math.min(box.height, box.width) / 3;
    return [box.left + inset, box.right - inset].every((x) =>
        [box.top + inset, box.bottom - inset].every((y) =>
            focused.contains(document.elementFromPoint(x, y))
        )
    ) && getComputedStyle(focused).outlineStyle !== "none";
}"""


def models(page):
    return page.locator(
        ".board tbody tr:visible:not(.reference) th > a:first-of-type"
    ).all_text_contents()


def columns(page):
    return page.locator(".board thead th:visible .name").all_text_contents()


def sort_by(page, name):
    page.get_by_role("button", name=name, exact=True).click()


@pytest.mark.parametrize("scripts", [True, False])
def test_it_opens_with_a_row_for_each_model_and_few_columns(visit, long_board, scripts):
    page = visit(long_board, viewport=LAPTOP, java_script_enabled=scripts)
    ranked = [row.model for row in tgb.leaderboard(long_board.parent)[1:]]
    assert models(page) == [name for name in ranked if name != "lstm (temperature 0.7)"]
    main = ["rank", "model", "realism", "quality", "bleu-4/test", "self-bleu-4", "ppl/valid"]
    assert columns(page) == [*main, "seeds"]
    expect(page.locator("th[data-sort=seeds]")).to_be_in_viewport(ratio=1)
    expect(page.locator(".reference .rank")).to_have_text("ref")
    expect(page.locator("[data-name=lstm] .rank")).to_have_text("11\N{EN DASH}2")
    page.get_by_label("Other decodings").check()
    assert models(page) == ranked
    page.get_by_label("Hide flagged").check()
    assert set(ranked) - set(models(page)) == {"vae", "gsgan"}
    page.get_by_label("Scores").select_option("All")
    assert {"distinct-2", "backward-bleu-5", "training†"} <= set(columns(page))


def test_the_main_columns_fit_a_screen_of_any_width(visit, long_board):
    page = visit(long_board)
    for width in (320, 740, 970, 1030, 1250, 1920):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_one_metrics_scores_can_be_chosen(visit, long_board):
    page = visit(long_board)
    page.get_by_label("Scores").select_option("backward-bleu")
    assert columns(page)[2:] == ["realism", *(f"backward-bleu-{n}" for n in range(2, 6))]


@pytest.mark.parametrize("scores", ["Main", "All"])
@pytest.mark.parametrize("viewport", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_the_header_stays_in_view(visit, long_board, viewport, scores):
    page = visit(long_board, viewport=viewport)
    page.get_by_label("Scores").select_option(scores)
    page.get_by_role("link", name="model-15").evaluate("link => link.scrollIntoView(false)")
    expect(page.get_by_role("link", name="lstm", exact=True)).not_to_be_in_viewport()
    expect(page.locator("th[data-sort=model]")).to_be_in_viewport(ratio=0.9)


def test_sorting_shows_its_direction(visit, long_board):
    page, rows = visit(long_board), tgb.leaderboard(long_board.parent)[1:]
    page.get_by_label("Other decodings").check()
    for score, first in (("quality", "descending"), ("ppl/valid", "ascending")):
        rising = [row.model for row in sorted(rows, key=lambda row: row.scores[score])]
        for way in (first, {"ascending": "descending", "descending": "ascending"}[first]):
            sort_by(page, score)
            assert models(page) == (rising if way == "ascending" else rising[::-1])
            expect(page.locator("[aria-sort]")).to_have_attribute("aria-sort", way)
            name = page.locator("[aria-sort] .name")
            sign = name.evaluate("name => getComputedStyle(name, '::after').content")
            assert {"ascending": "▲", "descending": "▼"}[way] in sign
            # Real text has no perplexity, and an empty cell heads no order.
            lines = page.locator(".board tbody tr")
            expect(lines.first if score == "quality" else lines.last).to_contain_text("real-text")


def test_the_sorted_column_stays_among_another_metrics_scores(visit, long_board):
    page = visit(long_board)
    sort_by(page, "quality")
    page.get_by_label("Scores").select_option("backward-bleu")
    assert "quality" in columns(page)


def test_a_phone_hints_at_hidden_columns_and_has_whole_plots_and_large_targets(visit, long_board):
    page = visit(long_board, viewport=PHONE)
    expect(page.get_by_text("Choose “All” under Scores")).to_be_visible()
    boxes = "found => found.map(each => each.getBoundingClientRect().toJSON())"
    assert all(box["right"] <= PHONE["width"] for box in page.locator("img").evaluate_all(boxes))
    targets = page.locator(":is(button, input, select, th a, header a):visible").evaluate_all(boxes)
    assert min(min(box["width"], box["height"]) for box in targets) >= 24


def test_a_score_that_should_be_near_real_texts_sorts_by_its_distance(visit, long_board):
    page = visit(long_board)
    page.get_by_label("Scores").select_option("All")
    sort_by(page, "distinct-2")
    # Real text has 0.5. These have 0.51, 0.45 and 0.9, and the rest about 0.3.
    assert [*models(page)[:2], models(page)[-1]] == ["ngram", "vae", "lstm"]
    expect(page.locator("#order")).to_contain_text("nearest to real text first")


def test_the_address_holds_the_sort_and_the_filter(visit, long_board):
    page = visit(long_board)
    page.get_by_label("Scores").select_option("All")
    page.get_by_label("Hide flagged").check()
    page.get_by_role("searchbox").fill("MODEL-1")
    for _ in range(2):
        sort_by(page, "backward-bleu-5")
    shown = models(page), columns(page)
    expect(page.locator("#count")).to_contain_text("9 of 23 rows")
    again = visit(page.url)
    assert (models(again), columns(again)) == shown
    expect(again.locator("[aria-sort]")).to_be_in_viewport()
    expect(again.get_by_label("Hide flagged")).to_be_checked()
    page.get_by_role("link", name="model-10").click()
    page.go_back()
    assert (models(page), columns(page)) == shown


def test_a_search_finds_variants_flags_and_notes(visit, long_board):
    page = visit(long_board)
    for words, found in (
        ("0.7", "lstm (temperature 0.7)"),
        ("mode-c", "gsgan"),
        ("floor", "vae"),
        ("autoencoders", "vae"),
        ("GANs", "gsgan"),
    ):
        page.get_by_role("searchbox").fill(words)
        assert models(page) == [found]


def test_an_address_with_unknown_choices_gives_the_plain_board(visit, long_board):
    page = visit(f"{long_board.as_uri()}?sort=%22]x&order=up&scores=gone")
    assert (models(page)[0], len(columns(page)), page.url) == ("lstm", 8, long_board.as_uri())


def test_columns_and_marks_explain_themselves_without_scripts(visit, long_board):
    page, metrics = visit(long_board, java_script_enabled=False), tgb.discover().metrics
    for name, words in (
        ("Explain self-bleu-4", metrics["self-bleu"].meaning("self-bleu-4")),
        ("Explain bleu-4/test", "part of the corpus"),
        ("Explain rank", "place"),
        ("mode-collapse", "too few different texts"),
        ("KL floor 4", tgb.discover().models["vae"].options.model_fields["kl_floor"].description),
        ("†", "Self-reported"),
    ):
        page.get_by_role("button", name=name).first.click()
        expect(page.locator(":popover-open")).to_contain_text(words)
        expect(page.locator(":popover-open")).to_be_in_viewport(ratio=0.99)
        page.keyboard.press("Escape")
    assert page.locator("thead th:not(.model):not(:has(.help))").count() == 0


@pytest.mark.parametrize("scores", ["main", "all"])
@pytest.mark.parametrize("viewport", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_keyboard_focus_is_never_hidden(visit, long_board, viewport, scores):
    page = visit(f"{long_board.as_uri()}?scores={scores}", viewport=viewport)
    last, presses = page.get_by_role("link", name="LaTeX"), 0
    # Down through the table and back up, where the pinned header and names lie in wait.
    while not last.evaluate("link => link === document.activeElement"):
        page.keyboard.press("Tab")
        assert page.evaluate(FOCUS_SHOWS), page.evaluate("document.activeElement.outerHTML")
        presses += 1
    assert presses > 50
    for _ in range(presses - 1):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(FOCUS_SHOWS), page.evaluate("document.activeElement.outerHTML")


def test_downloads_are_named_after_their_board(visit, long_board):
    page = visit(long_board)
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert download.value.suggested_filename == "coco-abc-generation-texygen-cpu.csv"
    assert download.value.path().read_bytes() == next(long_board.parent.glob("*.csv")).read_bytes()
