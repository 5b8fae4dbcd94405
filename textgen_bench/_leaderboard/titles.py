"""What a ranking and its rows are called, and why it stands apart from another of that name."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from textgen_bench._leaderboard.grouping import TASK, Ranking
from textgen_bench._leaderboard.row import Row
from textgen_bench._plugins.spelling import variant_name
from textgen_bench._store.documents import Record

_SHORT = 44


def titled(rankings: Iterable[Ranking]) -> Iterator[tuple[str, Ranking]]:
    namesakes: dict[str, list[Ranking]] = defaultdict(list)
    for ranking in rankings:
        title = _title(ranking)
        (alike := namesakes[title]).append(ranking)
        if len(alike) > 1:
            title += f" (separate ranking {len(alike)}: {'; '.join(_reasons(ranking, alike[0]))})"
        yield title, ranking


def conditions_of(row: Row) -> str:
    """Its board's title, less the dataset and the task."""
    return row.board.removeprefix(f"{row.dataset}: {row.task}, ")


def short_names(rows: Sequence[Record]) -> dict[str, str]:
    """By their whole names. Rows that would have one short name keep their whole ones."""
    names = {row.model: _short_name(row, rows) for row in rows}
    counts = Counter(names.values())
    return {whole: short if counts[short] == 1 else whole for whole, short in names.items()}


def _short_name(row: Record, rows: Sequence[Record]) -> str:
    """It keeps the options that set it apart from its namesakes, and then text before numbers."""
    name, changed = row.variant.name, row.variant.changed
    if len(variant_name(name, changed)) <= _SHORT or row.origin:
        return row.model
    namesakes = [each.variant.changed for each in rows if each.variant.name == name]

    def dullness(option: str) -> tuple[int, bool]:
        value = changed[option]
        return sum(each.get(option) == value for each in namesakes), not isinstance(value, str)

    kept: dict[str, object] = {}
    for option in sorted(changed, key=dullness):
        if len(variant_name(name, kept | {option: changed[option]})) <= _SHORT:
            kept[option] = changed[option]
    short = f"{variant_name(name, kept)[:-1]},…]" if kept else f"{name}[…]"
    return f"{short} ({row.qualifier})" if row.qualifier else short


def _title(ranking: Ranking) -> str:
    first = ranking.records[0]
    conditions = f"{first.protocol} protocol, " * ranking.about.task.decodes
    conditions += f"{first.preset} preset"
    # Format 1 had no choice of tokeniser, and its boards keep their titles.
    if not ranking.has_usual_tokeniser and any(each.scored_in > 1 for each in ranking.records):
        conditions += f", {first.tokeniser} tokeniser"
    return f"{first.dataset}: {first.task}, {conditions}"


def _reasons(ranking: Ranking, main: Ranking) -> Iterator[str]:
    one, other = ranking.records[0], main.records[0]
    if one.tokeniser != other.tokeniser:
        yield f"{one.tokeniser} tokeniser, not {other.tokeniser}"
    elif one.data != other.data:
        yield "other data of the same name"
    if not main.has_count_near(ranking.count):
        yield f"{ranking.count:,} samples, not {main.count:,}"
    for name, version in ranking.versions.items():
        theirs = main.versions.get(name, version)
        if version.revision != theirs.revision:
            yield f"{name} version {version.revision}, not {theirs.revision}"
        elif version != theirs and name == TASK:
            yield "every target of a source" if one.several_targets else "one target of a source"
        elif version != theirs:
            yield f"other options of {name}"
