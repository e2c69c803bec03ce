"""Motions taught from clips. He's three cues, at a size that runs live: pose, movement and the key hand shape."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from handcue.media.frame import Frame
from handcue.motion.episodes import Episode, Moment
from handcue.motion.watcher import EpisodeWatcher
from handcue.posture.memory import Memory
from handcue.results import UNKNOWN
from handcue.stages import Sighting

RATE = 15
REACH, _SURE = 0.85, 0.8
# In a stream, a gesture is nearer to its examples than this share of its distance to those of rest.
_AGAINST_REST = 0.89
# A vector starts with so many hand shapes, and ends with so many turns.
SHAPES, TURNS = 3, 4
# A step of posture above this is the hand opening or closing, whose landmarks' moves are no path.
_RESHAPING, _JITTER = 0.3, 0.12


def describe(moments: Sequence[Moment]) -> np.ndarray:
    """One vector for a stretch of moments, whatever their frame rate and distance to the camera."""
    times = np.array([moment.time for moment in moments])
    ticks = times[0] + np.arange(max(round((times[-1] - times[0]) * RATE), 2) + 1) / RATE
    even = [moments[index] for index in np.abs(times - ticks[:, None]).argmin(axis=1)]
    shapes = _steadied(np.array([moment.shape for moment in even]))
    palms = np.array([moment.palm for moment in even])
    places = _steadied(np.array([moment.places for moment in even])) / np.median(palms)
    changes = np.array([after.change_from(before) for before, after in pairwise(even)])
    effort = np.minimum(changes[changes > _JITTER], _RESHAPING).sum()

    # Attention over time: the key shape is the one farthest from the first and the last.
    attention = np.square(shapes - (shapes[0] + shapes[-1]) / 2).sum(axis=1) + 1e-6
    attention /= attention.sum()
    trend = np.linspace(-2, 2, len(even)) / len(even)
    extents = np.concatenate([np.ptp(places, axis=0), np.abs(np.diff(places, axis=0)).sum(axis=0) / 4])
    # A hand that comes nearer looks larger.
    steps = np.diff(np.column_stack([places[:, :4], 3 * _steadied(np.log(palms)[:, None])]), axis=0)
    steps[[after.unlike(before) > _RESHAPING for before, after in pairwise(even)]] = 0
    two_hands = np.array([len(moment.hands) > 1 for moment in even])
    parts = [
        0.55 * attention @ shapes,
        0.4 * shapes.mean(axis=0),
        0.12 * trend @ shapes,
        0.11 * np.log(0.05 + extents),
        0.3 * np.tanh(trend @ places[:, :2]),
        0.1 * np.log(0.3 + np.array([effort, changes.max()])),
        [0.2 * two_hands.mean(), 0.2 * attention @ two_hands],
        [0.25 * _turn(steps[:, first], steps[:, second]) for first, second in ((0, 1), (2, 3), (2, 4), (3, 4))],
    ]
    return np.concatenate(parts, dtype=np.float32)


def _turn(first: np.ndarray, second: np.ndarray) -> float:
    """How much, and which way, a path circles in the plane of two axes, from its steps along each."""
    swept = first[:-2] @ second[2:] - second[:-2] @ first[2:]
    return swept / (np.linalg.norm(first) * np.linalg.norm(second) + 0.05)


def _steadied(rows: np.ndarray) -> np.ndarray:
    """The median of each three, which drops a single bad frame."""
    before, after = np.vstack([rows[:1], rows[:-1]]), np.vstack([rows[1:], rows[-1:]])
    return np.clip(rows, np.minimum(before, after), np.maximum(before, after))


class TaughtMotions:
    """Names episodes.

    Args:
        classes: The memory's classes; "unknown" stands for rest and for counter-examples.
        openings: Those that another gesture looks like at a pause, so that they must be waited out.
    """

    def __init__(self, classes: Sequence[str], openings: Sequence[str], **memory: np.ndarray) -> None:
        self.classes, self.openings, self.memory = classes, openings, Memory(**memory)
        self.names: Sequence[str] = [name for name in classes if name != UNKNOWN]

    def name(self, episode: Episode) -> tuple[str, float]:
        """A stretch that was cut from a stream, and is no trimmed clip, is often just a hand finding its rest."""
        vector, memory = describe(episode.moments), self.memory
        index, score = memory.likeliest(vector, REACH)
        if not episode.trimmed and self.classes[index] != UNKNOWN:
            rests = (memory.distance(vector, rest) for rest, name in enumerate(self.classes) if name == UNKNOWN)
            if memory.distance(vector, index) > _AGAINST_REST * min(rests, default=np.inf):
                return UNKNOWN, score
        return self.classes[index], score

    def at_pause(self, episode: Episode) -> str:
        """The gesture that a stream's episode plainly is so far, or "unknown"."""
        name, score = self.name(episode)
        return name if score > _SURE else UNKNOWN

    def watcher(self, mirrored: bool) -> TaughtWatcher:
        """A taught motion is what its clips showed, so mirroring changes nothing."""
        return TaughtWatcher(self)


class TaughtWatcher(EpisodeWatcher):
    def __init__(self, stage: TaughtMotions) -> None:
        super().__init__()
        self._stage = stage

    def moments(self, time: float, hands: Mapping[int, Sighting], frame: Frame) -> list[Moment | None]:
        return [Moment.of(time, hands)]

    def name(self, episode: Episode) -> tuple[str, float]:
        return self._stage.name(episode)

    def complete(self, episode: Episode) -> bool:
        return self._stage.at_pause(episode) not in (UNKNOWN, *self._stage.openings)
