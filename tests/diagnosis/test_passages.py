import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textgen_bench as tgb
from textgen_bench._diagnosis.passages import find_passages

# Two words make long shared runs common, and so ties and overlaps.
TEXTS = st.lists(
    st.lists(st.sampled_from(["aa", "bb"]), max_size=22).map(tuple), min_size=1, max_size=6
)


def leaked_spans(text, records):
    """By the definition, with no care for time."""
    spans = ((a, b) for a in range(len(text)) for b in range(a + 1, len(text) + 1))
    return [
        (a, b)
        for a, b in spans
        for record in records
        if (b - a >= 8 and " ".join(text[a:b]) in " ".join(record))
        or (text[a:b] == record and (b - a >= 4 or text == record))
    ]


@settings(max_examples=80)
@given(TEXTS, TEXTS)
def test_leaks_are_those_of_the_definition(samples, records):
    found = find_passages(samples, records)
    others = [records] * len(samples) + [
        records[:i] + records[i + 1 :] for i in range(len(records))
    ]
    spans = list(map(leaked_spans, samples + records, others))
    assert found.longest.tolist() == [max((b - a for a, b in each), default=0) for each in spans]
    for index, sample in enumerate(samples):
        passages = found.passages.get(index, [])
        covered = {i for each in passages for i in range(each.start, each.start + each.length)}
        assert covered == {i for a, b in spans[index] for i in range(a, b)}
        for each in passages:
            assert each.words(sample) == records[each.record][each.record_start :][: each.length]


def leaks_of(sample, record, tokeniser="words"):
    found = find_passages(*([tgb.tokenise(text, tokeniser)] for text in (sample, record)))
    return int(found.longest[0])


@pytest.mark.parametrize("tokeniser", ["words", "texygen", "whitespace"])
def test_case_and_punctuation_hide_no_leak(tokeniser):
    record = "Ida Moss, 41, lives alone. Her key is under the pot."
    sample = "note: IDA MOSS 41 lives alone; her key (is) under the pot and so on"
    assert leaks_of(sample, record, tokeniser) == 11


@pytest.mark.parametrize("tokeniser", ["words", "texygen"])
def test_a_long_run_is_twelve_characters_in_a_script_without_spaces(tokeniser):
    record = "我们明天上午一起去海边看日出然后回家吃饭"
    assert leaks_of(f"他说{record[2:14]}吧", record, tokeniser) == 12
    assert leaks_of(f"他说{record[2:13]}吧", record, tokeniser) == 0


def test_a_few_letters_are_no_leak_when_each_is_a_token():
    record = "the committee postponed its decision until the following spring"
    assert leaks_of("the committee met", record, "characters") == 0
    assert leaks_of(f"so {record[4:]}", record, "characters") == 52
