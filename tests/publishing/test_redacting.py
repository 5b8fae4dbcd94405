import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textgen_bench as tgb
from textgen_bench._publishing.publish.screen import Screen
from textgen_bench._store.disk import pack_lines
from textgen_bench._store.records import SAMPLES
from textgen_bench._store.samples import Redacted, read_samples

RECORD = "Jürgen Weiß didn't pay “the levy” on Quarry Lane, so bailiffs came. Twice!"
SIGNS = st.text(" ,.!\"'“”()-<>/xyzÉßİ海", max_size=12)
WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def stored(text, records, tokeniser="words"):
    split = tgb.Split([tgb.tokenise(record, tokeniser) for record in records])
    corpus = tgb.Corpus(train=split, valid=split, test=split, tokeniser=tokeniser)
    line = Screen(corpus).redactions([text])[text].model_dump_json(exclude_defaults=True)
    sample = Redacted.model_validate_json(line)
    assert sample.text(corpus) == text and not sample.spelling.edits
    return re.sub("_+", "_", "".join(p if isinstance(p, str) else "_" for p in sample.parts))


@pytest.mark.parametrize("tokeniser", ["words", "texygen", "whitespace", "characters"])
@settings(max_examples=25)
@given(SIGNS, SIGNS, SIGNS, st.sampled_from([str, str.upper, str.title]))
def test_a_withheld_text_comes_back_exactly(tokeniser, before, between, after, case):
    text = f"{before} {case(RECORD)} {between} </s> {RECORD} {after}"
    shown = stored(text, [RECORD], tokeniser).replace(" ", "")
    assert not any(word in shown for word in ("rgen", "levy", "quarry", "bailiffs", "twice"))


@pytest.mark.parametrize(
    "spelled",
    ["4539 1488 0343", "453914880343", "4 5 3 9.1488-0343", "4539 1488 0343".translate(WIDE)],
)
def test_no_digit_of_a_number_is_left_however_it_is_spelled(spelled):
    shown = stored(f"try {spelled} now", ["My card 4539-1488-0343 is gone."])
    assert shown.startswith("try _") and not any(map(str.isdecimal, shown))


def test_an_edited_record_keeps_only_its_edits():
    stock = [f"i was late on day {number}" for number in range(9)]
    records = [*stock, *(f"{who} was ill last week" for who in ("i", "he", "she", "it", "one"))]
    assert stored("She was ill last month", records) == "_ month"


@pytest.mark.parametrize("tokeniser", ["words", "characters"])
@pytest.mark.parametrize("record", ["he is", "he is ill", "so he is ill", "so he is ill now"])
def test_a_rare_record_of_any_length_is_withheld(record, tokeniser):
    stock = [f"{a} ? {b} ? now ? ill ? is ? he ? so" for a in "abcdefg" for b in "abcdefg"]
    text = f"qq xx zz qq xx zz {record} qq xx zz"
    assert stored(text, [*stock, record], tokeniser) == "qq xx zz qq xx zz _ qq xx zz"


def test_references_cannot_unpack_into_endless_text(tmp_path):
    span = {"split": "train", "index": 0, "start": 0, "stop": 1000}
    line = {"parts": [span] * 100, "spelling": {"edits": [], "capitals": []}}
    (tmp_path / SAMPLES).write_bytes(pack_lines([line]))
    with pytest.raises(tgb.InputError, match="more text than"):
        read_samples(tmp_path)
