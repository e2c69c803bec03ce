"""The networks learnt from lone hands, and one hand hides the next from them. So a known hand is painted over."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from handcue.boxes import centres, long_sides
from handcue.skeleton import BONES, PALM, palm_size
from handcue.stages import Sighting

# In palms: wider than a finger to paint it over, and no wider to keep it.
_COVER, _KEEP = 0.4, 0.22
# Where a neighbour lies, in hand lengths to the side and up or down.
_REACH = np.array([1.9, 1.1])


def _paint(canvas: np.ndarray, landmarks: np.ndarray, colour: list[int], brush: float) -> np.ndarray:
    joints = landmarks[:, :2].astype(np.int32)
    cv2.polylines(canvas, list(joints[BONES, :]), False, colour, int(brush * palm_size(landmarks)) + 1)
    return cv2.fillConvexPoly(canvas, joints[PALM, :], colour)


def without(picture: np.ndarray, hands: Iterable[Sighting]) -> np.ndarray:
    """The picture with these hands in the colour of what is around them."""
    for hand in hands:
        if hand.landmarks is not None:
            x1, y1, x2, y2 = np.clip(hand.box, 0, np.tile(picture.shape[1::-1], 2) - 1).astype(int).tolist()
            x, y = (x1 + x2) // 2, (y1 + y2) // 2
            rim = np.sort(picture[(y1, y1, y1, y, y, y2, y2), (x1, x, x2, x1, x2, x1, x2)], axis=0)
            picture = _paint(picture.copy(), hand.landmarks, rim[len(rim) // 2].tolist(), _COVER)
    return picture


def crowding(hand: Sighting, hands: Iterable[Sighting]) -> list[Sighting]:
    """The other hands of which a look at this one may see a part."""
    return [
        other
        for other in hands
        if other is not hand
        and math.dist(centres(other.box), centres(hand.box)) < 0.8 * long_sides(hand.box) + long_sides(other.box) / 2
    ]


def alone(picture: np.ndarray, hand: Sighting, hands: Iterable[Sighting]) -> np.ndarray:
    """The picture without the hands that crowd this one."""
    if hand.landmarks is None or not (others := crowding(hand, hands)):
        return picture
    own = _paint(np.zeros(picture.shape[:2], np.uint8), hand.landmarks, [1], _KEEP)
    return cv2.copyTo(picture, own, without(picture, others))


def surroundings(picture: np.ndarray, hand: Sighting) -> tuple[np.ndarray, np.ndarray]:
    """The part of a picture around a hand, and what to add to a box in it."""
    centre, reach = centres(hand.box), _REACH * long_sides(hand.box)
    (x1, y1), (x2, y2) = np.maximum([centre - reach, centre + reach], 0).astype(int).tolist()
    return picture[y1 : y2 + 1, x1 : x2 + 1], np.array([x1, y1, x1, y1])
