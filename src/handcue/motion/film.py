"""What He's two streams see of a video. Training and inference both come through here."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from handcue.media.frame import Frame
from handcue.motion.episodes import Moment
from handcue.motion.flow import Flow, along_trajectories
from handcue.pixels import level, resize
from handcue.stages import Sighting

_THUMBNAIL = 16
# Flow is given in sides of the picture a second, times this, which brings a gesture near one.
_FLOW_GAIN = 4


@dataclass(frozen=True)
class Sampling:
    """A film is an array of stills: small grey frames, each with its flow from the one before and its hands' scores.

    Attributes:
        size: The side of the square to which a frame is stretched.
        rate: The most stills a second.
        frames: He's T, the evenly spaced frames that stand for a gesture.
        span: He's L, the flows that are stacked at each of them.
        bidirectional: Whether half of those run backwards.
        shapes: How many postures are scored for a hand.
    """

    size: int
    rate: float
    frames: int
    span: int
    bidirectional: bool
    shapes: int

    @cached_property
    def still(self) -> np.dtype:
        square = self.size, self.size
        flows = ("flows", "f2", (1 + self.bidirectional, *square, 2))
        return np.dtype([("time", "f8"), ("grey", "u1", square), flows, ("hands", "f2", (2, self.shapes))])

    def inputs(self, film: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Frames ``(T, S, S)``, flow stacks ``(T, 2L, S, S)`` and hand scores ``(T, 2 * shapes)``."""
        chosen = ((np.arange(self.frames) + 0.5) * len(film) / self.frames).astype(int)
        # Levelled as one picture, since ECA goes by the frames' differences in brightness.
        greys = level(film["grey"][chosen].reshape(-1, self.size)).reshape(-1, self.size, self.size)
        stacks = np.zeros((self.frames, self.span, 2, self.size, self.size), np.float32)
        flows, back = film["flows"].astype(np.float32), self.span // 2 * self.bidirectional
        for stack, index in zip(stacks, chosen.tolist(), strict=True):
            for start, run in ((back, flows[index + 1 :, 0][: self.span - back]), (0, flows[index:0:-1, -1][:back])):
                for place, step in enumerate(along_trajectories(run), start):
                    stack[place] = step.transpose(2, 0, 1)
        stacks *= _FLOW_GAIN * self.rate / self.size
        hands = film["hands"][chosen].reshape(self.frames, -1).astype(np.float32)
        return greys, stacks.reshape(self.frames, -1, self.size, self.size), hands


class Camera:
    """Turns one video's frames into stills as they arrive."""

    def __init__(self, sampling: Sampling) -> None:
        self._sampling, self._flow = sampling, Flow()
        self._time = -math.inf
        self._grey: np.ndarray | None = None

    def shoot(self, time: float, hands: Mapping[int, Sighting], frame: Frame) -> np.ndarray | None:
        """A film of one still, or None when it is too soon after the last."""
        sampling, seconds = self._sampling, time - self._time
        if seconds < 0.8 / sampling.rate:
            return None
        grey = cv2.cvtColor(resize(frame.pixels, sampling.size, sampling.size), cv2.COLOR_RGB2GRAY)
        still = np.zeros(1, sampling.still)
        still["time"], still["grey"] = time, grey
        if self._grey is not None:
            pairs = [(self._grey, grey), (grey, self._grey)][: 1 + sampling.bidirectional]
            still["flows"] = [self._flow(*pair) / (seconds * sampling.rate) for pair in pairs]
        surest = sorted(hands.values(), key=lambda hand: -hand.presence)[:2]
        for place, hand in enumerate(sorted(surest, key=lambda hand: hand.box[0] + hand.box[2])):
            still["hands"][0, place] = hand.scores
        self._time, self._grey = time, grey
        return still


def moment_of(still: np.ndarray, gain: float, hands: tuple[int, ...] = ()) -> Moment:
    """A still for the episode cutter, with a thumbnail for a posture. ``gain`` scales its differences."""
    thumbnail = level(cv2.resize(still["grey"], (_THUMBNAIL, _THUMBNAIL), interpolation=cv2.INTER_AREA))
    return Moment(float(still["time"]), thumbnail.ravel() * np.float32(gain), np.zeros(6), 1.0, hands)
