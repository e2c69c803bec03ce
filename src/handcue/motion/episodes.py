"""Where a gesture starts and ends in an untrimmed stream: from leaving a resting state to settling again."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from handcue.posture.features import features
from handcue.skeleton import INDEX_TIP, PALM, THUMB_TIP, palm_size
from handcue.stages import Sighting
from handcue.tracking.smoothing import share_of_new

# In units of posture distance.
_ACTIVE, _NEAR = 0.4, 0.6
# A still hand's readings jump about. So change is a quick average leaving a slow one; these are their lags.
_QUICK, _SLOW = 0.06, 0.3
_LEAD_IN = 0.125
_PER_PALM_MOVED = 1.3
_SETTLE, _PAUSE, _GONE, _HOLD = 0.09, 0.24, 0.19, 1.5
_JUMP_SECONDS, _BESIDE_JUMP = 0.09, 0.3
LONGEST_SECONDS = 8.0


class Moment(NamedTuple):
    """The one or two largest hands of a frame.

    Attributes:
        shape: Their mean features.
        places: x and y of the palms' centre, and of the larger hand's index and thumb tips, in pixels.
        palm: The larger hand's size.
    """

    time: float
    shape: np.ndarray
    places: np.ndarray
    palm: float
    hands: tuple[int, ...]

    @classmethod
    def of(cls, time: float, sightings: Mapping[int, Sighting]) -> Moment | None:
        hands = [
            (palm_size(hand.landmarks), number, hand.landmarks, features(hand.embedding, hand.landmarks))
            for number, hand in sightings.items()
            if hand.landmarks is not None and hand.embedding is not None
        ]
        if not hands:
            return None
        palms, numbers, skeletons, shapes = zip(*sorted(hands, key=lambda hand: -hand[0])[:2], strict=True)
        centre = sum(skeleton[PALM, :2].sum(axis=0) for skeleton in skeletons) / (len(PALM) * len(skeletons))
        places = np.concatenate([centre, skeletons[0][(INDEX_TIP, THUMB_TIP), :2].ravel()])
        return cls(time, (shapes[0] + shapes[-1]) / 2, places, palms[0], tuple(sorted(numbers)))

    def towards(self, other: Moment, share: float) -> Moment:
        ends: Iterable[tuple[Any, Any]] = zip(self[:4], other[:4], strict=True)
        time, shape, places, palm = (own + share * (its - own) for own, its in ends)
        return Moment(time, shape, places, palm, (other if share > 0.5 else self).hands)

    def unlike(self, other: Moment) -> float:
        gap = self.shape - other.shape
        return math.sqrt(gap @ gap)

    def change_from(self, other: Moment) -> float:
        return math.hypot(
            self.unlike(other), _PER_PALM_MOVED * math.dist(self.places[:2], other.places[:2]) / self.palm
        )


@dataclass
class Episode:
    """``active`` is the time of its last change, and ``reach`` how far it got from its first moment.

    A ``trimmed`` one is a whole clip, and was not cut from a stream.
    """

    moments: list[Moment] = field(default_factory=list)
    active: float = 0.0
    reach: float = 0.0
    trimmed: bool = False

    @property
    def came_back(self) -> bool:
        return self.reach > _NEAR and self.moments[-1].unlike(self.moments[0]) < min(_NEAR, 0.6 * self.reach)

    @property
    def is_jump(self) -> bool:
        """Whether it is still but for one brief step, which is a cut in the video or another hand, and no movement."""
        moments = self.moments
        step, at = max((after.change_from(before), at) for at, (before, after) in enumerate(pairwise(moments), 1))
        others = (moment.change_from(moments[at - (index < at)]) for index, moment in enumerate(moments))
        return moments[at].time - moments[at - 1].time < _JUMP_SECONDS and max(others) < _BESIDE_JUMP * step


class EpisodeCutter:
    """An episode ends when the hands come back to the posture that they left, hold another for long, or go.

    ``complete`` is asked once at each pause, and may end it there.
    """

    def __init__(self, complete: Callable[[Episode], bool]) -> None:
        self._complete = complete
        self._recent: deque[Moment] = deque()
        self._open: Episode | None = None
        self._left: Moment | None = None

    def add(self, time: float, moment: Moment | None) -> Episode | None:
        recent = self._recent
        if moment is None:
            return self.finish() if recent and time - recent[-1].time > _GONE else None
        recent.append(moment)
        while len(recent) > 2 and time - recent[1].time > _LEAD_IN:
            recent.popleft()
        changing, episode = self._changes(moment), self._open
        if episode is None:
            self._open = Episode(list(recent), time) if changing else None
            return None
        episode.moments.append(moment)
        episode.active = time if changing else episode.active
        episode.reach = max(episode.reach, moment.change_from(episode.moments[0]))
        still, long = time - episode.active, time - episode.moments[0].time > LONGEST_SECONDS
        paused = still > _PAUSE >= episode.moments[-2].time - episode.active
        if still > _SETTLE and self._only_returns(episode):
            self._open = self._left = None
        elif (still > _SETTLE and episode.came_back) or still > _HOLD or long or (paused and self._complete(episode)):
            self._left = episode.moments[0] if episode.reach > _NEAR and not episode.came_back else None
            self._open = None
            return episode
        return None

    def _changes(self, moment: Moment) -> bool:
        if len(self._recent) == 1:
            self._quick = self._slow = moment
            return True
        seconds = moment.time - self._recent[-2].time
        self._quick = quick = self._quick.towards(moment, share_of_new(seconds, _QUICK))
        changed = quick.change_from(self._slow) > _ACTIVE
        self._slow = quick if changed else self._slow.towards(quick, share_of_new(seconds, _SLOW))
        return changed

    def _only_returns(self, episode: Episode) -> bool:
        """Whether it is just the way back to rest from a posture that was held, and has been given already."""
        brief = episode.active - episode.moments[0].time < 1
        return self._left is not None and brief and episode.moments[-1].unlike(self._left) < _NEAR

    def finish(self) -> Episode | None:
        episode = None if self._open and self._only_returns(self._open) else self._open
        self._open = self._left = None
        self._recent.clear()
        return episode


def main_episode(moments: Sequence[Moment], complete: Callable[[Episode], bool] = lambda _: False) -> Episode:
    """The part of a clip that a stream would cut out as its gesture."""
    cutter = EpisodeCutter(complete)
    episodes = filter(None, [*(cutter.add(moment.time, moment) for moment in moments), cutter.finish()])
    return max(episodes, key=lambda episode: episode.reach, default=Episode(list(moments)))
