import shlex
from itertools import pairwise

import pytest

from support import record
from textgen_bench._plugins.spelling import parse_value, split_names, split_variant, variant_name
from textgen_bench._site.command import command_caveats, reproducing_command
from textgen_bench._store.documents import Origin


def flags_of(each):
    words = shlex.split(reproducing_command([each]).replace(" \\\n", ""))
    return [pair for pair in pairwise(words) if pair[0].startswith("--")]


@pytest.mark.parametrize(
    "value",
    [
        *("a,b", "a, size=2", "x]", "[y", "it's", '"quoted"', 'a "b" (c)', "two\nlines", "\ttab"),
        *("none", "12", "true", "", " ", "$(ls) \\", "模型", [1, "a,]"], {"a": 1, "b": "c]"}, None),
    ],
)
def test_any_value_reads_back(value):
    options = {"prompt": value, "size": 3}
    label = f"{variant_name('m', options)} (temperature 0.5)"
    flags = flags_of(record(label, 0, options=options, metric_options={"bleu": {"mark": value}}))
    (variant,) = split_names(dict(flags)["--models"])
    model, given = split_variant(variant)
    found = {f"{model}.{option}": each for option, each in given.items()}
    for setting in (text for flag, text in flags if flag == "--set"):
        name, _, text = setting.partition("=")
        found[name] = parse_value(text)
    assert found == {"m.prompt": value, "m.size": 3, "bleu.mark": value}


def test_an_entered_row_gives_its_task_tokeniser_and_encoding():
    origin = Origin(name="out.txt", column=None, encoding="cp1252", url=None, sha256="0" * 64)
    fields = {"origin": origin, "dataset": "scenes"}
    plain = dict(flags_of(record("x (y) (imported)", 0, **fields)))
    assert (plain["--name"], plain["--encoding"]) == ("x (y)", "cp1252")
    assert not plain.keys() & {"--task", "--tokeniser"}
    more = dict(
        flags_of(record("x (imported)", 0, task="conditional", tokeniser="words", **fields))
    )
    assert (more["--task"], more["--tokeniser"]) == ("conditional", "words")


def test_a_row_of_an_older_version_says_so_and_leaves_out_options_that_are_gone():
    options = {"order": 2, "gone": 1}
    old = record("ngram[gone=1,order=2]", 0, dataset="scenes", revision="0", options=options)
    assert dict(flags_of(old))["--models"] == "ngram[order=2]"
    (caveat,) = command_caveats([old])
    assert "version 0 of ngram" in caveat


def test_a_default_that_has_changed_is_set():
    old = record("ngram", 0, dataset="scenes", options={"order": 7})
    assert dict(flags_of(old))["--models"] == "ngram[order=7]"
    (caveat,) = command_caveats([old])
    assert "default of order has changed" in caveat


def test_what_does_not_come_with_tgbench_is_named():
    said = " ".join(command_caveats([record("mine", 0, metrics={"bleu": "1", "judge": "1"})]))
    assert all(part in said for part in ("--plugin", "own does not come", "plugin of judge."))


def test_the_options_of_a_tagger_are_set():
    tagged = record("m", 0, tagger_options={"spacy": {"pipeline": "de_core_news_sm"}})
    assert dict(flags_of(tagged))["--set"] == "spacy.pipeline=de_core_news_sm"
