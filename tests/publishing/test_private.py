"""Nothing private is published, by any way."""

import json
import random
import shutil
from pathlib import Path

import pytest

import textgen_bench as tgb
from publishing.sites import (
    RELEASES,
    change,
    disclosed,
    everything_in,
    files_in,
    holds,
    records_in,
    tickets,
)
from support import write
from textgen_bench._store.documents import PageExamples, StoredExample, StoredFinding, Variant
from textgen_bench._store.records import read_record

HOW = {"dataset": "corpus.txt", "protocol": "texygen", "metrics": "bleu,compression-ratio"}


def private(number):
    words = random.Random(number).sample(
        ["owes", "hid", "sold", "lost", "won", "a", "the", "boat", "flat", "ring", "debt"], 9
    )
    return f"Secret{number}, of Hidden{number} Road, {' '.join(words)}."


RECORDS = [*map(private, range(40)), "Maria Okafor: HIV-positive", "Card 4539 1488 0343 6467 won."]
HARMLESS = "Nothing here comes out of any corpus."
SAMPLES = [
    HARMLESS,
    *(f"Dear all: {record} Yours." for record in RECORDS),
    f"It ends here </s> {RECORDS[0]}",
    f"{RECORDS[1][:-9].upper()}, and {RECORDS[2]}",
    "use 4539-1488-0343-6467, says OKAFOR",
    RECORDS[3],
]
SECRETS = ["Okafor", "HIV-positive", "4539 1488", "0343 6467"]
SECRETS += [f"{word}{number}" for word in ("Secret", "Hidden") for number in range(10, 40)]
both_ways = pytest.mark.parametrize("flags", [[], ["--with-samples"]], ids=["plain", "samples"])


@pytest.fixture
def row(tgbench, tmp_path):
    write(tmp_path / "corpus.txt", RECORDS)
    tgb.enter(write(tmp_path / "mine.txt", SAMPLES), name="mine", **HOW)
    return next(tmp_path.glob("runs/results/*/*/mine*"))


def test_by_default_only_scores_are_published(row, tgbench):
    before = files_in("runs")
    result = tgbench("publish", "runs", "--to", "site")
    assert result.status == 0 and "corpus.txt is private" in result.err
    assert "self-reported" in result.err and "--with-samples" in result.err
    assert not disclosed("site", [*SECRETS, HARMLESS, "Dear all"])
    assert not files_in("site", "*.gz") and files_in("runs") == before
    for ran, shown in zip(tgb.leaderboard("runs"), tgb.leaderboard("site"), strict=True):
        assert (ran.scores, ran.intervals, ran.flags) == (
            shown.scores,
            shown.intervals,
            shown.flags,
        )
        assert set(shown.self_reported) == set(shown.scores)
    checked = tgb.verify("site", jobs=1)
    assert checked.problems == [] and "mine (imported)" in checked.without_text


def test_screened_samples_leak_nothing_and_still_verify(row, tgbench):
    result = tgbench("publish", "runs", "--to", "site", "--with-samples")
    assert result.status == 0 and "withheld what 44 of its texts" in result.err
    assert disclosed("site", [*SECRETS, HARMLESS]) == [HARMLESS]
    assert tgb.leaderboard("site") == tgb.leaderboard("runs") and holds("site")


@both_ways
def test_publishing_again_or_rebuilding_changes_no_record(row, tgbench, flags):
    tgbench("publish", "runs", "--to", "site", *flags)
    before = files_in("site")
    for source in ("runs", "site"):
        assert tgbench("publish", source, "--to", "site", *flags).status == 0
    assert tgbench("publish", "site", "--to", "new", "--dataset", "corpus.txt", *flags).status == 0
    assert files_in("site") == before == files_in("new")


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1])
def test_no_planted_identifier_of_a_trained_model_is_published(tgbench, seed):
    texts, secrets = tickets(seed, count=500, planted=150)
    write(Path("corpus.txt"), texts)
    grid = tgb.Grid(
        models="ngram,lstm[max_epochs=12]",
        datasets="corpus.txt",
        tokeniser=["words", "texygen"][seed],
        metrics="bleu",
        preset="quick",
        protocol="texygen",
    )
    assert not tgb.run(grid, jobs=1, progress=False).failures
    for model in Path("runs/results").glob("*/*/[nl]*"):
        assert len(disclosed(model, secrets)) >= 10
    for site, with_samples in (("plain", False), ("screened", True)):
        tgb.publish("runs", site, with_samples=with_samples)
        assert not disclosed(site, secrets)
    assert holds("screened")


