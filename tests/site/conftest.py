"""Two published sites, and a real Chromium in which to visit them."""

import random
import shutil

import pytest
from playwright.sync_api import sync_playwright

import textgen_bench as tgb
from support import BLEU, HOSTILE, record, skip_without, write
from textgen_bench._store.disk import write_document
from textgen_bench._store.documents import SweepPoint, TrainingSummary, Tuning
from textgen_bench._store.records import RECORD, place_of

SCENES = "scenes[size=200]"
QUIET = "--disable-background-networking --disable-component-update --disable-sync --no-first-run"
BETTER = {"realism": "higher", "quality": "higher", "bleu-4/test": "real"}
BETTER |= {"self-bleu-4": "real", "ppl/valid": "lower", "distinct-2": "real"}
BETTER |= {f"backward-bleu-{order}": "higher" for order in range(2, 6)}


@pytest.fixture(scope="session")
def run_site(tmp_path_factory):
    """From real runs, so that it has samples, examples, diagnoses and commands."""
    folder = tmp_path_factory.mktemp("run")
    shared = {"preset": "quick", "out": folder / "runs"}
    metrics = f"{BLEU},copy-rate"
    for models, dataset, fields in (
        ("ngram,ngram[order=1],one-sentence", SCENES, {"metrics": metrics, "seeds": 2}),
        ("echo,nearest", "scenes-pairs[size=200]", {"metrics": "corpus-bleu"}),
    ):
        grid = tgb.Grid(models=models, datasets=dataset, preset="quick", **fields)
        assert not tgb.run(grid, out=shared["out"], jobs=1, progress=False).failures
    samples = write(folder / "mine.txt", [f"{HOSTILE} {number}" for number in range(200)])
    tgb.enter(samples, name=HOSTILE, dataset=SCENES, metrics=metrics, **shared)
    return tgb.publish(folder / "runs", folder / "boards").parent


def invented(model, realism, seed, curve=None, temperature=1.0, flags=(), **given):
    noise = random.Random(f"{model} {seed}")
    scores = {name: 0.3 + 0.03 * noise.random() for name in BETTER}
    scores |= {"realism": realism + 0.01 * (seed or 0), "ppl/valid": 20 + noise.random(), **given}
    if model == "real-text":
        del scores["ppl/valid"]
    history = [{"loss": 9.0}, {"loss": 8.0}]
    is_trained = model == "lstm"
    training = TrainingSummary(seconds=90, parameters=1000, history=history, environment={})
    return record(
        model,
        0,
        dataset="coco",
        seed=seed,
        scores=scores,
        better=BETTER,
        headline=["realism", "ppl/valid", "distinct-2"],
        self_reported=["ppl/valid"],
        flags=list(flags),
        notes=["KL floor 4"] * (model == "vae"),
        options={"kl_floor": 4.0} if model == "vae" else {},
        sweep=SweepPoint(curve=curve or model, temperature=temperature),
        training=training if is_trained else None,
        decoding=tgb.Decoding(temperature=temperature),
        tuning=Tuning() if model == "ngram" else None,
    )


@pytest.fixture(scope="session")
def long_site(tmp_path_factory):
    """One board of invented scores, longer than a screen, with an outlier and a dense crowd."""
    records = [invented("real-text", 0.9, None, **{"distinct-2": 0.5})]
    for seed in range(3):
        records += [
            invented("lstm", 0.6, seed, **{"distinct-2": 0.9}),
            invented("vae", 0.595, seed, flags=["posterior-collapse"], **{"distinct-2": 0.45}),
            invented("ngram", 0.5, seed, **{"distinct-2": 0.51}),
            invented("lstm (temperature 0.7)", 0.45, seed, "lstm", 0.7),
            invented(
                "gsgan", 0.7, seed, flags=["mode-collapse"], **{"self-bleu-4": 1, "quality": 0}
            ),
            *(invented(f"model-{n}", 0.4 - n / 100, seed) for n in range(18)),
        ]
    folder = tmp_path_factory.mktemp("long")
    for each in records:
        write_document(folder / place_of(each) / RECORD, each)
    return tgb.publish(folder, folder).parent


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if program is None:
        skip_without("Chromium", "put `chromium` or `google-chrome` on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET.split())


@pytest.fixture
def visit(browser):
    """Opens a file or an address. Any error, dialog or request to another place fails the test."""
    faults, pages = [], []

    def open_page(place, **context):
        address = place if isinstance(place, str) else place.as_uri()
        own = ("file:", "data:", "/".join(address.split("/")[:3]))
        pages.append(page := browser.new_page(**context))
        page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(address)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture
def long_board(long_site):
    return next(long_site.glob("*/*/index.html"))


@pytest.fixture
def run_board(run_site):
    return next(run_site.glob("*/generation-*/index.html"))
