"""From a stream to one event for each gesture, whatever names them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from handcue.media.frame import Frame
from handcue.motion.episodes import LONGEST_SECONDS, Episode, EpisodeCutter, Moment
from handcue.results import UNKNOWN, Event
from handcue.stages import Sighting

_SHORTEST = 0.3
# A gesture that starts again this soon is a repeat within one performance.
_REPEAT_SECONDS = 0.9


class EpisodeWatcher(ABC):
    """A video that is short and shows no gesture is named as a whole at its end."""

    def __init__(self) -> None:
        self._cutter, self._latest = EpisodeCutter(self.complete), (UNKNOWN, 0.0)
        self._clip: Episode | None = Episode(trimmed=True)
        self._began = math.inf

    @abstractmethod
    def moments(self, time: float, hands: Mapping[int, Sighting], frame: Frame) -> list[Moment | None]:
        """A frame's moment, None if the hands are gone, or nothing if the frame is passed over."""

    @abstractmethod
    def name(self, episode: Episode) -> tuple[str, float]:
        """The likeliest gesture and its score."""

    def complete(self, episode: Episode) -> bool:
        """Whether an episode that has just paused is a whole gesture, with no need to wait for more."""
        return False

    def update(self, time: float, hands: Mapping[int, Sighting], frame: Frame) -> list[Event]:
        moments, self._began = self.moments(time, hands, frame), min(self._began, time)
        if self._clip and time - self._began < LONGEST_SECONDS:
            self._clip.moments += filter(None, moments)
        else:
            self._clip = None
        return [event for moment in moments for event in self._events(self._cutter.add(time, moment))]

    def finish(self) -> list[Event]:
        events = self._events(self._cutter.finish())
        events += self._events(self._clip)
        self._clip = None
        return events

    def _events(self, episode: Episode | None) -> list[Event]:
        if not (episode and episode.moments) or episode.moments[-1].time - episode.moments[0].time < _SHORTEST:
            return []
        (name, score), start = self.name(episode), episode.moments[0].time
        end = episode.active if episode.came_back else episode.moments[-1].time
        if name == UNKNOWN or score < 0.1 or (episode.is_jump and not episode.trimmed):
            return []
        self._clip = None
        (before, ended), self._latest = self._latest, (name, end)
        if name == before and start - ended < _REPEAT_SECONDS:
            return []
        hands = sorted({number for moment in episode.moments for number in moment.hands})
        return [Event("motion", "end", name, tuple(hands), start, end, score)]


class Recorder:
    """A motion stage that names nothing, and passes each frame to a function: for learning from clips."""

    names: Sequence[str] = ()

    def __init__(self, take: Callable[[float, Mapping[int, Sighting], Frame], object]) -> None:
        self._take, self.taken = take, list[Any]()

    def watcher(self, mirrored: bool) -> Self:
        return self

    def update(self, time: float, hands: Mapping[int, Sighting], frame: Frame) -> list[Event]:
        if (taken := self._take(time, hands, frame)) is not None:
            self.taken.append(taken)
        return []

    def finish(self) -> list[Event]:
        return []
