"""One hand's state along a video."""

import math

import numpy as np

from handcue.boxes import centres, long_sides
from handcue.posture.second_look import BEYOND_DOUBT, EXPECTED
from handcue.results import UNKNOWN
from handcue.skeleton import outline_box
from handcue.stages import Sighting
from handcue.tracking.debounce import Debouncer
from handcue.tracking.smoothing import LandmarkFilter, share_of_new

_SCORE_LAG = 0.06
_SIDE_LAG = 0.4
_VELOCITY_LAG = 0.04
# A hand may stop at any moment, so it is expected to keep its course only this long.
_COASTING_SECONDS = 0.1
# A look can go on seeing a hand in an arm. After this long in doubt, the locator must find it again.
_SECONDS_IN_DOUBT = 0.44


class Track:
    """A hand that has been seen. ``steady`` is its latest sighting, smoothed."""

    def __init__(self, number: int, sighting: Sighting, time: float) -> None:
        self.id, self.seen, self.gesture = number, time, UNKNOWN
        self.latest = self.steady = sighting
        self.debouncer = Debouncer(number)
        self._velocity, self._confirmed = np.zeros(3), time
        self._filter = None if sighting.landmarks is None else LandmarkFilter(sighting.landmarks)

    @property
    def sure(self) -> bool:
        return self.latest.presence >= BEYOND_DOUBT

    def trusted(self, time: float) -> bool:
        return self.sure or time - self._confirmed < _SECONDS_IN_DOUBT

    def expected(self, time: float) -> Sighting:
        """Where the hand should be now."""
        shift = self._velocity * min(time - self.seen, _COASTING_SECONDS)
        landmarks = None if self.latest.landmarks is None else self.latest.landmarks + shift
        return Sighting(self.latest.box + shift[[0, 1, 0, 1]], EXPECTED, landmarks=landmarks)

    def distance(self, sighting: Sighting, time: float) -> float:
        """How far a sighting is from the expected place, in hand lengths. A different size counts as distance too."""
        box = self.expected(time).box
        own, other = long_sides(box), long_sides(sighting.box)
        return math.dist(centres(box), centres(sighting.box)) / max(own, other) + abs(math.log(own / other))

    def see(self, sighting: Sighting, time: float, detected: bool = False) -> None:
        seconds, before = time - self.seen, self.steady
        step = (centres(sighting.box) - centres(self.latest.box)) / seconds
        self._velocity[:2] += share_of_new(seconds, _VELOCITY_LAG) * (step - self._velocity[:2])
        self.latest, self.seen = sighting, time
        self._confirmed = time if detected or self.sure else self._confirmed
        self.steady = steady = Sighting(sighting.box, sighting.presence, embedding=sighting.embedding)
        if sighting.scores is not None and before.scores is not None:
            steady.scores = before.scores + share_of_new(seconds, _SCORE_LAG) * (sighting.scores - before.scores)
        if sighting.right is not None and before.right is not None:
            steady.right = before.right + share_of_new(seconds, _SIDE_LAG) * (sighting.right - before.right)
        if self._filter and sighting.landmarks is not None:
            steady.landmarks = self._filter(sighting.landmarks, seconds)
            steady.box = outline_box(steady.landmarks)
