"""A published folder is brought up to date: by `rescore`, and by rows that replace its own."""

import shutil
from pathlib import Path

import pytest

import textgen_bench as tgb
from support import record, write
from textgen_bench._publishing.rescore import renewal
from textgen_bench._store.disk import write_document
from textgen_bench._store.documents import Scores, TrainingSummary
from textgen_bench._store.records import RECORD, place_of, read_record, record_folders

RELEASED = Path(__file__).parents[1] / "released" / "02b1b8e"
GIVEN = {"datasets": ["corpus.txt"], "plugins": ["third_party.py"], "jobs": 1}
PROVENANCE = ("created", "revision", "options", "cell", "training", "samples_sha256", "origin")


@pytest.fixture
def site(tgbench, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED, tmp_path / "release"))
    return Path("published")


def records_in(folder):
    return {path: read_record(path) for path in record_folders(Path(folder))}


def change(folder, **changes):
    write_document(folder / RECORD, read_record(folder).model_copy(update=changes))


@pytest.mark.slow
def test_a_release_s_site_gets_the_scores_that_a_repeated_run_gives(site):
    before, addresses = records_in(site), set(site.rglob("*.html"))
    assert tgb.rescore(site, **GIVEN) == []
    after, checked = records_in(site), tgb.verify(site, **GIVEN)
    assert (checked.problems, checked.older) == ([], [])
    assert addresses <= set(site.rglob("*.html"))
    for path, old in before.items():
        new = after[path]
        assert all(getattr(new, field) == getattr(old, field) for field in PROVENANCE)
        assert new.self_reported == old.self_reported
        assert all(new.scores[score] == old.scores[score] for score in old.self_reported)
        assert (new.diagnosis is not None) == (
            old.task == "generation" and old.model != "real-text"
        )

    metrics = "realism,dataset-target,bleu,self-bleu,ppl"
    how = {"datasets": "corpus.txt", "metrics": metrics, "preset": "quick", "device": "cpu"}
    how["protocol"] = "texygen"
    tgb.run(tgb.Grid(models="ngram", **how), jobs=1, progress=False)
    (folder,) = site.glob("corpus*/generation*/ngram/seed-0")
    run = read_record("runs/results" / folder.relative_to(site))
    assert run.scores["realism"] != before[folder].scores["realism"]
    assert after[folder].scores == pytest.approx(run.scores)
    assert after[folder].intervals == {s: v for s, v in run.intervals.items() if "ppl" not in s}
    for field in ("metrics", "headline", "flags", "diagnosis", "fingerprint", "better"):
        assert getattr(after[folder], field) == getattr(run, field), field


def test_it_takes_a_part_adds_a_metric_and_goes_on_after_an_interruption(
    site, tgbench, monkeypatch
):
    before, (board,) = records_in(site), site.glob("corpus*/generation*")
    command = ["rescore", board, "--only", "ngram", "--dataset", "corpus.txt", "--jobs", 1]
    command += ["--metrics", "entropy,chrf,oracle-nll"]

    def changed():
        return [path.name for path, now in records_in(site).items() if now != before[path]]

    with monkeypatch.context() as patch:
        patch.setattr("textgen_bench._publishing.verify.batches._MOST_IN_A_BATCH", 1)
        real = renewal.diagnosis_of

        def interrupted(record, *rest):
            if record.seed == 1:
                raise KeyboardInterrupt
            return real(record, *rest)

        patch.setattr(renewal, "diagnosis_of", interrupted)
        assert tgbench(*command).status == 130
    assert changed() == ["seed-0"]
    assert "1 of 2 records" in tgbench(*command).err
    assert changed() == ["seed-0", "seed-1"]
    assert "0 of 2 records" in tgbench(*command).err
    seed = board / "ngram" / "seed-1"
    assert read_record(seed).metrics.keys() - before[seed].metrics.keys() == {"entropy"}
    assert "entropy" in (board / "README.md").read_text("utf-8")


def test_older_scores_that_need_weights_are_retired_and_flags_are_earned_anew(site):
    (seed,) = site.glob("scenes-size*/*/seqgan*/seed-0")
    old, signed = read_record(seed), {"pretrained-realism": "pretrained:1|data:x"}
    change(
        seed,
        metrics=old.metrics | {"pretrained": "1"},
        scores=old.scores | {"pretrained-realism": 0.25},
        signatures=old.signatures | signed,
        self_reported=[*old.self_reported, "pretrained-realism"],
        flags=["memorised", "posterior-collapse"],
    )
    assert tgb.rescore(seed) == []
    new = read_record(seed)
    assert new.retired == {
        "pretrained": Scores(scores={"pretrained-realism": 0.25}, signatures=signed)
    }
    assert (new.scores.keys(), new.self_reported) == (old.scores.keys(), old.self_reported)
    assert new.flags == ["posterior-collapse"]
    checked = tgb.verify(seed)
    assert (checked.problems, checked.older) == ([], [])


