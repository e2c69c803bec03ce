"""What a network sees of a picture. Training and inference both come through here.

A picture is an ``(H, W, 3)`` uint8 array in RGB order. Positions are continuous: the first pixel spans 0 to 1.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

LEVEL_MEAN = 128.0
LEVEL_SPREAD = 44.0
# Added to the measured spread, so that the noise of a flat wall is not blown up into texture.
SPREAD_FLOOR = 1.5


def level(picture: np.ndarray) -> np.ndarray:
    """Give every channel the same mean and spread, which cancels dim light and colour casts."""
    means, spreads = cv2.meanStdDev(picture)
    matrix = np.zeros((len(means), len(means) + 1), np.float32)
    for channel, ((mean,), (spread,)) in enumerate(zip(means.tolist(), spreads.tolist(), strict=True)):
        gain = LEVEL_SPREAD / (spread + SPREAD_FLOOR)
        matrix[channel, channel] = gain
        matrix[channel, -1] = LEVEL_MEAN - gain * mean
    return cv2.transform(picture, matrix)


def resize(picture: np.ndarray, width: int, height: int) -> np.ndarray:
    """Scale a picture at a cost set by the output's size, however large the input is."""
    if picture.shape[1] > 2.5 * width:
        # Two bilinear steps average 16 source pixels; a true area filter would read them all.
        picture = cv2.resize(picture, (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_LINEAR)


def warp(picture: np.ndarray, matrix: np.ndarray, size: int, border: int = cv2.BORDER_REPLICATE) -> np.ndarray:
    """Sample a square of ``size`` pixels. The ``(2, 3)`` matrix maps its unit square into the picture."""
    (a, b, x), (c, d, y) = matrix.tolist()
    steps = 2 * size if math.hypot(a, c) > 2 * size else size
    a, b, c, d = a / steps, b / steps, c / steps, d / steps
    # OpenCV addresses pixel centres.
    to_source = np.array([[a, b, x + (a + b - 1) / 2], [c, d, y + (c + d - 1) / 2]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    square = cv2.warpAffine(picture, to_source, (steps, steps), flags=flags, borderMode=border)
    return square if steps == size else resize(square, size, size)


def transform(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Apply a ``(2, 3)`` matrix to ``(N, 2)`` points."""
    return points @ matrix[:, :2].T + matrix[:, 2]


class Window(NamedTuple):
    """A turned square on a picture.

    Attributes:
        x: Centre, in pixels from the left.
        y: Centre, in pixels from the top.
        side: In pixels.
        angle: Where the square's top points, in radians clockwise from the picture's top.
    """

    x: float
    y: float
    side: float
    angle: float = 0.0

    @classmethod
    def around(cls, box: np.ndarray, margin: float) -> Window:
        """The upright square on a box's centre, ``margin`` times its long side."""
        x1, y1, x2, y2 = box.tolist()
        return cls((x1 + x2) / 2, (y1 + y2) / 2, margin * max(x2 - x1, y2 - y1))

    def matrix(self) -> np.ndarray:
        """The ``(2, 3)`` map from the unit square to the picture."""
        cos, sin = self.side * math.cos(self.angle), self.side * math.sin(self.angle)
        return np.array([[cos, -sin, self.x - (cos - sin) / 2], [sin, cos, self.y - (sin + cos) / 2]])
