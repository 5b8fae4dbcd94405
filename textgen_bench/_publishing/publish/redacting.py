"""Store what a text shares with a corpus as references into that corpus."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from textgen_bench._store.samples import Redacted, Span
from textgen_bench._store.spelling import Spelling, small
from textgen_bench.text._units import UNIT, folded


class Shared(NamedTuple):
    """Characters of a text whose words, or most of them, one record has."""

    start: int
    stop: int
    record: int


class Letters:
    """A text's letters and digits, folded, each with the character that it came from."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.letters = "".join(map(folded, text))
        self.places = [place for place, character in enumerate(text) for _ in folded(character)]


def redacted(
    text: str, shared: Iterable[Shared], records: Callable[[int], tuple[Letters, dict[str, Any]]]
) -> Redacted:
    """`records` gives each one's tokens joined by spaces, and the fields that point to it."""
    lower, sources = small(text), dict[int, tuple[int, int]]()
    for each in shared:
        for place, theirs in _aligned(lower, each, records(each.record)[0]):
            sources.setdefault(place, (each.record, theirs))
    parts: list[str | dict[str, Any]] = []
    reached, last = 0, -1
    for place, (record, theirs) in sorted(sources.items()):
        (source, fields), gap = records(record), lower[reached:place]
        shift = ord(lower[place]) - ord(source.text[theirs])
        span = parts[-1] if record == last else None
        if (
            isinstance(span, dict)
            and span["stop"] + len(gap) == theirs
            and span["shift"] == shift
            and (not gap or (not shift and source.text[span["stop"] : theirs] == gap))
        ):
            span["stop"] = theirs + 1
        else:
            parts += [gap, fields | {"start": theirs, "stop": theirs + 1, "shift": shift}]
        reached, last = place + 1, record
    return Redacted(
        parts=[p if isinstance(p, str) else Span(**p) for p in (*parts, lower[reached:]) if p],
        spelling=Spelling.between(lower, text),
    )


def _aligned(text: str, shared: Shared, record: Letters) -> Iterator[tuple[int, int]]:
    """Each character of a word that the record has, with its place there."""
    at = max(0, record.letters.find(Letters(text[shared.start : shared.stop]).letters))
    for unit in UNIT.finditer(text, shared.start, shared.stop):
        word = Letters(unit[0])
        found = at if record.letters.startswith(word.letters, at) else -1
        if found >= 0 or (found := record.letters.find(word.letters)) >= 0:
            at = found + len(word.letters)
            theirs = record.places[found:at]
            yield from zip((unit.start() + place for place in word.places), theirs, strict=True)