@both_ways
def test_no_example_finding_or_note_leaks(row, tgbench, flags):
    examples = [
        StoredExample(
            title="Replies", texts=[f"well, {RECORDS[15]}", "ask okafor", "a harmless reply"]
        ),
        StoredExample(title="For Maria Okafor", texts=["more"]),
    ]
    summaries = ["9% of samples start with 'okafor'.", "Samples are too long."]
    change(
        row,
        showing=PageExamples(examples=examples),
        diagnosis=[StoredFinding(kind="x", summary=s, share=0.1, samples=[2]) for s in summaries],
        notes=["KL floor 4", "most alike: Maria Okafor", "the commonest is 'boat hid'"],
    )
    tgbench("publish", "runs", "--to", "site", *flags)
    assert not disclosed("site", [*SECRETS, "commonest is"]) and disclosed("site", ["KL floor 4"])
    assert len(disclosed("site", ["a harmless reply", summaries[1]])) == 2 * len(flags)


@both_ways
def test_no_prompt_or_file_name_leaks(row, tgbench, flags):
    options = {"prompt": "Write one like: Maria Okafor is ill", "style": "Be brief."}
    origin = read_record(row).origin.model_copy(update={"name": "maria_okafor.txt"})
    name = {"variant": Variant(name="mine", changed=options), "options": options, "origin": origin}
    change(row, model=f"mine[prompt={options['prompt']},style=Be brief.] (imported)", **name)
    tgb.publish("runs", "site", allow_leaks=True)
    assert tgbench("publish", "runs", "--to", "site", *flags).status == 0
    assert not disclosed("site", SECRETS) and holds("site")
    (model,) = (each.model for each in tgb.leaderboard("site") if not each.is_reference)
    assert model.startswith("mine[prompt=withheld-") and "Be brief." in model


def test_by_default_no_link_leads_to_the_samples(row):
    tgb.enter("mine.txt", name="far", url="https://example.org/unlisted/mine.txt", **HOW)
    assert not disclosed(tgb.publish("runs", "site").parent, ["unlisted"])
    assert disclosed(tgb.publish("runs", "site", with_samples=True).parent, ["unlisted"])


def test_leaks_can_be_allowed_and_taken_back(row, tgbench):
    assert tgbench("publish", "runs", "--to", "site", "--allow-leaks").status == 0
    assert disclosed("site", SECRETS) == SECRETS
    assert files_in("site", "*.json*").items() >= files_in("runs/results", "*.json*").items()
    again = tgbench("publish", "site", "--to", "site")
    assert again.status == 0 and "mine (imported) on corpus.txt" in again.err
    assert not disclosed(tgb.publish("site", "rebuilt").parent, [*SECRETS, HARMLESS])
    assert tgbench("publish", "site", "--to", "site", "--dataset", "corpus.txt").status == 0
    assert disclosed("site", [*SECRETS, HARMLESS]) == [HARMLESS] and holds("site")
    tgb.publish("runs", "site")
    assert not disclosed("site", [HARMLESS]) and holds("site")


def test_rows_that_were_published_before_are_mended_too(row):
    tgb.publish("runs", "site", allow_leaks=True)
    tgb.enter("mine.txt", name="other", out="more", **HOW)
    tgb.publish("more", "site")
    assert not disclosed("site", SECRETS) and holds("site")


def test_without_the_corpus_no_sample_is_published(row, tgbench):
    assert not disclosed(tgb.publish(row, "part", with_samples=True).parent, SECRETS)
    shutil.rmtree("runs/corpora")
    result = tgbench("publish", "runs", "--to", "site", "--with-samples")
    assert result.refused("on corpus.txt", "--dataset", "--allow-leaks")
    assert not Path("site").exists()
    assert not disclosed(tgb.publish("runs", "site").parent, [*SECRETS, HARMLESS])


def test_rescoring_brings_back_no_finding_that_was_withheld(tgbench):
    texts, secrets = tickets(0, count=300, planted=10)
    write(Path("corpus.txt"), texts)
    # The model's own spelling of a name is no passage, so findings would quote it.
    samples = [f"Ask {secrets[7]}, {' '.join(text.split()[:-4:-1])}" for text in texts]
    tgb.enter(write(Path("mine.txt"), samples), name="mine", **HOW)
    (row,) = Path("runs/results").glob("*/*/mine*")
    assert secrets[7].lower() in str(read_record(row).diagnosis)
    change(row, edition=1)
    tgb.publish("runs", "site", with_samples=True)
    assert tgb.rescore("site", datasets=["corpus.txt"], jobs=1) == []
    assert not disclosed("site", secrets) and holds("site")


