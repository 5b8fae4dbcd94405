import random

import pytest

from proofs import fresh_scenes
from support import build, scenes
from textgen_bench import Evaluation, NotApplicableError


def paragraphs(count, seed):
    """Each has common words, and a few of its own subject."""
    rng = random.Random(seed)
    return [
        tuple(
            f"s{n}w{rng.randrange(6)}" if rng.random() < 0.2 else f"w{rng.randrange(200)}"
            for _ in range(60)
        )
        for n in range(count)
    ]


def measured(write, texts, cut, corpus=None):
    """`write` gets a prompt, how it really goes on, and how another does."""
    prompts, real = [text[:cut] for text in texts], [text[cut:] for text in texts]
    written = list(map(" ".join, prompts))
    evaluation = Evaluation(
        samples=list(map(write, prompts, real, real[1:] + real[:1])),
        conditions=written,
        real=real,
        real_conditions=written,
        references={"": real},
        corpus=corpus,
    )
    return build("metrics", "coherence").measure(evaluation)


CASES = {"by subject": (paragraphs(300, 0), 20), "by grammar": (fresh_scenes(300), 3, scenes(1000))}
CHEATS = {
    "repeats the prompt": lambda prompt, own, other: prompt * 3,
    "turns the prompt round": lambda prompt, own, other: prompt[::-1],
    "quotes the prompt": lambda prompt, own, other: other[:2] + prompt + other[2:],
    "loops": lambda prompt, own, other: own[:3] * 12,
    "says nothing": lambda prompt, own, other: (),
}


@pytest.mark.parametrize("case", CASES)
def test_real_continuations_fit_and_moved_ones_are_flagged(case):
    real = measured(lambda prompt, own, other: own, *CASES[case])
    moved = measured(lambda prompt, own, other: other, *CASES[case])
    assert (real.scores["coherence"] > 0.3, real.flags) == (True, [])
    assert real.scores["coherence/shuffled"] == pytest.approx(0, abs=0.1)
    assert (moved.scores["coherence"], moved.flags) == (
        pytest.approx(0, abs=0.1),
        ["ignores-prompt"],
    )


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("cheat", CHEATS)
def test_no_loop_or_repeat_comes_near_real_text(cheat, case):
    real = measured(lambda prompt, own, other: own, *CASES[case]).scores["coherence"]
    assert measured(CHEATS[cheat], *CASES[case]).scores["coherence"] < real / 4


def test_it_is_the_share_of_texts_that_only_their_own_prompt_fits():
    texts = [
        (f"name{n}", "is", "here", "and", f"name{n}" if n % 4 else "nobody") for n in range(80)
    ]
    found = measured(lambda prompt, own, other: own, texts, 3)
    assert found.scores == pytest.approx({"coherence": 0.75, "coherence/shuffled": 0})


def test_one_prompt_for_all_gives_no_value():
    with pytest.raises(NotApplicableError, match="20 different prompts"):
        measured(lambda prompt, own, other: own, [("a", *text) for text in paragraphs(50, 0)], 1)
