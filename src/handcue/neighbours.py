"""The networks learnt from lone hands, and one hand hides the next from them. So a known hand is painted over."""

import cmath
import math
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from handcue.boxes import centres, long_sides
from handcue.skeleton import BONES, MIDDLE_BASE, PALM, WRIST, palm_size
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


def off_arms(proposals: Iterable[Sighting], hands: Sequence[Sighting]) -> list[Sighting]:
    """The proposals that are not on these hands' forearms. With its hand painted over, an arm looks like a fist."""
    return [proposal for proposal in proposals if not any(_on_arm(proposal, hand) for hand in hands)]


def _on_arm(proposal: Sighting, hand: Sighting) -> bool:
    if hand.landmarks is None:
        return False
    wrist, knuckle = (complex(*hand.landmarks[joint, :2]) for joint in (WRIST, MIDDLE_BASE))
    place = (complex(*centres(proposal.box)) - wrist) * cmath.rect(1, -cmath.phase(wrist - knuckle))
    place /= palm_size(hand.landmarks)
    return -0.3 < place.real < 2 and abs(place.imag) < 0.45 + 0.2 * place.real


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