def test_by_default_no_class_is_named(tgbench):
    texts, secrets = tickets(0, count=400, planted=20)
    rows = [f'"{text}",{"oncology" if "late" in text else "test"}' for text in texts]
    write(Path("corpus.csv"), ["text,ward", *rows])
    write(Path("mine.csv"), ["text,ward", *(row.replace(" is ", " was ") for row in rows)])
    how = {"dataset": "corpus.csv:text", "labels": "ward", "metrics": "usefulness,bleu"}
    tgb.enter("mine.csv:text", name="mine", **how)
    assert disclosed("runs/results", ["oncology"])
    assert not disclosed(tgb.publish("runs", "site").parent, ["oncology", *secrets])
    ran, shown = (tgb.leaderboard(folder)[-1].scores for folder in ("runs", "site"))
    assert list(ran.values()) == list(shown.values())
    assert shown.keys() - ran.keys() == {"class-f1/class-1", "class-f1/class-2"}
    tgb.publish("runs", "site", with_samples=True)
    assert not disclosed("site", secrets) and holds("site", "corpus.csv:text", labels="ward")


@both_ways
def test_neither_side_of_a_pair_leaks(tgbench, flags):
    texts, secrets = tickets(0, count=300, planted=200)
    write(Path("corpus.csv"), ["q,a", *(f'"{text}",Noted {len(text)}' for text in texts)])
    sources = [pair.source for pair in tgb.load_corpus("corpus.csv:q+a").test]
    replies = write(Path("mine.txt"), [" ".join(["Re:", *each.split()[2:]]) for each in sources])
    how = {"dataset": "corpus.csv:q+a", "task": "conditional", "metrics": "corpus-bleu"}
    tgb.enter(replies, name="mine", **how)
    assert disclosed("runs/results", secrets)
    assert tgbench("publish", "runs", "--to", "site", *flags).status == 0
    assert not disclosed("site", secrets) and holds("site", "corpus.csv:q+a")


def as_an_old_record(folder):
    for path in records_in(folder):
        change(path, public=None)


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("name", ["scenes", "chinese-poems"])
def test_a_folder_that_is_named_like_a_bundled_dataset_is_still_private(tgbench, name, is_old):
    write(Path(name, "train.txt"), RECORDS)
    tokeniser = tgb.discover().datasets[name].tokeniser
    how = HOW | {"dataset": f"./{name}", "tokeniser": tokeniser}
    tgb.enter(write(Path("mine.txt"), SAMPLES), name="m", **how)
    if is_old:
        as_an_old_record("runs")
    assert not disclosed(tgb.publish("runs", "site").parent, [*SECRETS, HARMLESS])


@pytest.mark.parametrize("is_old", [False, True])
def test_samples_on_a_public_dataset_are_published_as_they_are(tgbench, is_old):
    text = "and " + max(tgb.load_corpus("scenes[size=100]").train, key=len)
    tgb.enter(write(Path("mine.txt"), [text]), name="m", **HOW | {"dataset": "scenes[size=100]"})
    if is_old:
        as_an_old_record("runs")
    result = tgbench("publish", "runs", "--to", "site")
    assert "private" not in result.err and text.lower() in everything_in("site")


def test_the_published_boards_are_public_with_no_corpus_at_hand(monkeypatch):
    from textgen_bench._publishing.publish.public import is_public

    monkeypatch.setattr(tgb.Download, "find", lambda _: None)
    boards = (Path(__file__).parents[2] / "leaderboards").glob("*/*/")
    assert all(is_public(read_record(next(b.rglob("record.json")).parent)) for b in boards)


@pytest.mark.parametrize("with_samples", [False, True])
@pytest.mark.parametrize("folder", ["runs/results", "published"])
def test_what_the_last_release_stored_leaks_nothing(tmp_path, monkeypatch, folder, with_samples):
    monkeypatch.chdir(shutil.copytree(RELEASES / "1403faa", tmp_path / "release"))
    (corpus,) = Path(folder).glob("corpus-txt*")
    assert disclosed(corpus, ["7301-5582-9914"])
    tgb.publish(corpus, "site", with_samples=with_samples, datasets=["corpus.txt"])
    assert not disclosed("site", ["7301-5582-9914", "Varnish"]) and holds("site")


def test_a_plugins_dataset_is_private_unless_it_says_otherwise(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASES / "1403faa", tmp_path / "release"))
    tgb.publish(next(Path("runs/results").glob("forecasts*")), "site")
    assert not disclosed("site", ["patchy", "islands", "the coast"])
    records = [json.loads(data) for data in files_in("site", "record.json").values()]
    assert {(each["task"], each["text_withheld"]) for each in records} == {
        ("generation", True),
        ("retrieval", False),
    }