def test_what_cannot_be_scored_is_named_and_left_as_it_is(site, tgbench):
    before = records_in(site)
    result = tgbench("rescore", site, "--only", "ngram", "--jobs", 1)
    assert result.status == 1 and result.out.count("Give it with --dataset") == 2
    assert tgbench("rescore", "runs").refused("Repeat the run")
    assert tgbench("rescore", "nowhere").refused("holds no record.json")
    assert tgbench("rescore", site, "--metrics", "ppl").refused("needs a trained model")
    assert records_in(site) == before
    edited = next(iter(before)) / RECORD
    edited.write_text(edited.read_text("utf-8").replace('"quick"', '"paper"'), "utf-8")
    assert tgbench("rescore", site).refused(edited, "damaged")


def test_publishing_a_run_again_keeps_what_rescore_added(tgbench):
    samples = write(Path("mine.txt"), ["a dog sees a cat.", "two birds sing."])
    tgb.enter(samples, name="mine", dataset="scenes[size=100]", metrics="distinct")
    tgb.publish("runs", "site")
    tgb.rescore("site", metrics="entropy", jobs=1)
    tgb.publish("runs", "site")
    assert all("entropy" in row.scores for row in tgb.leaderboard("site"))


def test_a_metric_is_added_with_its_options_as_a_run_would_have_stored_it(tgbench):
    run = ["run", "--models", "echo", "--datasets", "scenes-pairs[size=100]"]
    setting = ["--set", "sacrebleu.tokenize=char"]
    tgbench(*run, "--metrics", "corpus-bleu")
    tgb.publish("runs", "site")
    assert tgbench("rescore", "site", *setting).refused("sacrebleu")
    assert tgbench("rescore", "site", "--metrics", "sacrebleu", *setting).status == 0
    tgbench(*run, "--metrics", "corpus-bleu,sacrebleu", *setting)
    (added,), (ran,) = (records_in(Path(folder)).values() for folder in ("site", "runs/results"))
    assert added.metric_options == ran.metric_options == {"sacrebleu": {"tokenize": "char"}}
    assert (added.scores, added.metrics) == (ran.scores, ran.metrics)
    assert tgbench("verify", "site").status == 0


def stored(folder, model, seeds, **fields):
    training = TrainingSummary(seconds=1, parameters=None, history=[], environment={})
    for seed in seeds:
        made = record(model, 0.1 + seed / 100, seed=seed, training=training, **fields)
        write_document(folder / place_of(made) / RECORD, made)


@pytest.mark.parametrize("new", [{"revision": "2", "recipe": "new"}, {"options": {"size": 2}}])
def test_a_row_of_other_code_or_defaults_replaces_the_old_one_whole(tgbench, new):
    old = {"options": {"size": 1}}
    stored(Path("runs"), "m", range(3), **old)
    stored(Path("runs"), "m (temperature 0.5)", [0], **old)
    stored(Path("runs"), "other", [0], **old)
    tgb.publish("runs", "site", allow_leaks=True)
    stored(Path("later"), "m", [1], **old)
    stored(Path("later"), "m", [0], **old | new)
    result = tgbench("publish", "later", "--to", "site")
    left = sorted((each.model, each.seed) for each in records_in("site").values())
    assert left == [("m", 0), ("m (temperature 0.5)", 0), ("other", 0)]
    assert not list(Path("site").glob("*/*/m/seed-[12]"))
    (warning,) = (line for line in result.err.splitlines() if "withdraw" in line)
    assert "m (temperature 0.5) on own" in warning and "other on" not in warning


def test_a_variant_that_became_the_default_is_named_as_a_twin(tgbench):
    stored(Path("runs"), "m[size=2]", [0], options={"size": 2})
    stored(Path("runs"), "m[size=3]", [0], options={"size": 3})
    tgb.publish("runs", "site")
    stored(Path("later"), "m", [0], options={"size": 2, "gained": 0}, recipe="new")
    warning = tgbench("publish", "later", "--to", "site").err
    assert "m[size=2] on own" in warning and "size=3" not in warning


@pytest.mark.parametrize("order", [1, -1])
def test_a_variant_of_an_option_that_the_plain_row_does_not_store_is_no_twin(tgbench, order):
    rows = [("m", {"size": 2}), ("m[gained=1]", {"size": 2, "gained": 1})][::order]
    for folder, (model, options) in zip(("runs", "later"), rows, strict=True):
        stored(Path(folder), model, [0], options=options, recipe=folder)
        assert "Warning" not in tgbench("publish", folder, "--to", "site").err


def test_more_seeds_of_the_same_recipe_join_their_row(tgbench):
    for folder, seeds in (("runs", [0, 1]), ("later", [2])):
        stored(Path(folder), "m", seeds)
        assert "Warning" not in tgbench("publish", folder, "--to", "site").err
    assert [row.seeds for row in tgb.leaderboard("site")] == [[0, 1, 2]]
