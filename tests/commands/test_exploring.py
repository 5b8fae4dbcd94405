import shutil

import numpy as np
import pytest

import textgen_bench as tgb
from support import TINY, TOYS, scenes, scorer_of
from textgen_bench._execution.examples import examples_of
from textgen_bench._plan.planning import plan
from textgen_bench._tasks.explorer import Explorer

SCENES = "scenes[size=200]"
GOAT, BAKERS = "a goat near the bucket .", "three dogs on the sofa in the kitchen ."


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    out = tmp_path_factory.mktemp("explored")
    small = ",".join(f"{name}={value}" for name, value in TINY.items())
    grid = tgb.Grid(
        models=["ngram", "toy", f"disentangled-vae[{small}]"],
        datasets=SCENES,
        preset="quick",
        metrics="bleu,completion,neighbourhood,reconstruction-bleu",
        plugins=[TOYS],
    )
    result = tgb.run(grid, out=out, progress=False)
    assert not result.failures
    return out, result


@pytest.fixture
def ask(stored, tgbench):
    out, result = stored
    vae = next(cell.id for cell in result.cells if "vae" in cell.model)
    return lambda command, cell, *more: tgbench(command, cell or vae[:6], *more, "--out", out)


def test_every_command_answers(ask):
    for lines, arguments in [
        (3, ["sample", "", "-n", 3, "--length", 6, "--top-k", 5]),
        (1, ["reconstruct", "", GOAT, "--grammar", BAKERS]),
        (4, ["interpolate", "", GOAT, BAKERS, "--steps", 4]),
        (4, ["neighbours", "", GOAT, "-n", 2, "--vary", "content", "--noise", 1, "--noise", 3]),
        (5, ["complete", "", "a goat near", "--words", 2]),
    ]:
        result = ask(*arguments)
        assert (result.status, len(result.out.splitlines())) == (0, lines), result.err
        assert "Warning" not in result.err


def test_suggestions_come_from_the_corpus_and_unknown_words_are_named(ask):
    result = ask("complete", "ngram/scenes", "A zebra dozing in", "--words", 2, "-n", 3)
    assert [len(line.split()) for line in result.out.splitlines()] == [2] * 3
    assert result.out.split()[0] in ("a", "the")
    assert "never seen: zebra" in result.err


def test_a_cell_is_named_in_three_ways(ask, stored):
    id = next(cell.id for cell in stored[1].cells if cell.model == "ngram")
    names = ["ngram", "ngram/scenes", f"ngram/{SCENES}", id[:4], id]
    (texts,) = {ask("sample", name).out for name in names}
    assert len(texts.splitlines()) == 10
    assert ask("sample", "ngram", "--seed", 1).out != texts


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["sample", "ngarm/scenes"], ["Did you mean 'ngram/scenes"]),
        (["sample", "toy"], ["needs its plugin"]),
        (["sample", "ngram", "--length", 5], ["length-vae, length-bow-vae, disentangled-vae."]),
        (["reconstruct", "ngram", GOAT], ["cannot encode", "Models that can: vae, aggressive-vae"]),
        (["search", "ngram", GOAT], ["cannot rank", "bm25"]),
        (["search", "", GOAT], ["has no documents"]),
        (["neighbours", "", GOAT, "--vary", "gramar"], ["Did you mean 'grammar'"]),
        (["neighbours", "", GOAT, "--noise", "nan"], ["noise cannot be nan"]),
        (["complete", "ngram", " "], ["from 1 to 1000 words"]),
        (["complete", "ngram", "a " * 1001], ["from 1 to 1000 words"]),
        (["complete", "ngram", "a", "--words", 0], ["words cannot be 0"]),
        (["sample", "ngram", "--temperature", 0], ["temperature cannot be 0"]),
    ],
)
def test_bad_requests_get_one_line(ask, arguments, words):
    result = ask(*arguments)
    assert (result.status, result.out) == (2, "")
    assert all(word in result.err.splitlines()[-1] for word in words)


def test_lost_weights_and_edited_code_are_named(stored, tgbench, tmp_path):
    assert tgbench("sample", "ngram").refused("holds no trained model")
    shutil.copytree(stored[0], tmp_path / "runs")
    next(tmp_path.glob("runs/cells/*/weights/ngrams.json")).unlink()
    assert tgbench("sample", "ngram").refused("Repeat its run")
    (tmp_path / "edited.py").write_text(TOYS.read_text() + "# An edit\n")
    assert tgbench("sample", "toy", "--plugin", "edited.py").refused("has changed")


