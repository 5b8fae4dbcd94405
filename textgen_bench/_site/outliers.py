"""Which series lie so far from the rest that, drawn to scale, they would flatten a plot."""

from collections.abc import Sequence

from textgen_bench._site.labels import Point

_FEWEST_KEPT = 3
_ONE_IN = 6
_SHRINKAGE = 2.5


def outliers(series: Sequence[Sequence[Point]], always: Sequence[Point] = ()) -> set[int]:
    """The fewest without which an axis is under two fifths as long. `always` stays in view."""
    most = min(max(1, len(series) // _ONE_IN), len(series) + bool(always) - _FEWEST_KEPT)
    found: set[int] = set()
    for axis in (1, 0):
        values = {n: [p[axis] for p in points] for n, points in enumerate(series) if n not in found}
        found |= _far(values, [point[axis] for point in always], most - len(found))
    return found


def _far(values: dict[int, list[float]], always: list[float], most: int) -> set[int]:
    lowest = sorted(values, key=lambda place: min(values[place]))
    highest = sorted(values, key=lambda place: max(values[place]), reverse=True)

    def length(without: set[int]) -> float:
        shown = always + [value for place in values.keys() - without for value in values[place]]
        return max(shown) - min(shown)

    cuts = (
        {*lowest[:low], *highest[: n - low]} for n in range(1, most + 1) for low in range(n + 1)
    )
    return next((cut for cut in cuts if 0 < _SHRINKAGE * length(cut) < length(set())), set())
