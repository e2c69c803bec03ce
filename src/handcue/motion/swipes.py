"""Swipes and waves, from the path of each hand."""

import math
from collections.abc import Mapping, Sequence

from handcue.boxes import centres, long_sides
from handcue.media.frame import Frame
from handcue.motion.strokes import Point, Stroke, StrokeCutter
from handcue.results import Event
from handcue.skeleton import PALM, heading, palm_size
from handcue.stages import Sighting

_SWIPE_PALMS, _SWIPE_SECONDS = 1.7, 1.9
_WAVE_PALMS, _WAVE_STROKE_SECONDS, _WAVE_STROKES = 0.3, 0.85, 3
# A pause this long ends a wave, and a hand that is gone this long has left.
_PAUSE = 0.14
# A stroke back is the hand returning if it comes this soon, or twice as late and clearly slower.
_RETURN_SECONDS = 1.5


class Swipes:
    """Left and right are the performer's own."""

    names: Sequence[str] = ("swipe_left", "swipe_right", "swipe_up", "swipe_down", "wave")

    def watcher(self, mirrored: bool) -> SwipeWatcher:
        return SwipeWatcher(mirrored)


class SwipeWatcher:
    def __init__(self, mirrored: bool) -> None:
        self._mirrored, self._paths, self._first_frame = mirrored, dict[int, _Path](), True

    def update(self, time: float, hands: Mapping[int, Sighting], frame: Frame) -> list[Event]:
        events = []
        for number, hand in hands.items():
            point = _point(time, hand)
            if number not in self._paths:
                self._paths[number] = _Path(number, point, frame.pixels.shape, self._first_frame, self._mirrored)
            events += self._paths[number].add(point)
        for number, path in list(self._paths.items()):
            if time - path.latest.time > _PAUSE:
                events += path.finish()
            if time - path.latest.time > 2 * _RETURN_SECONDS:
                del self._paths[number]
        self._first_frame = False
        return events

    def finish(self) -> list[Event]:
        paths, self._paths = self._paths, {}
        return [event for path in paths.values() for event in path.finish()]


def _point(time: float, hand: Sighting) -> Point:
    if hand.landmarks is None:
        x, y = centres(hand.box).tolist()
        return Point(time, x, y, float(long_sides(hand.box)) / 2, True)
    # The palm stays put when fingers open and close.
    x, y, _ = (hand.landmarks[PALM, :].sum(axis=0) / len(PALM)).tolist()
    return Point(time, x, y, palm_size(hand.landmarks), abs(heading(hand.landmarks)) < math.radians(125))


class _Path:
    """One hand's strokes as gestures."""

    def __init__(self, hand: int, first: Point, shape: tuple[int, ...], at_start: bool, mirrored: bool) -> None:
        self._hand, self._first, self._at_start, self._mirrored = hand, first, at_start, mirrored
        self._height, self._width = shape[:2]
        self._cutter, self.latest = StrokeCutter(), first
        self._swings: list[Stroke] = []
        self._swiped: Stroke | None = None

    def add(self, point: Point) -> list[Event]:
        if point.time - self.latest.time > _PAUSE and self._is_low(self.latest):
            self._first, self._at_start = point, False
        self.latest = point
        events = self._take(stroke) if (stroke := self._cutter.add(point)) else []
        if self._swings and not self._cutter.current and point.time - self._swings[-1].end.time > _PAUSE:
            events += self._end_wave()
        return events

    def finish(self) -> list[Event]:
        stroke, self._cutter.current = self._cutter.current, None
        # Dropping the hand out of the picture is not a swipe.
        dropped = stroke and stroke.down > abs(stroke.across) and self._is_low(stroke.end)
        return (self._take(stroke) if stroke and not dropped else []) + self._end_wave()

    def _is_low(self, point: Point) -> bool:
        return point.y > self._height - 1.2 * point.palm

    def _take(self, stroke: Stroke) -> list[Event]:
        if stroke.length < _WAVE_PALMS:
            return []
        swinging = abs(stroke.across) > abs(stroke.down) and stroke.seconds < _WAVE_STROKE_SECONDS and stroke.end.raised
        if swinging and self._swings and stroke.opposes(self._swings[-1]):
            self._swings.append(stroke)
            # A long stroke after a short one is a swipe with a wind-up.
            if len(self._swings) > 2 or stroke.length < 2.5 * self._swings[0].length:
                self._swiped = None
                return []
        events = self._end_wave()
        self._swings = [stroke] * swinging
        return events + self._swipe(stroke)

    def _swipe(self, stroke: Stroke) -> list[Event]:
        along, aside = max(abs(stroke.across), abs(stroke.down)), min(abs(stroke.across), abs(stroke.down))
        if along < _SWIPE_PALMS or aside > 0.65 * along:
            return []
        before, self._swiped = self._swiped, None
        if before and _returns(stroke, before):
            return []
        if stroke.seconds > _SWIPE_SECONDS or not (stroke.start.raised and stroke.end.raised) or self._enters(stroke):
            return []
        self._swiped = stroke
        if along == abs(stroke.down):
            name = "swipe_down" if stroke.down > 0 else "swipe_up"
        else:
            name = "swipe_left" if (stroke.across > 0) != self._mirrored else "swipe_right"
        return [self._event(name, stroke, stroke, stroke.length)]

    def _enters(self, stroke: Stroke) -> bool:
        """Whether the stroke only brought the hand into view."""
        if stroke.start.time - self._first.time > 0.15:
            return False
        if abs(stroke.down) > abs(stroke.across):
            return not self._at_start or (stroke.down < 0 and self._is_low(stroke.start))
        return not self._at_start and abs(stroke.end.x - stroke.start.x) < 0.5 * self._width

    def _end_wave(self) -> list[Event]:
        swings, self._swings = self._swings, []
        if len(swings) < _WAVE_STROKES:
            return []
        return [self._event("wave", swings[0], swings[-1], len(swings) * _SWIPE_PALMS / _WAVE_STROKES)]

    def _event(self, name: str, first: Stroke, last: Stroke, extent: float) -> Event:
        """The score grows from 0.75, for a motion that barely counts, towards 1."""
        score = 1 - 0.25 * (_SWIPE_PALMS / extent) ** 2
        return Event("motion", "end", name, (self._hand,), first.start.time, last.end.time, score)


def _returns(stroke: Stroke, swipe: Stroke) -> bool:
    slower = stroke.length / stroke.seconds < 0.7 * swipe.length / swipe.seconds
    return stroke.opposes(swipe) and stroke.start.time - swipe.end.time < _RETURN_SECONDS * (2 if slower else 1)
