"""A hand's path cut into straight strokes. Lengths are in palms, so the distance to the camera does not matter."""

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

# Speed is measured over this long, at any frame rate.
_SPAN = 0.095
_MOVING, _STOPPED = 0.9, 0.45
# A still hand seems to move this far, which must not prolong a stroke.
_JITTER = 0.04


class Point(NamedTuple):
    """Where a hand is, in pixels. ``raised`` is False for one that hangs down."""

    time: float
    x: float
    y: float
    palm: float
    raised: bool


@dataclass
class Stroke:
    start: Point
    end: Point

    @property
    def palm(self) -> float:
        return (self.start.palm + self.end.palm) / 2

    @property
    def across(self) -> float:
        return (self.end.x - self.start.x) / self.palm

    @property
    def down(self) -> float:
        return (self.end.y - self.start.y) / self.palm

    @property
    def length(self) -> float:
        return math.hypot(self.across, self.down)

    @property
    def seconds(self) -> float:
        return self.end.time - self.start.time

    def opposes(self, other: Stroke) -> bool:
        return self.across * other.across + self.down * other.down < -0.6 * self.length * other.length


class StrokeCutter:
    """A stroke begins when the hand moves, and ends where it stops or turns back. ``current`` is the open one."""

    def __init__(self) -> None:
        self._recent: deque[Point] = deque()
        self.current: Stroke | None = None

    def add(self, point: Point) -> Stroke | None:
        """Take the next point, and give the stroke that it ends, if any."""
        recent = self._recent
        recent.append(point)
        while len(recent) > 2 and point.time - recent[1].time > _SPAN:
            recent.popleft()
        step, stroke = Stroke(recent[0], point), self.current
        if step.seconds <= _SPAN:
            return None
        if stroke is None:
            self.current = step if step.length > _MOVING * step.seconds else None
            return None
        # By the same palm, since that jitters too.
        if Stroke(stroke.start, point._replace(palm=stroke.end.palm)).length > stroke.length + _JITTER:
            stroke.end = point
        onward = (step.across * stroke.across + step.down * stroke.down) / (stroke.length + 1e-9)
        if onward > _STOPPED * step.seconds:
            return None
        turn = Stroke(stroke.end, point)
        self.current = turn if turn.length > _MOVING * max(turn.seconds, _SPAN) else None
        return stroke
