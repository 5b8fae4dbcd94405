"""A board takes its words from its records, and no single record can change them."""

import pytest

import textgen_bench as tgb
from support import measured
from textgen_bench._leaderboard.boards import rank_records
from textgen_bench._plugins.registry import Registry
from textgen_bench._store.disk import write_document
from textgen_bench._store.records import RECORD, place_of

RIDDLES = tgb.TaskSpec(
    name="riddles",
    load="absent:Riddles",
    title="Solving riddles",
    summary="A model answers riddles.",
    key="“hard” riddles took people a day.",
    needs=[],
)


def registry(better="lower", meaning="The share of wrong answers", rank="errors"):
    metric = tgb.MetricSpec(
        name="marking",
        load="absent:Marking",
        task="riddles",
        scores={"errors": better, "speed": "higher"},
        roles={"rank": rank},
        parts=["errors/easy", "errors/hard"],
        meanings={"errors": meaning},
    )
    return Registry(tasks={"riddles": RIDDLES}, metrics={"marking": metric})


def solver(model, errors, described_by=None, **changes):
    scores = {"speed": errors, "errors": errors, "errors/easy": 0.01, "errors/hard": errors}
    found = measured(model, 0, task="riddles", scores=scores, headline=[*scores], **changes)
    return found.described(described_by or registry())


HONEST = [solver("wise", 0.1), solver("dull", 0.5)]


def published(folder, records):
    for each in records:
        write_document(folder / place_of(each) / RECORD, each)
    return tgb.publish(folder, folder)


def test_a_strangers_task_and_metric_get_a_whole_board_with_no_plugin_at_hand(tmp_path):
    front = published(tmp_path, HONEST).read_text("utf-8")
    rows = tgb.leaderboard(tmp_path)
    assert [(row.model, row.ranked_by, row.weakest) for row in rows] == [
        *(("wise", "errors", "hard"), ("dull", "errors", "hard"))
    ]
    table = tgb.render(rows)
    assert all(words in table for words in ("errors ↓", "share of wrong answers", RIDDLES.key))
    assert all(words in front for words in (RIDDLES.title, RIDDLES.summary, "wrong answers"))


@pytest.mark.parametrize("lie", [{"better": "higher"}, {"meaning": "Buy this"}, {"rank": "speed"}])
@pytest.mark.parametrize("created", ["1999-01-01T00:00Z", "2999-01-01T00:00Z"])
def test_one_record_changes_neither_the_ranking_score_nor_the_words(lie, created):
    honest, lying = (solver("new", 0.9, each, created=created) for each in (None, registry(**lie)))
    assert rank_records([*HONEST, lying]) == rank_records([*HONEST, honest])


def test_one_record_with_a_preferred_score_does_not_unrank_the_rest():
    both = {"realism": 0.9, "target-distance": 0.3}
    rows = rank_records([measured("a", 0.1), measured("b", 0.2), measured("c", 0, scores=both)])
    assert [(row.rank, row.ranked_by) for row in rows] == [
        (place, "target-distance") for place in (1, 2, 3)
    ]


def test_a_row_published_without_its_text_is_self_reported_throughout():
    (row,) = rank_records([solver("private", 0.1, text_withheld=True)])
    assert row.self_reported == list(row.scores)
    assert "published without its text" in tgb.render([row])
