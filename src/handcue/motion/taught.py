"""Motions taught from clips. He's three cues, at a size that runs live: pose, movement and the key hand shape."""

from collections.abc import Mapping, Sequence

import numpy as np

from handcue.media.frame import Frame
from handcue.motion.episodes import Episode, Moment
from handcue.motion.watcher import EpisodeWatcher
from handcue.posture.memory import Memory
from handcue.results import UNKNOWN
from handcue.stages import Sighting

_RATE = 15
REACH = 0.85


def describe(moments: Sequence[Moment]) -> np.ndarray:
    """One vector for a stretch of moments, whatever their frame rate and distance to the camera."""
    times = np.array([moment.time for moment in moments])
    ticks = times[0] + np.arange(max(round((times[-1] - times[0]) * _RATE), 2) + 1) / _RATE
    even = [moments[index] for index in np.abs(times - ticks[:, None]).argmin(axis=1)]
    shapes = _steadied(np.array([moment.shape for moment in even]))
    places = _steadied(np.array([moment.places for moment in even])) / np.median([moment.palm for moment in even])

    # Attention over time: the key shape is the one farthest from the first and the last.
    attention = np.square(shapes - (shapes[0] + shapes[-1]) / 2).sum(axis=1) + 1e-6
    attention /= attention.sum()
    trend = np.linspace(-2, 2, len(even)) / len(even)
    extents = np.concatenate([np.ptp(places, axis=0), np.abs(np.diff(places, axis=0)).sum(axis=0) / 4])
    x, y = (places[:, 2:4] - places[:, 2:4].mean(axis=0)).T
    circling = np.sum(x[:-1] * y[1:] - x[1:] * y[:-1])
    two_hands = np.array([len(moment.hands) > 1 for moment in even])
    parts = [
        0.55 * attention @ shapes,
        0.4 * shapes.mean(axis=0),
        0.25 * trend @ shapes,
        0.11 * np.log(0.05 + extents),
        0.3 * np.tanh(trend @ places[:, :2]),
        [0.15 * np.tanh(circling / 2), 0.2 * two_hands.mean(), 0.2 * attention @ two_hands],
    ]
    return np.concatenate(parts, dtype=np.float32)


def _steadied(rows: np.ndarray) -> np.ndarray:
    """The median of each three, which drops a single bad frame."""
    before, after = np.vstack([rows[:1], rows[:-1]]), np.vstack([rows[1:], rows[-1:]])
    return np.clip(rows, np.minimum(before, after), np.maximum(before, after))


class TaughtMotions:
    """``classes`` names the memory's classes; "unknown" stands for rest and for counter-examples."""

    def __init__(self, classes: Sequence[str], **memory: np.ndarray) -> None:
        self.classes, self.memory = classes, Memory(**memory)
        self.names: Sequence[str] = [name for name in classes if name != UNKNOWN]

    def watcher(self, mirrored: bool) -> "TaughtWatcher":
        """A taught motion is what its clips showed, so mirroring changes nothing."""
        return TaughtWatcher(self)


class TaughtWatcher(EpisodeWatcher):
    def __init__(self, stage: TaughtMotions) -> None:
        super().__init__()
        self._stage = stage

    def moments(self, time: float, hands: Mapping[int, Sighting], frame: Frame) -> list[Moment | None]:
        return [Moment.of(time, hands)]

    def name(self, episode: Episode) -> tuple[str, float]:
        index, score = self._stage.memory.likeliest(describe(episode.moments), REACH)
        return self._stage.classes[index], score
