"""Recognition along a video, one frame at a time."""

import math
from dataclasses import replace
from itertools import count, product
from numbers import Real
from time import monotonic

import numpy as np

from handcue.errors import NeedsColourError, UsageError
from handcue.media.frame import Frame
from handcue.media.photos import ColorOrder, Picture, as_frame
from handcue.neighbours import alone
from handcue.pipeline import Pipeline
from handcue.results import UNKNOWN, Event, Result
from handcue.stages import Sighting
from handcue.tracking.track import Track

# Seconds between searches of the whole frame. Like the debouncer's, they avoid common frame times.
_SEARCH_WHEN_EMPTY = 0.09
_SEARCH_WHEN_FOLLOWING = 0.39
_SEARCH_CLOSER = 0.59
_SECONDS_TO_FORGET = 0.59
_SECONDS_BETWEEN_ADAPTING = 0.19
_FARTHEST_MATCH = 3.5


class Tracker:
    """Follows hands through frames that come in order. Get one from ``Recognizer.tracker``, one for each video."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self._adapted, self._seen_colour = -math.inf, False
        self._ids, self._tracks = count(1), list[Track]()
        self._frames, self._time, self._searched = 0, -math.inf, -math.inf
        self._searched_closer = -math.inf
        self._motions = pipeline.motion.watcher(pipeline.mirrored) if pipeline.motion else None
        self._created = monotonic()

    def update(self, frame: Picture, time: float | None = None, color: ColorOrder | None = None) -> Result:
        """Take the next frame.

        Args:
            frame: An array, a PIL image or a photo's path.
            time: In seconds, later than the frame before. By default, the time since the tracker was made.
            color: The order of a colour array: "bgr" or "rgb".
        """
        time = monotonic() - self._created if time is None else time
        if not isinstance(time, Real) or not math.isfinite(time) or float(time) < self._time:
            raise UsageError(f"time must be a number of seconds that does not go back, not {time!r}")
        return self.step(as_frame(frame, color)._replace(index=self._frames, time=float(time)))

    def step(self, frame: Frame) -> Result:
        """Take the next frame of an opened source."""
        # Coarse clocks repeat a time.
        time, before = max(frame.time, self._time + 1e-4), self._time
        if prepared := self._prepare(frame):
            self._follow(prepared, time, [track for track in self._tracks if track.seen == before])
        self._frames, self._time = self._frames + 1, time

        pipeline, seen = self.pipeline, [track for track in self._tracks if track.seen == time]
        hands = pipeline.best(
            [pipeline.hand(t.id, t.steady, pipeline.name(t.steady, t.gesture), prepared or frame) for t in seen]
        )
        if pipeline.skin and pipeline.adapts and time - self._adapted > _SECONDS_BETWEEN_ADAPTING:
            for hand in [hand for hand in hands if hand.gesture != UNKNOWN][:1]:
                skin = pipeline.skin.adapted(frame.pixels, np.array(hand.box) * frame.pixels.shape[1] / frame.size[0])
                self.pipeline, self._adapted = replace(pipeline, skin=skin), time
        shown = {hand.id: (hand.gesture, hand.score) for hand in hands}
        events: list[Event] = []
        for track in self._tracks:
            track.gesture, score = shown.get(track.id, (UNKNOWN, 0.0))
            events += track.debouncer.update(time, track.gesture, score)
        if self._motions:
            events += self._wanted(self._motions.update(time, {t.id: t.latest for t in seen if t.id in shown}, frame))
        self._tracks = [track for track in self._tracks if time - track.seen < _SECONDS_TO_FORGET]
        if frame.last:
            events += self.finish()
        return Result(hands, frame.size, events, frame.source, frame.index, frame.time)

    def finish(self) -> list[Event]:
        """End the gestures that are still going. Call it after the last frame."""
        tracks, self._tracks = self._tracks, []
        events = [event for track in tracks for event in track.debouncer.finish()]
        return events + (self._wanted(self._motions.finish()) if self._motions else [])

    def _wanted(self, motions: list[Event]) -> list[Event]:
        return [e for e in motions if e.gesture in self.pipeline.allowed and e.score >= self.pipeline.threshold]

    def _prepare(self, frame: Frame) -> Frame | None:
        try:
            prepared = self.pipeline.prepare(frame)
        except NeedsColourError:
            # A colour video may fade to black, or start on it.
            if not self._seen_colour and frame.pixels.std() > 8:
                raise
            return None
        self._seen_colour = True
        return prepared

    def _follow(self, frame: Frame, time: float, active: list[Track]) -> None:
        """Look where each hand should be; search the whole frame only when one is lost or a search is due."""
        followed: list[Sighting] = []
        expected = {track: track.expected(time) for track in active}
        sure = [hand for track, hand in expected.items() if track.sure]
        for track, hand in expected.items():
            if hand.landmarks is not None and track.trusted(time):
                for sighting in self.pipeline.examine(alone(frame.pixels, hand, sure), [hand], followed):
                    track.see(sighting, time)
                    followed.append(sighting)
        due = time - self._searched > (_SEARCH_WHEN_FOLLOWING if followed else _SEARCH_WHEN_EMPTY)
        if due or len(followed) < len(active):
            thorough = not followed and time - self._searched_closer > _SEARCH_CLOSER
            self._searched, self._searched_closer = time, time if thorough else self._searched_closer
            self._adopt(self.pipeline.search(frame.pixels, followed, thorough), time)

    def _adopt(self, sightings: list[Sighting], time: float) -> None:
        """Give each sighting to the nearest hand that has gone missing, or a new id."""
        missing = [track for track in self._tracks if track.seen < time]
        free = dict(enumerate(sightings))
        pairs = [(track.distance(free[index], time), index, track) for track, index in product(missing, free)]
        for distance, index, track in sorted(pairs, key=lambda pair: pair[0]):
            if distance < _FARTHEST_MATCH and index in free and track.seen < time:
                track.see(free.pop(index), time, detected=True)
        self._tracks += [Track(next(self._ids), sighting, time) for sighting in free.values()]
