"""The words under a table. Each line is there only if the table has what it explains."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, product
from string import ascii_lowercase

from textgen_bench._core.names import REAL_TEXT
from textgen_bench._leaderboard.columns import ARROWS, RANK, WEAKEST, Column, ranking_score
from textgen_bench._leaderboard.marks import FLAGS
from textgen_bench._leaderboard.row import Row, made_of
from textgen_bench._plugins.registry import installed
from textgen_bench._tasks import DEFAULT_TASK, TASKS

SELF_REPORTED = "† Self-reported: samples cannot confirm it."
RANK_RULE = "A row's rank is one more than the number of rows that are significantly better."
REFERENCE = f"{REAL_TEXT} is the unranked reference: the dataset's own text, scored as samples are."

_DIRECTIONS = {
    "higher": "Higher is better.",
    "lower": "Lower is better.",
    "real": f"Nearer to {REAL_TEXT} is better.",
}
_MOST_NAMED = 3


def key_of(rows: Sequence[Row], columns: Sequence[Column]) -> list[str]:
    names = [column.name for column in columns]
    signs = [
        f"{arrow} {_DIRECTIONS[better]}"
        for better, arrow in ARROWS.items()
        if any(column.better == better for column in columns)
    ]
    signs += [SELF_REPORTED] * any(column.is_self_reported for column in columns)
    lines = [" ".join(_on_order(rows, names)), " ".join(signs), on_intervals(rows, names)]
    # The other tasks' keys explain their scores' suffixes.
    if (task := TASKS[rows[0].task]) is not DEFAULT_TASK and any("/" in name for name in names):
        lines.append(task.key)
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
    if len(ranks := [row.rank for row in rows if row.rank]) > 1:
        yield RANK_RULE
    if ranks != sorted(ranks):
        yield "Rows are in order of score, so a less certain one can outrank a row above it."


def note_marks(rows: Sequence[Row]) -> dict[str, str]:
    """A letter for each note, so that a note which many rows share is printed once."""
    letters = ("".join(each) for size in count(1) for each in product(ascii_lowercase, repeat=size))
    notes = dict.fromkeys(note for row in rows for note in row.notes)
    return dict(zip(notes, letters, strict=False))


def meaning_of(score: str) -> str:
    """In its metric's words, or empty if that is not installed."""
    names = {score, score.partition("/")[0]}
    owners = (each for each in installed().metrics.values() if names & each.scores.keys())
    return next((each.meaning(score) for each in owners), "")


def _where(over: str, cells: list[tuple[Row, str]]) -> str:
    if over == "samples":
        return " for a row of one seed or one file"
    names = list(dict.fromkeys(name for _, name in cells))
    return f" for {', '.join(names[:_MOST_NAMED])}" + " and the like" * (len(names) > _MOST_NAMED)


def _on_order(rows: Sequence[Row], names: Sequence[str]) -> Iterator[str]:
    if score := ranking_score(rows):
        meaning = meaning_of(score).rstrip(".")
        yield f"Ranked by {score}." + f" {meaning}." * bool(meaning and score in names)
    if RANK in names:
        yield from on_ranks(rows)
    whole = next((name for name in made_of() if any(name in row.scores for row in rows)), None)
    if WEAKEST in names and whole:
        yield f"{WEAKEST} is the part of {whole} that cost a row most."


def _on_flags(rows: Sequence[Row]) -> Iterator[str]:
    for flag, meaning in FLAGS.items():
        if any(flag in row.flags for row in rows):
            yield f"{flag}: the model {meaning}."
