"""The words under a table. Each line is there only if the table has what it explains."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, product
from string import ascii_lowercase
from typing import Literal, TypeAlias

from textgen_bench._core.names import DEFAULT_TASK, REAL_TEXT
from textgen_bench._leaderboard.columns import (
    ARROWS,
    RANGE,
    TEMPERATURE,
    WEAKEST,
    Column,
    ranking_score,
)
from textgen_bench._leaderboard.notes import FLAGS
from textgen_bench._leaderboard.row import Row
from textgen_bench._leaderboard.significance import is_trained_once, tested

Key: TypeAlias = Literal["full", "short", "none"]

SELF_REPORTED = "† Self-reported: samples cannot confirm it."
RANK_RULE = "range: the ranks that the evidence allows, with 95% confidence."
TUNED = "temperature: where each model scored best, searched for without the test text."
REFERENCE = f"{REAL_TEXT} is the unranked reference: the dataset's own text, scored as samples are."

_DIRECTIONS = {
    "higher": "Higher is better.",
    "lower": "Lower is better.",
    "real": f"Nearer to {REAL_TEXT} is better.",
}
_MOST_NAMED = 3


def key_of(rows: Sequence[Row], columns: Sequence[Column], key: Key) -> list[str]:
    if key == "none":
        return []
    names = [column.name for column in columns]
    signs = [
        f"{arrow} {_DIRECTIONS[better]}"
        for better, arrow in ARROWS.items()
        if any(column.better == better for column in columns)
    ]
    signs += [SELF_REPORTED] * any(column.is_self_reported for column in columns)
    if key == "short":
        kinds = {row.interval_over.get(n) for row in rows if not row.is_reference for n in names}
        over = " or ".join(sorted(filter(None, kinds)))
        plain = [sign for sign in signs if sign[0] not in (ARROWS["higher"], ARROWS["lower"])]
        return [" ".join([f"± 95% interval over {over}."] * bool(over) + plain)]
    lines = [*_on_order(rows, names), " ".join(signs), on_intervals(rows, names)]
    # The other tasks' keys explain their scores' qualifiers.
    about = rows[0].about
    is_qualified = any(about.scores[name].qualifier for name in names if name in about.scores)
    lines += [about.task.key] * (is_qualified and rows[0].task != DEFAULT_TASK)
    lines += [REFERENCE] * any(row.is_reference for row in rows)
    lines += _on_flags(rows)
    return [line for line in lines if line]


def on_intervals(rows: Sequence[Row], names: Sequence[str]) -> str:
    """What each ± is over, naming the scores or the rows where the table has several kinds."""
    cells: dict[str, list[tuple[Row, str]]] = defaultdict(list)
    for name, row in product(names, rows):
        if over := row.interval_over.get(name):
            cells[over].append((row, name))
    if not cells:
        return ""
    # The last kind needs no list: it holds for the rest.
    kinds = sorted(cells, key=lambda over: (over == "seeds", over == "samples", len(cells[over])))
    phrases = [f"over {over}{_where(over, cells[over])}" for over in kinds[:-1]]
    phrases.append(f"{'otherwise ' * bool(phrases)}over {kinds[-1]}")
    line = f"± is a 95% interval {', '.join(phrases)}."
    if kinds == ["seeds"]:
        return line
    caveat = "Only one over seeds includes" if "seeds" in kinds else "It leaves out"
    return f"{line} {caveat} training's variance."


def on_ranks(rows: Sequence[Row]) -> Iterator[str]:
    ranked = [row for row in rows if row.rank]
    yield from [RANK_RULE] * bool(ranked)
    once = {row.model for row in ranked if is_trained_once(row)} if len(ranked) > 1 else set()
    if once & tested(ranked, ranking_score(rows) or ""):
        yield "A model of one seed is taken to vary as much as the others' seeds do."
    elif once:
        yield "Training varies, so a model of one seed could have any rank: run it with --seeds 3."


def note_letters(rows: Sequence[Row], key: Key) -> dict[str, str]:
    """A letter for each note, so that a note which many rows share is printed once."""
    letters = ("".join(each) for size in count(1) for each in product(ascii_lowercase, repeat=size))
    notes = dict.fromkeys(note for row in rows for note in row.all_notes if key != "none")
    return dict(zip(notes, letters, strict=False))


def _where(over: str, cells: list[tuple[Row, str]]) -> str:
    if over == "samples":
        return " for a row of one seed or one file"
    names = list(dict.fromkeys(name for _, name in cells))
    return f" for {', '.join(names[:_MOST_NAMED])}" + " and the like" * (len(names) > _MOST_NAMED)


def _on_order(rows: Sequence[Row], names: Sequence[str]) -> Iterator[str]:
    if score := ranking_score(rows):
        meaning = rows[0].about.scores[score].about.meaning.rstrip(".")
        yield f"Ranked by {score}." + f" {meaning}." * bool(meaning and score in names)
    if RANGE in names:
        yield from on_ranks(rows)
    if TEMPERATURE in names and any(row.temperature for row in rows):
        yield TUNED
    if WEAKEST in names and any(row.weakest for row in rows):
        yield f"{WEAKEST}: the part of {rows[0].about.ranked_by} that cost a row most."


def _on_flags(rows: Sequence[Row]) -> Iterator[str]:
    for flag, meaning in FLAGS.items():
        if any(flag in row.flags for row in rows):
            yield f"{flag}: the model {meaning}."