class Echo:
    """Its content latent is a sentence's length, and its grammar latent the first word's."""

    def encode(self, split):
        means = np.array([[len(s), len(s[0])] for s in split.sentences], float)
        parts = {"content": slice(1), "grammar": slice(1, 2)}
        return tgb.Posterior(means, np.full(means.shape, np.log(4)), parts)

    def decode(self, latents, lengths):
        return [f"{c:g} {g:g} {n}" for (c, g), n in zip(latents, lengths, strict=True)]

    def reconstruction_loss(self, split, latents):
        raise AssertionError


def test_each_operation_moves_the_latents_that_it_says():
    explorer = Explorer("echo", Echo(), scenes(), None)
    assert explorer.reconstruct(GOAT) == "6 1 6"
    assert explorer.reconstruct(GOAT, grammar=BAKERS) == "6 5 9"
    assert explorer.interpolate(GOAT, BAKERS, steps=3) == ["6 1 6", "7.5 3 8", "9 5 9"]
    for vary, spreads in (("content", [6, 0, 0]), ("grammar", [0, 6, 0]), (None, [6, 6, 0])):
        found = np.loadtxt(explorer.neighbours(GOAT, 4000, noise=3, vary=vary))
        assert found.std(0) == pytest.approx(spreads, rel=0.05)


def test_examples_never_spell_out_a_corpus_sentence():
    model = Echo()
    model.decode = lambda latents, _: [" ".join(scenes().test.sentences[0])] * len(latents)
    examples = examples_of(model, scorer_of(scenes()), None, [GOAT, BAKERS]).examples
    assert {text for example in examples for text in example.texts} == {None}
    quoted = [" ".join(sentence) for sentence in scenes().train.sentences[:2]]
    assert not examples_of(model, scorer_of(scenes()), None, quoted).examples


def test_boards_and_pages_show_them(stored, tmp_path):
    out, result = stored
    notes = {row.model[:5]: row.notes for row in result.rows if row.task == "completion"}
    assert notes == {"ngram": [], "disen": ["KL floor 4", "told where the sentence ends"]}
    tgb.publish(out, tmp_path)
    page = next(tmp_path.glob("*/generation-*/disen*/index.html")).read_text("utf-8")
    assert all(part in page for part in ("at noise 3 on grammar", "lengths.svg", "Reconstruction"))
    page = next(tmp_path.glob("*/completion-*/ngram/index.html")).read_text("utf-8")
    assert "The next 2 words after" in page
    assert not tgb.verify(tmp_path, jobs=1).problems


def test_a_preset_may_differ_by_dataset(tmp_path, corpus_file):
    plugin = tmp_path / "plugin.py"
    own = "dataset_presets={'scenes': {'cpu': {'mood': 'wild'}}}, "
    plugin.write_text(TOYS.read_text().replace('name="toy", ', f'name="toy", {own}'))
    grid = tgb.Grid(models="toy,toy[mood=calm]", datasets=[SCENES, corpus_file], metrics="bleu")
    cells = plan(grid, tgb.discover([plugin]), tmp_path, False, lambda _: False).cells
    assert [(c.dataset, c.label, c.model.options["mood"]) for c in cells if c.trains] == [
        (SCENES, "toy", "wild"),
        (SCENES, "toy[mood=calm]", "calm"),
        ("corpus.txt", "toy", "calm"),
    ]


def test_a_sweep_adds_rows_to_the_generation_board_only(tmp_path):
    grid = tgb.Grid(models="ngram", datasets=SCENES, metrics="bleu,completion", temperatures=[1, 2])
    cells = plan(grid, tgb.discover(), tmp_path, False, lambda _: False).cells
    assert {cell.label: list(cell.metrics) for cell in cells if cell.trains} == {
        "ngram": ["generation", "completion"],
        "ngram (temperature 2)": ["generation"],
    }


def test_a_score_to_rank_by_leaves_other_boards_their_own(stored):
    rankings = dict.fromkeys(
        (r.task, r.ranked_by) for r in tgb.leaderboard(stored[0], rank_by="bleu-2/test")
    )
    assert list(rankings) == [("generation", "bleu-2/test"), ("completion", "completion-accuracy")]


def test_a_group_means_the_models_that_serve_the_dataset(tgbench):
    result = tgbench("run", "--models", "ngram,rankers", "--dry-run")
    assert ("bm25" in result.out, result.err) == (False, "")
    assert "bm25" in tgbench("run", "--models", "ngram,bm25", "--dry-run").err
