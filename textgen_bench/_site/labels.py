"""Where a plot's labels go, so that none covers another, a point or an axis."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, tee
from math import cos, dist, pi, sin
from typing import NamedTuple

Point = tuple[float, float]
Line = tuple[Point, Point]

MARKER_RADIUS = 4.5
_STEP, _FARTHEST = 7, 150
_DIRECTIONS = 24
_TRIES = 6


class Box(NamedTuple):
    """In typographic points, from the lower left corner of the axes."""

    left: float
    bottom: float
    right: float
    top: float

    @classmethod
    def around(cls, centre: Point, width: float, height: float) -> "Box":
        x, y = centre
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    def nearest_to(self, point: Point) -> Point:
        x, y = point
        return min(max(x, self.left), self.right), min(max(y, self.bottom), self.top)

    def overlaps(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.bottom < other.top and other.bottom < self.top

    def holds(self, other: "Box") -> bool:
        return all(self.nearest_to(corner) == corner for corner in (other[:2], other[2:]))

    def is_crossed(self, start: Point, end: Point) -> bool:
        """Whether the line between two points passes through it."""
        (x0, y0), (x1, y1) = start, end
        if not self.overlaps(Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))):
            return False
        sides = {
            (x1 - x0) * (y - y0) > (y1 - y0) * (x - x0)
            for x in (self.left, self.right)
            for y in (self.bottom, self.top)
        }
        return len(sides) == 2


def placed(
    points: Sequence[Point], sizes: Sequence[Point], frame: Box, curves: Sequence[Line] = ()
) -> list[Box | None]:
    """A box of each size near its point and clear of `curves`, or None where there is no room.

    A line from a point to its box crosses no other box. The most crowded points choose first,
    and those that the others' boxes then wall in choose first in another try.
    """

    def crowding(index: int) -> float:
        return sum(1 / (_STEP + dist(points[index], other)) for other in points)

    order = sorted(range(len(points)), key=crowding, reverse=True)
    best: dict[int, Box] = {}
    for _ in range(_TRIES):
        sheet = _Sheet(frame, points, list(curves))
        for index in order:
            sheet.place(index, sizes[index])
        best = max(best, sheet.boxes, key=len)
        if len(best) == len(points):
            break
        order.sort(key=sheet.boxes.__contains__)
    return [best.get(index) for index in range(len(points))]


@dataclass
class _Sheet:
    frame: Box
    points: Sequence[Point]
    lines: list[Line]
    boxes: dict[int, Box] = field(default_factory=dict)

    @cached_property
    def _markers(self) -> list[Box]:
        return [Box.around(point, 2 * MARKER_RADIUS, 2 * MARKER_RADIUS) for point in self.points]

    def place(self, index: int, size: Point) -> None:
        point = self.points[index]
        free, again = tee(box for box in _around(point, size) if self._is_free(box, point))
        clear = (box for box in free if self._is_unmistakable(box, index))
        if box := next(chain(clear, again), None):
            self.boxes[index] = box
            self.lines.append((point, box.nearest_to(point)))

    def _is_free(self, box: Box, point: Point) -> bool:
        others, end = self.boxes.values(), box.nearest_to(point)
        return (
            self.frame.holds(box)
            and not any(map(box.overlaps, chain(others, self._markers)))
            and not any(box.is_crossed(*line) for line in self.lines)
            and not any(other.is_crossed(point, end) for other in others)
        )

    def _is_unmistakable(self, box: Box, index: int) -> bool:
        """No other point lies on the line or hard by the box, where it would seem to be meant."""
        point = self.points[index]
        room = Box(box.left - 4, box.bottom - 2, box.right + 4, box.top + 2)
        return not any(
            marker.overlaps(room) or marker.is_crossed(point, box.nearest_to(point))
            for marker in self._markers
            if not marker.overlaps(self._markers[index])
        )


def _around(point: Point, size: Point) -> Iterator[Box]:
    """Nearest first, and at each distance the level directions first."""
    angles = sorted(
        (2 * pi * n / _DIRECTIONS for n in range(_DIRECTIONS)), key=lambda a: round(abs(sin(a)), 6)
    )
    for gap in range(_STEP, _FARTHEST, _STEP):
        for angle in angles:
            centre = (
                point[0] + gap * cos(angle) + size[0] / 2 * max(-1, min(1, 4 * cos(angle))),
                point[1] + gap * sin(angle) + size[1] / 2 * max(-1, min(1, 1.5 * sin(angle))),
            )
            yield Box.around(centre, *size)
