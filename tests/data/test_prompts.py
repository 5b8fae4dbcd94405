"""A text that begins with its prompt loses it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgen_bench as tgb
from support import write
from textgen_bench._commands.inputs import lines_of, sample_lines
from textgen_bench._data.prompts import split_prompts, without_own_prompts


@pytest.mark.parametrize(
    ("prompt", "text", "rest"),
    [
        ("The heron", "The heron waits.", "waits."),
        ("The heron ", " the  HERON, then", ", then"),
        ('He said, "Go', "He said , \N{LEFT DOUBLE QUOTATION MARK}Go home", "home"),
        ("Straße é", "STRASSE e\N{COMBINING ACUTE ACCENT} frei", "frei"),
        ("白鹭在", "白鹭在河边", "河边"),
        ("We saw a small her", "We saw a small heron", "on"),
        ("The heron", "The heron", ""),
        ("The her", "The heron waits.", "The heron waits."),
        ("A", "Apples fall.", "Apples fall."),
        ("The heron", "See the heron.", "See the heron."),
        ("", "The heron", "The heron"),
    ],
)
def test_what_is_left(prompt, text, rest):
    assert without_own_prompts([text], [prompt], "f") == [rest]


WORDS = st.lists(st.sampled_from(["a", "heron", "Heron", ",", "鹭", "é"]), max_size=5).map(" ".join)


@given(WORDS, WORDS)
def test_an_echo_changes_nothing(prompt, text):
    echoed, plain = without_own_prompts([f"{prompt} {text}", text], [prompt] * 2, "f")
    assert echoed.strip() == plain


def test_a_real_text_loses_the_longest_prompt_that_it_begins_with():
    texts = ["The old heron waits.", "The wren sings.", "Then rain."]
    assert split_prompts(texts, ["The", "the old", "Snow"]) == [
        ("the old", "heron waits."),
        ("The", "wren sings."),
        ("", "Then rain."),
    ]


def test_each_sample_needs_its_prompt(tmp_path):
    prompts = lines_of(["a", "b"], "prompts")
    assert sample_lines(write(tmp_path / "s", ["a x", "", ""]), prompts=prompts).texts == ["x", ""]
    for samples in (["x"], ["x", "y", "z"]):
        with pytest.raises(tgb.InputError, match=f"{len(samples)} samples and there are 2 prompts"):
            sample_lines(write(tmp_path / "s", samples), prompts=prompts)


def test_the_prompts_of_a_task_are_exported(tgbench):
    prompts = tgbench(*"data export scenes[size=100] --task continuation".split()).out.splitlines()
    test = tgb.load_corpus("scenes[size=100]").test
    assert len(prompts) == len(test)
    assert all(any(text.startswith(f"{prompt} ") for text in test) for prompt in prompts)
