"""The front page, a row's page and what holds for every page, in a real Chromium."""

import shlex
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import combinations
from threading import Thread

import pytest
from playwright.sync_api import expect

import textgen_bench as tgb
from support import HOSTILE, SENTENCES, write
from textgen_bench._store.records import read_record

pytestmark = pytest.mark.slow


def test_the_front_page_says_who_leads_and_keeps_the_marks(visit, long_site):
    card = visit(long_site / "index.html").locator(".card")
    expect(card.locator(".verdict")).to_contain_text("not significantly better than vae")
    expect(card.locator(".verdict")).to_contain_text("lstm")
    expect(card.locator("tr", has_text="vae")).to_contain_text("posterior-collapse")
    expect(card).to_contain_text(tgb.discover().datasets["coco"].summary)


def test_the_front_page_is_in_plain_words_and_says_how_to_take_part(visit, run_site):
    page = visit(run_site / "index.html")
    assert "conditional" not in page.locator("body").inner_text()
    expect(page.get_by_role("heading", name="Questions and replies")).to_be_visible()
    assert page.locator(".steps h3").all_text_contents() == ["Install", "Reproduce", "Submit"]


def test_the_commands_for_a_submission_run(visit, run_site, tgbench, tmp_path):
    lines = visit(run_site / "index.html").locator("#submit").inner_text().splitlines()
    create, install, *rest = map(shlex.split, lines)
    assert tgbench(*create[1:]).status == 0
    assert (tmp_path / install[-1] / "pyproject.toml").is_file()
    # A test installs nothing, so a bundled model stands in for the new one.
    for _, *words in rest:
        more = ["--metrics", "bleu", "--jobs", "1"] * (words[0] == "run")
        assert tgbench(*("ngram" if word == "mine" else word for word in words), *more).status == 0
    assert len([*tmp_path.glob("leaderboards/*/*/ngram/seed-*")]) == 3


def test_the_command_for_a_file_of_samples_runs(visit, run_site, tgbench, tmp_path):
    write(tmp_path / "samples.txt", SENTENCES)
    for line in visit(run_site / "index.html").locator("#enter").inner_text().splitlines():
        _, *words = shlex.split(line)
        assert tgbench(*words, *["--metrics", "bleu"] * (words[0] == "enter")).status == 0
    assert [*tmp_path.glob("leaderboards/*/generation-tuned-quick/mine*/record.json")]


def test_users_text_stays_text(visit, run_board):
    page = visit(run_board)
    page.get_by_role("link", name=HOSTILE).click()
    expect(page.locator("h1")).to_contain_text(HOSTILE)
    expect(page.locator(".samples li").first).to_have_text(f"{HOSTILE} 0")
    assert HOSTILE in page.title()
    assert HOSTILE in shlex.split(page.locator("#command").inner_text())
    page.get_by_role("link", name="Compare it with another row").click()
    expect(page.locator("#about-a a")).to_contain_text(HOSTILE)


def test_the_copied_command_reproduces_its_row(visit, run_board, tgbench):
    rights = ["clipboard-read", "clipboard-write"]
    page = visit(run_board.parent / "ngram/index.html", permissions=rights)
    page.get_by_role("button", name="Copy", exact=True).click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    _, *flags = shlex.split(page.evaluate("navigator.clipboard.readText()").replace("\\\n", ""))
    _, again = tgbench(*flags, "--format", "json", "--jobs", "1").json
    (row,) = (row for row in tgb.leaderboard(run_board.parent) if row.model == "ngram")
    assert again["per_seed"] == row.per_seed


def test_a_rows_page_shows_its_diagnosis(visit, run_board):
    folder = next(run_board.parent.glob("ngram-order-1-*"))
    findings = read_record(folder / "seed-0").diagnosis
    shown = visit(folder / "index.html").locator(".finding")
    assert findings
    assert shown.locator("h3 + p").all_text_contents() == [
        each.summary.replace("[withheld]", "a withheld phrase of the corpus") for each in findings
    ]
    assert shown.locator(".sample").count()


def test_a_dialogue_row_shows_replies_with_their_labels(visit, run_site):
    folder = next(run_site.glob("*/conditional-*/echo"))
    first = read_record(folder / "seed-0").showing.examples[0]
    example = visit(folder / "index.html").locator(".example").first
    expect(example.locator("h3")).to_have_text(first.title)
    expect(example.locator(".output").first).to_have_text(f"{first.texts[0]} {first.labels[0]}")


def test_on_a_phone_every_page_fits_and_every_plot_and_link_is_there(visit, run_site, long_board):
    page, plots = visit(long_board, viewport={"width": 360, "height": 700}), set()
    long_pages = [long_board, *(long_board.parent / n for n in ("compare.html", "lstm/index.html"))]
    for path in [*run_site.rglob("*.html"), *long_pages]:
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
        plots |= {*page.evaluate("[...document.images].map(image => image.getAttribute('src'))")}
        for link in page.evaluate("[...document.links].map(link => link.pathname)"):
            assert path.joinpath(link).is_file()
    names = ["trade-off", "trade-off-quality", "curves", "curves-quality", "loss", "temperature"]
    assert plots == {f"{name}.svg" for name in names}


@pytest.mark.parametrize("name", ["trade-off-quality.svg", "trade-off.svg", "curves.svg"])
def test_no_text_of_a_plot_overprints_another(visit, long_board, name):
    page = visit(long_board.with_name(name))
    boxes = page.evaluate(
        "[...document.querySelectorAll('text')]"
        ".map(text => [text.textContent, text.getBoundingClientRect().toJSON()])"
    )
    wanted = {row.model for row in tgb.leaderboard(long_board.parent) if "(" not in row.model}
    labels = {text.partition(", off the scale")[0] for text, _ in boxes}
    assert labels >= ({"lstm", "real-text"} if name == "curves.svg" else wanted)
    for (one, a), (other, b) in combinations(boxes, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert min(across, down) < 1, (one, other)


def luminance(colour):
    """As WCAG 2 defines it."""
    shares = [int(part) / 255 for part in colour.strip("rgb()").split(",")]
    linear = [s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_both_schemes_have_enough_contrast(visit, long_board, scheme):
    page = visit(long_board, color_scheme=scheme)

    def shade(selector, part):
        style = page.locator(selector).first.evaluate(f"e => getComputedStyle(e).{part}")
        return luminance(style) + 0.05

    assert (shade("body", "backgroundColor") < 0.5) == (scheme == "dark")
    pairs = [("h1", "body"), (".key dd", "body"), (".reference a", ".reference th")]
    for text, ground in [*pairs, *([own] * 2 for own in (".flag", ".note", ".verdict", ".help"))]:
        darker, lighter = sorted([shade(text, "color"), shade(ground, "backgroundColor")])
        assert lighter / darker >= 4.5


def test_it_works_under_a_path_of_a_web_server(visit, long_site):
    handler = partial(SimpleHTTPRequestHandler, directory=long_site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            page = visit(f"http://127.0.0.1:{server.server_port}/{long_site.name}/")
            page.get_by_role("link", name="rows, plots and downloads").click()
            expect(page.locator("#count")).to_contain_text("22 of 23 rows")
            with page.expect_download() as download:
                page.get_by_role("link", name="quality against variety as SVG").click()
            assert download.value.suggested_filename.startswith("coco-abc-generation-texygen-cpu-")
        finally:
            server.shutdown()
