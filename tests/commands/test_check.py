from pathlib import Path

import pytest

import textgen_bench as tgb
from support import TINY, TINY_GAN, TOYS
from textgen_bench.testing import assert_conforms

BROKEN = Path(__file__).with_name("broken_plugin.py")
BUNDLED = tgb.discover()
TYPES = "counts and types are right"


@pytest.mark.parametrize(
    ("name", "check", "remedy"),
    [
        ("Short", TYPES, "Return exactly that many"),
        ("WordLists", TYPES, "Return strings"),
        ("Raising", TYPES, "broken_plugin.py, line"),
        ("Unseeded", "one seed gives one result", "random.Random(seed)"),
        ("UnseededFit", "one seed gives one result", "training.seed"),
        ("OneSeed", "two seeds differ", "`seed` argument"),
        ("Forgetful", "save and load keep the model", "read it back in load()"),
        ("KeptInTheClass", "save and load keep the model", "read it back in load()"),
        ("PerToken", "its losses are possible", "not a mean per token"),
        ("Undecoded", "it follows its Decoding", "scores it as it comes"),
        ("Speller", "it says if it spells every word", "Set spells_every_word = True"),
        ("NoSpeller", "it says if it spells every word", "Unset spells_every_word"),
        ("Classless", "it reads its labels", "data.train.labels"),
        ("Deaf", "it goes on from its prompts", "Go on from each prompt"),
        ("Echoing", "it goes on from its prompts", "Return only what follows"),
        ("HiddenPrior", "its samples come from its prior", "Posterior(prior=...)"),
        ("Unnormalised", "its samples come from its prior", "integrate to 1"),
        ("OtherDensity", "its samples come from its prior", "not that of its draw()"),
        ("Tokenised", TYPES, "not of tokens"),
        ("Drifting", "two loads give the same text", "Seed every draw"),
        ("Leaking", "splits do not overlap", "10 of the 10 test examples"),
        ("NoCollection", "it serves its tasks", "Give Texts a collection"),
        ("Bare", TYPES, "must return a Measurement"),
        ("Counting", "it keeps no state", "Keep nothing"),
        ("StaleReferences", "it keeps no state", "evaluation.cached"),
        ("Sorting", "it leaves its input alone", "Work on a copy"),
        ("Dividing", "it takes empty samples", "NotApplicableError"),
    ],
)
def test_a_broken_plugin_fails_the_check_that_is_about_its_fault(name, check, remedy):
    first = next(each for each in tgb.check(name, plugins=[BROKEN]) if each.problem)
    assert first.name == check
    assert remedy in first.problem


def test_the_command_and_the_helper(tgbench):
    sound = tgbench("check", "Uniform", "--plugin", BROKEN)
    assert (sound.status, sound.out.count("ok  ")) == (0, 7)
    assert_conforms("Latent", plugins=[BROKEN])
    broken = tgbench("check", "OneSeed", "--plugin", BROKEN)
    assert (broken.status, broken.out.count("ok  ")) == (1, 5)
    assert "FAIL  model OneSeed: two seeds differ" in broken.out
    with pytest.raises(AssertionError, match="two seeds differ"):
        assert_conforms("OneSeed", plugins=[BROKEN])
    assert tgbench("check", "ngarm").refused("Did you mean 'ngram'")


@pytest.mark.parametrize("name", ["overlap", "library", "top-hit", "exact-reply"])
def test_plugins_for_other_tasks_can_be_checked(name):
    assert_conforms(name, dataset="library", plugins=[TOYS])


@pytest.mark.parametrize(
    "name", [n for n, spec in BUNDLED.models.items() if not spec.requires and n != "endpoint"]
)
@pytest.mark.slow
def test_every_bundled_model_conforms(name):
    is_neural = TINY.keys() <= BUNDLED.models[name].options.model_fields.keys()
    sizes = TINY | (TINY_GAN if name.endswith("gan") else {})
    small = ",".join(f"{option}={value}" for option, value in sizes.items())
    checks = tgb.check(f"{name}[{small}]" if is_neural else name)
    assert [each.problem for each in checks if each.problem] == []


@pytest.mark.parametrize("name", [n for n, spec in BUNDLED.metrics.items() if not spec.requires])
def test_every_bundled_metric_conforms(name):
    dataset = "library" if name == "retrieval" else None
    assert_conforms(name, dataset=dataset, plugins=[TOYS])


@pytest.mark.parametrize("name", ["scenes", "scenes-pairs", "arithmetic", "oracle[size=100]"])
def test_the_synthetic_datasets_conform(name):
    assert_conforms(name)


@pytest.mark.parametrize("name", ["coco", "cranfield", "emnlp-news-small"])
def test_the_real_corpora_conform(real_data, name):
    assert_conforms(name)
